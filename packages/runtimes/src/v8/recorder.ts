// What Node and Deno have in common.
import { constants } from "node:fs";
import { lstat, readdir, readFile, unlink } from "node:fs/promises";
import { join } from "node:path";
import { canAccess } from "../launch/system.ts";
import { PERF_MAP_DIRECTORY } from "../side-files.ts";

export const INTERPRETER_FRAMES_FLAG = "--interpreted-frames-native-stack";

const MAX_EMPTY_LOG_BYTES = 2 ** 16;

/**
 * Flags for a V8 that takes any flag, with which it needs no writable working directory. `flagHelp` is its list of
 * flags, and `userFlags` the text of the user's own.
 */
export function createV8Flags(flagHelp: string, userFlags: string): string[] {
  // V8 aborts if it cannot create its perf map.
  if (!flagHelp.includes("--perf-basic-prof") || !canAccess(PERF_MAP_DIRECTORY, constants.W_OK)) return [];
  const flags = ["--perf-basic-prof", INTERPRETER_FRAMES_FLAG];
  if (flagHelp.includes("--perf-prof-path")) flags.push("--perf-prof", `--perf-prof-path=${PERF_MAP_DIRECTORY}`);
  // `+` is an anonymous temporary file.
  if (!/--(prof|logfile|log-code)\b/.test(userFlags)) flags.push("--logfile=+", "--no-logfile-per-isolate");
  return flags;
}

/** Removes the logs that V8 opened for `pids`. One with code events was requested, with `--prof` or the like. */
export async function removeEmptyLogs(directory: string, pids: ReadonlySet<number>): Promise<void> {
  for (const name of await readdir(directory)) {
    if (!pids.has(Number(/^isolate-\w+-(\d+)-v8\.log$/.exec(name)?.[1]))) continue;
    const path = join(directory, name);
    const stats = await lstat(path);
    if (!stats.isFile() || stats.size > MAX_EMPTY_LOG_BYTES) continue;
    if (!/^(code-creation|profiler),/m.test(await readFile(path, "latin1"))) await unlink(path);
  }
}
