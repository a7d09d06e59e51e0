import { type BigIntStats, existsSync, statSync } from "node:fs";
import { hostname, release } from "node:os";
import { dirname } from "node:path";
import type { Binary, Origin } from "@perfloom/records";

/** How far the recording's clock may be from the system's: a fixed part, and the maximum NTP slew rate. */
const CLOCK_TOLERANCE_MS = 1000;
const CLOCK_DRIFT = 0.0005;
/** File timestamps advance in ticks of up to this. */
const FILE_TICK_MS = 10;

/** Whether the recording names this machine as its host. */
export function isThisHost(origin: Origin | undefined): boolean {
  return origin?.hostname === hostname();
}

/** Whether a binary was recorded on this machine, under the kernel release that it runs now. */
export function ranOnThisKernel(binary: Binary): boolean {
  const { origin } = binary;
  // A killed perf has written neither.
  return origin?.hostname === undefined ? ranInThisBoot(binary) : isThisHost(origin) && origin.osRelease === release();
}

/** Whether the timestamps of the recording's file fit its clock, as they do only in the boot that it was made in. */
export function ranInThisBoot({ origin, mappedAt }: Binary): boolean {
  const createdAt = origin && recordingStart(origin);
  if (!mappedAt || !createdAt || !origin.writtenAt) return false;
  const { earliest, latest } = getWallTimeRange(mappedAt);
  return createdAt <= latest && earliest <= origin.writtenAt;
}

/** Milliseconds since 1970 for nanoseconds since this boot. For a time before a reboot or suspend, it is too late. */
export function toWallTime(monotonic: number): number {
  return Date.now() + (monotonic - Number(process.hrtime.bigint())) / 1e6;
}

/** The wall times that a recorded time can stand for, if it counts from this boot. */
export function getWallTimeRange(recorded: number): { earliest: number; latest: number } {
  const time = toWallTime(recorded);
  const tolerance = CLOCK_TOLERANCE_MS + (recorded / 1e6) * CLOCK_DRIFT;
  return { earliest: time - tolerance, latest: time + tolerance };
}

/** The latest timestamp, as a file beside the recording would show it, that a recorded time can stand for. */
export function getLatestFileTime(recorded: number, { writtenAt, lastSampleAt }: Origin): number {
  if (!writtenAt || !lastSampleAt) return Infinity;
  const beforeEnd = Math.max(0, lastSampleAt - recorded) / 1e6;
  return writtenAt - beforeEnd * (1 - CLOCK_DRIFT) + FILE_TICK_MS;
}

/** When the recording's file was created, if that is known. */
export function recordingStart({ path }: Origin): number | undefined {
  return Number(statIfExists(path)?.birthtimeMs) || undefined;
}

export function statIfExists(path: string | undefined): BigIntStats | undefined {
  return path !== undefined && existsSync(path) ? statSync(path, { bigint: true, throwIfNoEntry: false }) : undefined;
}

/** The directory of the recording that a binary was seen in. */
export function getRecordingDirectory({ origin }: { origin?: { path?: string } }): string | undefined {
  return origin?.path === undefined ? undefined : dirname(origin.path);
}
