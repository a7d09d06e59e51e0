import { PerfloomError } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { selectTimelineRanges } from "../shaping/select-samples.ts";
import { findTimelineSpans, type TimelineRange, type TimeSelection, toTimelineRanges } from "./time-ranges.ts";

export interface TimeSplit {
  readonly interval: Profile;
  readonly rest: Profile;
  /** The interval's duration over that of the rest: as the `scale` of `diffProfiles`, it compares cost per second. */
  readonly scale: number;
}

/** Splits a profile with a timeline into the samples in any of the ranges, and all others. */
export function splitByTime(profile: Profile, time: readonly TimeSelection[]): TimeSplit {
  const inside = toTimelineRanges(profile, time);
  const outside = inside.map(invertRanges);
  const spans = findTimelineSpans(profile, profile.timeline!);
  const sumDurations = (ranges: TimelineRange[][]) =>
    spans
      .flatMap((span, row) =>
        span ? ranges[row]!.map(({ start, end }) => Math.min(end, span.end) - Math.max(start, span.start)) : [],
      )
      .reduce((sum, duration) => sum + Math.max(duration, 0), 0);
  const [interval, rest] = [selectTimelineRanges(profile, inside), selectTimelineRanges(profile, outside)];
  const scale = sumDurations(inside) / sumDurations(outside);
  if (interval.samples.length === 0 || !(scale > 0)) {
    throw new PerfloomError(
      "no-samples",
      "the time range has no samples or no duration; perfloom timeline shows the run",
    );
  }
  if (rest.samples.length === 0 || !Number.isFinite(scale)) {
    throw new PerfloomError("no-samples", "the time range covers every sample, so there is no rest to compare it with");
  }
  return { interval, rest, scale };
}

function invertRanges(ranges: readonly TimelineRange[]): TimelineRange[] {
  const starts = [Number.NEGATIVE_INFINITY, ...ranges.map(({ end }) => end + 1)];
  const ends = [...ranges.map(({ start }) => start - 1), Number.POSITIVE_INFINITY];
  return starts.map((start, index) => ({ start, end: ends[index]! })).filter(({ start, end }) => start < end);
}
