import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";

/** In a container, a user may have no home at all. */
export function getHomeDirectory(): string {
  try {
    return homedir() || "/";
  } catch {
    return "/";
  }
}

/** The XDG specification has a relative path in `XDG_CACHE_HOME` ignored. */
export function getCacheHome({ XDG_CACHE_HOME, HOME } = process.env): string {
  return XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(HOME || getHomeDirectory(), ".cache");
}

/** Where the indexes of binaries are kept by default. */
export function getCacheDirectory(): string {
  return resolve(process.env.PERFLOOM_CACHE_DIR || join(getCacheHome(), "perfloom/indexes"));
}

/** Where the command line keeps its own compiled code. */
export function getCodeCacheDirectory(): string {
  return join(getCacheDirectory(), "code");
}

/** Whether `path` exists, and no other user can have put files in it. */
export function isPrivateDirectory(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && stats.uid === process.geteuid?.() && (stats.mode & 0o022) === 0;
}

/** Returns whether it is private. Under `sudo -E`, directories that root created in a user's home would lock that user out. */
export function createPrivateDirectory(path: string): boolean {
  let ancestor = path;
  while (!existsSync(ancestor)) ancestor = dirname(ancestor);
  if (![0, process.geteuid?.()].includes(statSync(ancestor).uid)) return false;
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return isPrivateDirectory(path);
}
