import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { RegularFile } from "@perfloom/bytes/node";
import { stripDeletedSuffix } from "@perfloom/bytes/node";
import type { JitDump } from "@perfloom/jitdump";
import { indexJitDump } from "@perfloom/jitdump/node";
import { type Binary, JIT_FLAG_ARCH_TIMESTAMP } from "@perfloom/records";
import { findLivePaths } from "../find/live-process.ts";
import { getRecordingDirectory, toWallTime } from "../host.ts";
import { isProblem } from "../problems.ts";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";
import { findRunningProcess } from "./process.ts";
import { createNoDumpProblem, getCollectedPath, mayBeThisHost, openSideFile, parseOnce } from "./side-file.ts";
import { createLaterProcessProblem, FILE_TIME_TOLERANCE_MS, verifyFileAge, verifyFileOwner } from "./trust.ts";

const WRITABLE_BY_ALL = 0o002;
/** The microseconds since 1970 of the years 2001 to 2286. */
const WALL_MICROSECONDS = { from: 1e15, to: 1e16 };

/** The dump behind a marker mapping. Its name holds the pid that the process saw, so a container's needs no care. */
export function findDump(
  marker: Binary,
  symfs: string | undefined,
  cache: Map<string, JitDump | Problem>,
): JitDump | Problem {
  const path = stripDeletedSuffix(marker.path);
  const name = basename(path);
  const index = (file: RegularFile) => parseOnce(cache, file, () => indexJitDump(file.name));

  for (const candidate of symfs ? [resolveInRoot(symfs, path), resolveInRoot(symfs, name)] : []) {
    const file = openSideFile(candidate);
    if (file) return isProblem(file) ? file : index(file);
  }

  const running = findRunningProcess(marker);
  const directory = getRecordingDirectory(marker);
  const isHere = mayBeThisHost(marker.origin);
  const live = running?.isRecorded ? [...findLivePaths(marker)] : [];
  // A running process comes first only if it has another root: its paths stop working when it exits.
  const recorded = isHere && path === marker.path && !isOtherFile(path, live[0]) ? path : undefined;
  let failure: Problem | undefined;
  for (const candidate of [
    getCollectedPath(marker, name),
    recorded,
    ...live.slice(0, 2),
    directory && join(directory, name),
  ]) {
    const file = openSideFile(candidate);
    if (!file) continue;
    const dump = isProblem(file)
      ? file
      : ((isInWorldWritableDirectory(file, marker) ? verifyFileOwner(file, marker, running) : undefined) ??
        verifyFileAge(file, marker, running) ??
        verifyDumpStart(index(file), file, marker));
    if (!isProblem(dump)) return dump;
    failure ??= dump;
  }
  const where = isHere ? `${path} is not there` : `it was written on ${marker.origin?.hostname}`;
  return failure ?? createNoDumpProblem(`${where}; put ${name} beside the recording`);
}

function isOtherFile(path: string, livePath: string | undefined): boolean {
  const [ours, theirs] = [path, livePath].map(openSideFile);
  if (!ours || !theirs || isProblem(ours) || isProblem(theirs)) return false;
  return ours.stats.ino !== theirs.stats.ino || ours.stats.dev !== theirs.stats.dev;
}

/** Root often records other users' programs, so an owner matters only where anyone could have put the file. */
function isInWorldWritableDirectory({ name, stats }: RegularFile, { inode }: Binary): boolean {
  return inode?.number !== stats.ino && (statSync(dirname(name)).mode & WRITABLE_BY_ALL) !== 0;
}

function verifyDumpStart(dump: JitDump | Problem, file: RegularFile, { origin }: Binary): JitDump | Problem {
  if (isProblem(dump) || origin?.writtenAt === undefined || dump.header.flags & JIT_FLAG_ARCH_TIMESTAMP) return dump;
  const time = Number(dump.header.time);
  const isWallTime = time > WALL_MICROSECONDS.from && time < WALL_MICROSECONDS.to;
  if (!isWallTime && !mayBeThisHost(origin)) return dump;
  const begunAt = isWallTime ? time / 1000 : toWallTime(time);
  // A dump that seems to begin after its last write is from before a reboot, or on some other clock.
  const isCredible = begunAt <= file.stats.mtimeMs + FILE_TIME_TOLERANCE_MS;
  return isCredible && begunAt > origin.writtenAt + FILE_TIME_TOLERANCE_MS ? createLaterProcessProblem(file) : dump;
}
