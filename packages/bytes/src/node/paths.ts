import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";

/** Whether `path` may have been decoded from bytes that are not UTF-8, which Node replaces with U+FFFD. */
export function hasReplacementCharacter(path: string): boolean {
  return path.includes("\ufffd");
}

/**
 * `path.resolve` that also works in a working directory whose name is not UTF-8. There the result goes through
 * `/proc`: it is valid for this process and its children while this process runs, so do not store it.
 */
export function getAbsolutePath(path = "."): string {
  if (isAbsolute(path) || !hasReplacementCharacter(process.cwd()) || existsSync(process.cwd())) return resolve(path);
  return `/proc/${process.pid}/cwd/${path}`;
}
