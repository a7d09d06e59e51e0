import { join } from "node:path";
import type { RegularFile } from "@perfloom/bytes/node";
import { getProcessRoot } from "@perfloom/bytes/node";
import type { PerfMap } from "@perfloom/jitdump";
import { readPerfMap } from "@perfloom/jitdump/node";
import type { Binary } from "@perfloom/records";
import { getPerfMapName, getPerfMapPath, PERF_MAP_DIRECTORY } from "@perfloom/runtimes";
import { getRecordingDirectory } from "../host.ts";
import { isProblem } from "../problems.ts";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";
import { findRunningProcess, type RunningProcess } from "./process.ts";
import { createNoDumpProblem, getCollectedPath, mayBeThisHost, openSideFile, parseOnce } from "./side-file.ts";
import { createLaterProcessProblem, FILE_TIME_TOLERANCE_MS, verifyFileAge, verifyFileOwner } from "./trust.ts";

/** The perf map of the process that owns some anonymous memory. */
export function findPerfMap(
  memory: Binary,
  symfs: string | undefined,
  cache: Map<string, PerfMap | Problem>,
): PerfMap | Problem {
  if (memory.pid === undefined) return createNoDumpProblem("its process is not known");
  const name = getPerfMapName(memory.pid);
  const read = (file: RegularFile) => parseOnce(cache, file, () => readPerfMap(file.name));

  for (const candidate of symfs ? [getPerfMapPath(memory.pid), name] : []) {
    const file = openSideFile(resolveInRoot(symfs!, candidate));
    if (file) return isProblem(file) ? file : read(file);
  }

  const running = findRunningProcess(memory);
  const directory = getRecordingDirectory(memory);
  const copy = directory && directory !== PERF_MAP_DIRECTORY ? join(directory, name) : undefined;
  const original = findOriginalPath(memory, running);
  let failure: Problem | undefined;
  for (const candidate of [getCollectedPath(memory, name), original, copy]) {
    const file = openSideFile(candidate);
    if (!file) continue;
    const map = isProblem(file)
      ? file
      : (verifyFileOwner(file, memory, running) ??
        verifyFileAge(file, memory, running) ??
        (candidate === original && isFromLaterProcess(file, memory, running)
          ? createLaterProcessProblem(file)
          : read(file)));
    if (!isProblem(map)) return map;
    failure ??= map;
  }
  if (failure) return failure;
  if (mayBeThisHost(memory.origin))
    return createNoDumpProblem(`no jitdump covers it, and ${getPerfMapPath(memory.pid)} is not there`);
  return createNoDumpProblem(
    `it ran on ${memory.origin?.hostname}; if that has a ${name}, put it in one directory with the recording`,
  );
}

function findOriginalPath({ pid, origin }: Binary, running: RunningProcess | undefined): string | undefined {
  if (!mayBeThisHost(origin)) return undefined;
  if (!running?.isRecorded) return getPerfMapPath(pid!);
  const path = getPerfMapPath(running.innerPid);
  // Another user's root cannot be entered. Outside a container it is ours.
  return resolveInRoot(getProcessRoot(running.pid), path) ?? (running.innerPid === pid ? path : undefined);
}

function isFromLaterProcess({ stats }: RegularFile, memory: Binary, running: RunningProcess | undefined): boolean {
  if (running) return !running.isRecorded && stats.mtimeMs > running.startedAt - FILE_TIME_TOLERANCE_MS;
  // A process that perf attached to lives on, and may well write its map afterwards, as `jcmd` has a JVM do.
  return Boolean(memory.mappedAt) && stats.mtimeMs > (memory.origin?.writtenAt ?? Infinity) + FILE_TIME_TOLERANCE_MS;
}
