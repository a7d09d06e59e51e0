import type { Stats } from "node:fs";
import { chmod, lstat, rename, rm, stat, unlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { createFileError } from "@perfloom/bytes/node";
import { getDumpName, getPerfMapName, getPerfMapPath } from "@perfloom/runtimes";
import {
  findRuntimeByName,
  openSideFile,
  removeEmptyDumpDirectories,
  removeEmptyLogs,
  saveCopy,
} from "@perfloom/runtimes/node";
import type { RecordingContents } from "./contents.ts";

/** File times come from a coarser clock than `Date.now`. */
const CLOCK_TOLERANCE_MS = 1000;
const WRITABLE_BY_OTHERS = 0o002;

/**
 * Moves to `sideDirectory` the dumps and perf maps that the processes `pids` wrote elsewhere since `startTime`,
 * and deletes the logs that V8 opens with them. Returns a note for each file that could not be moved.
 */
export async function collectSideFiles(
  { dumps, binaries }: RecordingContents,
  pids: ReadonlySet<number>,
  sideDirectory: string,
  startTime: number,
): Promise<string[]> {
  const ownDumps = [...dumps].filter(([, pid]) => pids.has(pid));
  const runtimePids = new Set(binaries.flatMap(({ path, pids }) => (findRuntimeByName(path) ? [...pids] : [])));
  for (const [, pid] of ownDumps) runtimePids.add(pid);
  const perfMaps = [...pids].map((pid) => [getPerfMapPath(pid), pid] as const);

  const notes: string[] = [];
  for (const [path, pid] of [...ownDumps, ...perfMaps]) {
    const stats = await lstat(path).catch(() => undefined);
    if (!stats?.isFile() || stats.mtimeMs < startTime - CLOCK_TOLERANCE_MS) continue;
    // Another user's file counts only if the process is of a kind that writes one, and so has changed its user.
    const isOwned = stats.uid === process.geteuid?.();
    if (!isOwned && (!runtimePids.has(pid) || stats.mode & WRITABLE_BY_OTHERS)) continue;
    const destination = join(sideDirectory, basename(path));
    await moveFile(path, stats, destination).catch((error) => {
      notes.push(`${path} was not moved: ${(createFileError(error, "write", destination) as Error).message}`);
    });
  }
  for (const directory of new Set(ownDumps.map(([path]) => dirname(path)))) {
    await removeEmptyLogs(directory, pids).catch(() => {});
  }
  for (const [path] of ownDumps) await removeEmptyDumpDirectories(path);
  return notes;
}

/** Another user's file is copied, so that it has the recording's owner, which readers require. */
async function moveFile(source: string, { uid, dev, ino }: Stats, destination: string): Promise<void> {
  const existing = await stat(destination).catch(() => undefined);
  if (existing?.dev === dev && existing.ino === ino) return;
  if (uid === process.geteuid?.()) {
    try {
      await rename(source, destination);
      return await chmod(destination, 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
    }
  }
  await saveCopy(await openSideFile(source), destination);
  await unlink(source);
}

/** Deletes the dumps and perf maps of the processes `pids` from `sideDirectory`. */
export async function removeSideFiles(sideDirectory: string, pids: ReadonlySet<number>): Promise<void> {
  const names = [...pids].flatMap((pid) => [getDumpName(pid), getPerfMapName(pid)]);
  await Promise.all(names.map((name) => rm(join(sideDirectory, name), { force: true })));
}
