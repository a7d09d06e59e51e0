import type { Profile } from "@perfloom/records";
import type { PbfWriter } from "pbf";
import { PROFILE } from "./fields.ts";
import type { StringTable } from "./strings.ts";

const NANOSECONDS_PER_MILLISECOND = 1e6;

/** Writes the recordings' labels as comments, which pprof prints in its header. */
export function writeLabels(out: PbfWriter, { recordings }: Profile, strings: StringTable): void {
  const comments = recordings.flatMap(({ labels }) => Object.entries(labels).map(([key, value]) => `${key}=${value}`));
  for (const comment of new Set(comments)) out.writeVarintField(PROFILE.comment, strings.intern(`Label: ${comment}`));
}

/** As pprof merges profiles: the earliest start time, and the sum of the durations. An unknown value is omitted. */
export function writeTime(out: PbfWriter, { recordings }: Profile): void {
  const startTime = recordings.reduce((min, { startTime = Infinity }) => Math.min(min, startTime), Infinity);
  if (startTime < Infinity)
    out.writeVarintField(PROFILE.timeNanos, Math.round(startTime * NANOSECONDS_PER_MILLISECOND));
  const duration = recordings.reduce((sum, { duration = Number.NaN }) => sum + duration, 0);
  if (duration > 0) out.writeVarintField(PROFILE.durationNanos, Math.round(duration));
}
