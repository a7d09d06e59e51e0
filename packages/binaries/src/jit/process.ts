import { uptime } from "node:os";
import { readProcessStatFields, readProcessStatus } from "@perfloom/bytes/node";
import type { Binary } from "@perfloom/records";
import { mayBeThisHost } from "./side-file.ts";

/** The unit of times in /proc, whatever the kernel's own tick. */
const MS_PER_TICK = 10;
/** In /proc/PID/stat, counted from the field after the name. */
const START_TIME_FIELD = 19;

/** The process that has a binary's pid now. */
export interface RunningProcess {
  readonly pid: number;
  /** Its pid in its own container, by which it names its files. */
  readonly innerPid: number;
  readonly uid: number;
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  /** False if it started after the recording ended. */
  readonly isRecorded: boolean;
}

export function findRunningProcess({ pid, origin }: Binary): RunningProcess | undefined {
  if (pid === undefined || pid <= 0 || !mayBeThisHost(origin)) return undefined;
  const status = readProcessStatus(pid);
  const statFields = readProcessStatFields(pid);
  if (!status || !statFields) return undefined;
  const ticks = Number(statFields[START_TIME_FIELD]);
  const startedAt = Date.now() - uptime() * 1000 + ticks * MS_PER_TICK;
  return {
    pid,
    innerPid: status.innerPid,
    uid: status.uid,
    startedAt,
    isRecorded: startedAt <= (origin?.writtenAt ?? Infinity),
  };
}
