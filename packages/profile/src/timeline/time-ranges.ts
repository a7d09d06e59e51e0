import { PerfloomError } from "@perfloom/bytes";
import { isIntervalEvent, type Profile, type TimelineTable } from "@perfloom/records";

/** Nanoseconds on a recording's own clock, nanoseconds from its start, or a fraction of its duration. */
export type TimeBound = bigint | { readonly offset: bigint } | { readonly fraction: number };

/** Both ends are included, except a `to` that is a fraction below 1: as in perf, adjacent slices share no sample. */
export interface TimeSelection {
  readonly from?: TimeBound;
  readonly to?: TimeBound;
}

/** In nanoseconds on a recording's own clock. Both ends are included. */
export interface ClockRange {
  readonly from?: bigint;
  readonly to?: bigint;
}

/** Counted like `timeline.time`. Both ends are included. */
export interface TimelineRange {
  readonly start: number;
  readonly end: number;
}

/** Whether it can be applied without knowing when the recording starts and ends. */
export function isClockRange(range: TimeSelection): range is ClockRange {
  return typeof range?.from !== "object" && typeof range?.to !== "object";
}

/** `first` and `last` are the times at which the recording starts and ends. */
export function toClockRange({ from, to }: TimeSelection, first: bigint, last: bigint): ClockRange {
  const resolveBound = (bound: TimeBound | undefined) => {
    if (typeof bound !== "object" || bound === null) return bound ?? undefined;
    if ("offset" in bound && typeof bound.offset === "bigint") return first + bound.offset;
    if ("fraction" in bound && bound.fraction >= 0 && bound.fraction <= 1) {
      return first + BigInt(Math.round(bound.fraction * Number(last - first)));
    }
    const expected = "a bigint, { offset: bigint }, or { fraction } from 0 to 1";
    throw new PerfloomError("bad-option", `a bound of the time range is invalid; expected ${expected}`);
  };
  const end = resolveBound(to);
  const isEndExcluded = typeof to === "object" && to !== null && "fraction" in to && end! < last;
  return { from: resolveBound(from), to: isEndExcluded ? end! - 1n : end };
}

export function requireTimeline({ timeline }: Profile, advice: string): TimelineTable {
  if (timeline) return timeline;
  throw new PerfloomError("no-timeline", `the profile does not hold the times of its samples; ${advice}`);
}

/** For each recording, from its first row of the timeline to the end of its last. It is undefined if there is no row. */
export function findTimelineSpans(profile: Profile, timeline: TimelineTable): (TimelineRange | undefined)[] {
  const { samples, threads, events, recordings } = profile;
  const isInterval = events.map(isIntervalEvent);
  const spans = recordings.map(() => ({ start: Number.POSITIVE_INFINITY, end: Number.NEGATIVE_INFINITY }));
  for (let row = 0; row < timeline.length; row++) {
    const sample = timeline.sample[row]!;
    const time = timeline.time[row]!;
    const span = spans[threads[samples.thread[sample]!]!.recording ?? 0]!;
    span.start = Math.min(span.start, time);
    span.end = Math.max(span.end, isInterval[samples.event[sample]!] ? time + timeline.weight[row]! : time);
  }
  return spans.map((span) => (span.start <= span.end ? span : undefined));
}

/** For each recording, the union of `selections` as disjoint ranges in time order. */
export function toTimelineRanges(profile: Profile, selections: readonly TimeSelection[]): TimelineRange[][] {
  const timeline = requireTimeline(profile, "remove the time range");
  const spans = selections.every(isClockRange) ? [] : findTimelineSpans(profile, timeline);
  return profile.recordings.map(({ timeOrigin = 0n }, row) => {
    const { start = 0, end = 0 } = spans[row] ?? {};
    const [first, last] = [timeOrigin + BigInt(Math.round(start)), timeOrigin + BigInt(Math.round(end))];
    const ranges = selections.map((selection) => {
      const { from, to } = toClockRange(selection, first, last);
      return {
        start: from === undefined ? Number.NEGATIVE_INFINITY : Number(from - timeOrigin),
        end: to === undefined ? Number.POSITIVE_INFINITY : Number(to - timeOrigin),
      };
    });
    return mergeRanges(ranges);
  });
}

/** The union of `ranges`, as disjoint ranges in time order. */
export function mergeRanges(ranges: readonly TimelineRange[]): TimelineRange[] {
  const merged: TimelineRange[] = [];
  for (const range of ranges.filter(({ start, end }) => start <= end).sort((a, b) => a.start - b.start || 0)) {
    const last = merged.at(-1);
    if (!last || range.start > last.end) merged.push(range);
    else merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, range.end) };
  }
  return merged;
}
