import { readlinkSync, statSync } from "node:fs";
import { chmod, chown, copyFile, mkdir, mkdtemp, readdir, rmdir, unlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError, getProcessPath, getProcessRoot } from "@perfloom/bytes/node";
import { attachAgent, buildAgent } from "@perfloom/jvmti-agent";
import { openSideFile, saveCopy } from "../launch/file-copy.ts";

const UNWRITABLE_CODES = ["EACCES", "EPERM", "EROFS", "ENOENT", "ENOTDIR"];

/** The agent from the user's cache or, for a user who has no home to write to, built in `fallbackDirectory`. */
export async function findAgent(
  env: NodeJS.ProcessEnv,
  javaHome?: string,
  fallbackDirectory?: string,
): Promise<string> {
  try {
    return await buildAgent({ env, javaHome });
  } catch (error) {
    if (!fallbackDirectory || !(error instanceof PerfloomError) || !UNWRITABLE_CODES.includes(error.code)) throw error;
    return buildAgent({ env, javaHome, cacheDir: fallbackDirectory });
  }
}

/** Makes a running JVM describe its code, and returns a function that ends that and leaves the dump in `directory`. */
export async function attachToJvm(
  pid: number,
  directory: string,
  env: NodeJS.ProcessEnv,
): Promise<() => Promise<void>> {
  try {
    const sharesMounts = readlinkSync(getProcessPath(pid, "ns/mnt")) === readlinkSync(getProcessPath("self", "ns/mnt"));
    const javaHome = sharesMounts ? dirname(dirname(readlinkSync(getProcessPath(pid, "exe")))) : undefined;
    const library = await findAgent(env, javaHome, directory);
    const attach = async (library: string, directory: string) => {
      const stop = await attachAgent(pid, { library, folder: directory, javaHome, env });
      // A JVM that has ended has closed its dump.
      return () => stop().catch(() => {});
    };
    const owner = statSync(getProcessPath(pid));
    if (sharesMounts && owner.uid === process.geteuid?.()) return await attach(library, directory);
    return await attachToForeignJvm(sharesMounts ? "" : getProcessRoot(pid), owner, library, directory, attach);
  } catch (error) {
    throw createFileError(error, "read", getProcessPath(pid));
  }
}

/**
 * A JVM of another user or in a container can reach neither our cache nor our directory, so it gets a directory in
 * its own /tmp. Only the inner directory is the JVM's, which cannot swap that for a link to somewhere else.
 */
async function attachToForeignJvm(
  root: string,
  owner: { uid: number; gid: number },
  library: string,
  directory: string,
  attach: (library: string, directory: string) => Promise<() => Promise<void>>,
): Promise<() => Promise<void>> {
  const outer = await mkdtemp(`${root}/tmp/perfloom-`);
  const inner = join(outer, "dump");
  const copy = join(outer, basename(library));
  const cleanUp = async () => {
    for (const name of await readdir(inner).catch(() => [])) await unlink(join(inner, name)).catch(() => {});
    await Promise.allSettled([rmdir(inner), unlink(copy)]);
    await rmdir(outer).catch(() => {});
  };
  try {
    await copyFile(library, copy);
    await mkdir(inner, 0o700);
    await Promise.all([chown(inner, owner.uid, owner.gid), chmod(copy, 0o755), chmod(outer, 0o711)]);
    const stop = await attach(copy.slice(root.length), inner.slice(root.length));
    // It is opened now because a container's files go when it ends.
    const [name = ""] = await readdir(inner);
    const dump = await openSideFile(join(inner, name));
    return async () => {
      await stop();
      await mkdir(directory, { recursive: true, mode: 0o700 });
      await saveCopy(dump, join(directory, name)).finally(cleanUp);
    };
  } catch (error) {
    await cleanUp();
    throw createFileError(error, "write", outer);
  }
}
