import { indicesByKey } from "@perfloom/bytes";
import { getThreadIdentity, numbered } from "@perfloom/profile";
import { type Profile, type Thread, ThreadState } from "@perfloom/records";
import type { TimeRange } from "./state.ts";

/** One thread of the timeline, whatever it was named. */
export interface Track {
  /** Under its last name. */
  readonly thread: Thread;
  /** Rows of `threads`, of `timeline` and of `threadStates`. */
  readonly threadRows: Int32Array;
  readonly timelineRows: Int32Array;
  readonly stateRows: Int32Array;
}

export const THREAD_STATES = [ThreadState.RUNNING, ThreadState.RUNNABLE, ThreadState.BLOCKED];

/** The threads that have samples or states, those with the most samples first. */
export function createTracks({ threads, samples, timeline, threadStates }: Profile): Track[] {
  if (!timeline) return [];
  const identities = new Map<string, number>();
  const trackOfThread = Int32Array.from(threads, (thread) => numbered(identities, getThreadIdentity(thread)));
  const indexByTrack = (threadRows: Int32Array) =>
    indicesByKey(
      threadRows.map((row) => trackOfThread[row]!),
      identities.size,
    );
  const getThreadRows = indicesByKey(trackOfThread, identities.size);
  const getTimelineRows = indexByTrack(timeline.sample.map((sample) => samples.thread[sample]!));
  const getStateRows = indexByTrack(threadStates?.thread ?? new Int32Array(0));
  return Array.from(identities.values(), (track) => {
    const [threadRows, timelineRows, stateRows] = [getThreadRows(track), getTimelineRows(track), getStateRows(track)];
    const lastRow = samples.thread[timeline.sample[timelineRows.at(-1)!]!] ?? threadRows.at(-1)!;
    return { thread: threads[lastRow]!, threadRows, timelineRows, stateRows };
  })
    .filter(({ timelineRows, stateRows }) => timelineRows.length + stateRows.length > 0)
    .sort((a, b) => b.timelineRows.length - a.timelineRows.length);
}

/** From the first sample or state to the last. */
export function getTimeExtent({ timeline, threadStates }: Profile): TimeRange {
  let [from, to] = [Number.POSITIVE_INFINITY, 0];
  for (const times of [timeline?.time, threadStates?.start, threadStates?.end].filter(
    (column) => column !== undefined,
  )) {
    for (let row = 0; row < times.length; row++) {
      if (times[row]! < from) from = times[row]!;
      if (times[row]! > to) to = times[row]!;
    }
  }
  from = Math.max(Math.floor(Math.min(from, to)), 0);
  return [from, Math.max(Math.ceil(to), from + 1)];
}

/** Adds the weights of a track's samples of `event` to `bins`, which divide `span` evenly. */
export function addSampleBins(
  profile: Profile,
  track: Track,
  event: number,
  [from, to]: TimeRange,
  bins: Float64Array,
): void {
  const { time, weight, sample } = profile.timeline!;
  const scale = bins.length / (to - from);
  const [rows, events] = [track.timelineRows, profile.samples.event];
  // An iterator would cost several times as much before V8 has optimized this, which is when the page loads.
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    if (time[row]! < from || time[row]! > to || events[sample[row]!] !== event) continue;
    bins[Math.min(Math.floor((time[row]! - from) * scale), bins.length - 1)]! += weight[row]!;
  }
}

/** Adds to `binsByState` the fraction of each bin that a track spent in each `ThreadState`. */
export function addStateBins(profile: Profile, track: Track, [from, to]: TimeRange, binsByState: Float64Array[]): void {
  const binCount = binsByState[0]!.length;
  const scale = binCount / (to - from);
  for (const row of track.stateRows) {
    const { start, end, state } = profile.threadStates!;
    const [left, right] = [Math.max((start[row]! - from) * scale, 0), Math.min((end[row]! - from) * scale, binCount)];
    const bins = binsByState[state[row]!];
    for (let bin = Math.floor(left); bins && bin < right; bin++) {
      bins[bin]! += Math.min(bin + 1, right) - Math.max(bin, left);
    }
  }
}
