import { randomUUID } from "node:crypto";
import { constants, existsSync, realpathSync, statSync } from "node:fs";
import { copyFile, mkdir, rename, rm, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { orError } from "@perfloom/bytes";
import { createFileError, hasReplacementCharacter, registerTemporaryPath } from "@perfloom/bytes/node";
import { buildIdPath, readBuildId, sameBuildId } from "@perfloom/elf-buildid/node";
import { type Context, resolvePath } from "@perfloom/runtimes/node";
import type { MappedBinary } from "./contents.ts";

/** Files that only an upgrade replaces. */
const SYSTEM_FILE = /^\/(usr\/(?!local\/)|lib(32|64|x32)?\/|s?bin\/|nix\/store\/|snap\/)/;

/**
 * Copies the user's binaries to perf's build id cache, so that a recording can be symbolized after a rebuild.
 * `perf buildid-cache` would create hard links, which change when a file is overwritten. Returns notes on failures.
 */
export async function cacheBinaries(binaries: readonly MappedBinary[], { cwd, env }: Context): Promise<string[]> {
  const home = env.HOME || homedir();
  if (!env.PERF_BUILDID_DIR && !existsSync(home)) return [];
  const cacheDirectory = resolvePath(cwd, env.PERF_BUILDID_DIR || join(home, ".debug"));
  const notes = new Set<string>();
  for (const { path, buildId } of binaries) {
    if (SYSTEM_FILE.test(path)) continue;
    const source = findSource(path, cwd);
    const currentId = tryReadBuildId(source);
    if (!currentId || (buildId && !sameBuildId(buildId, currentId))) continue;
    await cacheBinary(source, path, buildId ?? currentId, cacheDirectory).catch((error) => {
      const { message } = createFileError(error, "write", cacheDirectory) as Error;
      notes.add(`the binaries were not cached, so a rebuild will lose their names: ${message}`);
    });
  }
  return [...notes];
}

/** A path that is not UTF-8 is decoded lossily, but a file under `cwd` can still be opened relative to it. */
function findSource(path: string, cwd: string): string {
  if (!hasReplacementCharacter(path) || existsSync(path)) return path;
  return resolvePath(cwd, relative(realpathSync.native(cwd), path));
}

function tryReadBuildId(path: string): string | undefined {
  const buildId = orError(() => readBuildId(path));
  return typeof buildId === "string" ? buildId : undefined;
}

/** perf's layout: `.build-id/ab/cdef…` links to the directory `PATH/abcdef…`, which holds the file as `elf`. */
async function cacheBinary(source: string, recordedPath: string, buildId: string, cache: string): Promise<void> {
  const link = buildIdPath(buildId, cache);
  if (!existsSync(link)) {
    await mkdir(`${cache}${recordedPath}/${buildId}`, { recursive: true, mode: 0o700 });
    await mkdir(dirname(link), { recursive: true, mode: 0o700 });
    await rm(link, { force: true });
    await symlink(`../..${recordedPath}/${buildId}`, link).catch((error) => {
      // Another run has cached the same build.
      if (error.code !== "EEXIST") throw error;
    });
  }

  const entry = `${link}/elf`;
  const stats = statSync(entry, { throwIfNoEntry: false });
  // A smaller file with the same build id has been stripped.
  if (stats?.nlink === 1 && stats.size >= statSync(source).size && sameBuildId(tryReadBuildId(entry), buildId)) return;
  const copy = `${entry}.${randomUUID()}.tmp`;
  const removeCopy = registerTemporaryPath(copy);
  try {
    await copyFile(source, copy, constants.COPYFILE_FICLONE);
    if (sameBuildId(tryReadBuildId(copy), buildId)) await rename(copy, entry);
  } finally {
    removeCopy();
  }
}
