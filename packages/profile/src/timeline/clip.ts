import { isIntervalEvent, type Profile, type ThreadStateTable } from "@perfloom/records";
import { createTable } from "../tables/declaration.ts";
import { TimelineBuilder } from "../timeline-builder.ts";
import type { TimelineRange } from "./time-ranges.ts";

/** Disjoint ranges in time order, for each recording. */
export type RangesByRecording = readonly (readonly TimelineRange[])[];

/**
 * Sums `samples` again from the part of the timeline that lies in `ranges`, which it adds to `output`.
 * A row of an interval event is clipped to each range that it overlaps.
 */
export function sumTimeRanges(profile: Profile, ranges: RangesByRecording, output?: TimelineBuilder) {
  const { samples, threads, events } = profile;
  const timeline = profile.timeline!;
  const isInterval = events.map(isIntervalEvent);
  const count = new Float64Array(samples.length);
  const period = new Float64Array(samples.length);
  for (let row = 0; row < timeline.length; row++) {
    const sample = timeline.sample[row]!;
    const time = timeline.time[row]!;
    const weight = timeline.weight[row]!;
    const isClipped = isInterval[samples.event[sample]!]!;
    for (const { start, end } of ranges[threads[samples.thread[sample]!]!.recording ?? 0]!) {
      const clippedTime = Math.max(time, start);
      const clippedWeight = isClipped ? Math.min(time + weight, end) - clippedTime : weight;
      if (isClipped ? clippedWeight <= 0 : time < start || time > end) continue;
      count[sample]!++;
      period[sample]! += clippedWeight;
      output?.add(clippedTime, timeline.cpu[row]!, clippedWeight, sample);
    }
  }
  return { count, period };
}

/** The profile's part in `ranges`. Rows of `samples` outside them stay, with a count of 0. */
export function clipProfile(profile: Profile, ranges: RangesByRecording): Profile {
  const builder = new TimelineBuilder();
  const samples = { ...profile.samples, ...sumTimeRanges(profile, ranges, builder) };
  const threadStates = profile.threadStates && clipThreadStates(profile, profile.threadStates, ranges);
  return { ...profile, samples, timeline: sortTimeline(profile, builder), ...(threadStates && { threadStates }) };
}

/** An interval that spans several ranges has its later parts out of order. */
function sortTimeline({ samples, threads }: Profile, builder: TimelineBuilder) {
  const timeline = builder.finish();
  const { time, cpu, weight, sample } = timeline;
  const getRecording = (row: number) => threads[samples.thread[sample[row]!]!]!.recording ?? 0;
  const compareRows = (a: number, b: number) => getRecording(a) - getRecording(b) || time[a]! - time[b]!;
  if (time.every((_, row) => row === 0 || compareRows(row - 1, row) <= 0)) return timeline;
  const sorted = new TimelineBuilder();
  for (const row of Int32Array.from(time.keys()).sort((a, b) => compareRows(a, b) || a - b)) {
    sorted.add(time[row]!, cpu[row]!, weight[row]!, sample[row]!);
  }
  return sorted.finish();
}

function clipThreadStates({ threads }: Profile, states: ThreadStateTable, ranges: RangesByRecording): ThreadStateTable {
  const [rows, starts, ends]: [number[], number[], number[]] = [[], [], []];
  for (let row = 0; row < states.length; row++) {
    for (const range of ranges[threads[states.thread[row]!]!.recording ?? 0]!) {
      const start = Math.max(states.start[row]!, range.start);
      const end = Math.min(states.end[row]!, range.end);
      if (end <= start) continue;
      rows.push(row);
      starts.push(start);
      ends.push(end);
    }
  }
  return createTable("threadStates", rows.length, {
    thread: Int32Array.from(rows, (row) => states.thread[row]!),
    state: Int32Array.from(rows, (row) => states.state[row]!),
    start: Float64Array.from(starts),
    end: Float64Array.from(ends),
  });
}
