import { readdirSync } from "node:fs";
import type { PerfMap } from "@perfloom/jitdump";
import { PERF_MAP_DIRECTORY } from "@perfloom/runtimes";
import { statIfExists } from "../host.ts";
import { isProblem } from "../problems.ts";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";

/** A container has few processes. More maps than this are a host's, whose pids are the recorded ones. */
const MAX_MAP_COUNT = 64;

/**
 * A process in a PID namespace names its perf map by a pid that the recording does not have. In the container's
 * root `symfs`, this finds the only map that covers most of the `addresses` that were sampled in the process.
 */
export function findNamespacePerfMap(
  symfs: string,
  addresses: Float64Array,
  readMap: (pid: number) => PerfMap | Problem,
): PerfMap | undefined {
  const directory = resolveInRoot(symfs, PERF_MAP_DIRECTORY);
  if (!directory || !statIfExists(directory)?.isDirectory()) return undefined;
  const pids = listDirectory(directory).flatMap((name) => /^perf-([1-9]\d*)\.map$/.exec(name)?.[1] ?? []);
  if (pids.length > MAX_MAP_COUNT) return undefined;
  const matches = pids
    .map((pid) => readMap(Number(pid)))
    .filter((map): map is PerfMap => !isProblem(map))
    .filter((map) => addresses.filter((address) => map.findEntry(address)).length > addresses.length / 2);
  return matches.length === 1 ? matches[0] : undefined;
}

function listDirectory(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}
