import { existsSync } from "node:fs";
import { orError, PerfloomError } from "@perfloom/bytes";
import { openRegularFile, type RegularFile } from "@perfloom/bytes/node";
import type { Origin } from "@perfloom/records";
import { getSideDirectory } from "@perfloom/runtimes";
import { isThisHost } from "../host.ts";
import { problem } from "../problems.ts";
import type { Problem } from "../types.ts";

/** Undefined if nothing is there. */
export function openSideFile(path: string | undefined): RegularFile | Problem | undefined {
  if (path === undefined || !existsSync(path)) return undefined;
  const file = orError(() => openRegularFile(path));
  return file instanceof PerfloomError ? createNoDumpProblem(file.message) : file;
}

/** Where `perfloom record` keeps a run's side files: in a directory named after the recording. */
export function getCollectedPath({ origin }: { origin?: Origin }, name: string): string | undefined {
  return origin?.path === undefined ? undefined : `${getSideDirectory(origin.path)}/${name}`;
}

/** Reads each version of a file once, by whichever path it is reached. */
export function parseOnce<T>(cache: Map<string, T | Problem>, file: RegularFile, parse: () => T): T | Problem {
  const { dev, ino, size, mtimeMs } = file.stats;
  return cache.getOrInsertComputed(`${dev} ${ino} ${size} ${mtimeMs}`, () => {
    const parsed = orError(parse);
    return parsed instanceof PerfloomError ? createNoDumpProblem(parsed.message) : parsed;
  });
}

/** A pipe, or a perf that was killed, names no host. */
export function mayBeThisHost(origin: Origin | undefined): boolean {
  return origin?.hostname === undefined || isThisHost(origin);
}

export function createNoDumpProblem(detail: string): Problem {
  return problem("jit-no-dump", detail);
}
