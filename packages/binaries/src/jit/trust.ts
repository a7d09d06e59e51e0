// Dumps and perf maps have no build id, and pids are reused, so only owners and times can verify them.
import { lstatSync } from "node:fs";
import type { RegularFile } from "@perfloom/bytes/node";
import type { Binary } from "@perfloom/records";
import { getLatestFileTime, getWallTimeRange, recordingStart } from "../host.ts";
import type { Problem } from "../types.ts";
import type { RunningProcess } from "./process.ts";
import { createNoDumpProblem, mayBeThisHost } from "./side-file.ts";

/** File times come from a clock that lags by a few ticks. */
export const FILE_TIME_TOLERANCE_MS = 50;

export function verifyFileOwner(
  { name, stats }: RegularFile,
  { origin }: Binary,
  running: RunningProcess | undefined,
): Problem | undefined {
  const trusted = [0, process.geteuid?.(), origin?.uid, running?.isRecorded ? running.uid : undefined];
  // Anyone can leave a link to a file of ours.
  const owners = [stats.uid, lstatSync(name, { throwIfNoEntry: false })?.uid ?? stats.uid];
  const untrustedUid = owners.find((uid) => !trusted.includes(uid));
  if (untrustedUid === undefined) return undefined;
  return createNoDumpProblem(
    `${name} belongs to another user (uid ${untrustedUid}); if it is right, take it over with chown`,
  );
}

/** Whether the file was last written before the recorded process can have been there to write it. */
export function verifyFileAge(
  file: RegularFile,
  binary: Binary,
  running: RunningProcess | undefined,
): Problem | undefined {
  if (!mayBeThisHost(binary.origin)) return undefined;
  const startedAt = running?.isRecorded ? running.startedAt : getEarliestMappingTime(binary);
  const isOlder = file.stats.mtimeMs < startedAt - FILE_TIME_TOLERANCE_MS;
  return isOlder ? createNoDumpProblem(`${file.name} was left by an earlier process with the same pid`) : undefined;
}

export function createLaterProcessProblem({ name }: RegularFile): Problem {
  return createNoDumpProblem(`${name} was written by a later process with the same pid`);
}

/** A time before which the process had not mapped this code. */
function getEarliestMappingTime({ origin = {}, mappedAt }: Binary): number {
  if (!mappedAt) return -Infinity;
  const writtenAt = origin.writtenAt ?? Date.now();
  const { earliest, latest } = getWallTimeRange(mappedAt);
  // The machine has been rebooted or suspended since.
  if (earliest > writtenAt) return -Infinity;
  // perf makes its file before it records anything. A copy is younger than what it holds, and tells nothing.
  const createdAt = recordingStart(origin) ?? 0;
  const isOriginal =
    createdAt < Math.min(writtenAt - FILE_TIME_TOLERANCE_MS, latest, getLatestFileTime(mappedAt, origin));
  return Math.max(earliest, isOriginal ? createdAt : -Infinity);
}
