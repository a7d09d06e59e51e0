import { isIntervalEvent, NONE, type Profile, type ProfileEvent, type Thread } from "@perfloom/records";
import { scaleDiagnostics, selectEventLosses } from "../merge/diagnostics.ts";
import { eventTotals } from "../sums/summarize.ts";
import { listMarkedRows } from "../tables/compact.ts";
import { createTable } from "../tables/declaration.ts";
import { clipProfile, type RangesByRecording, sumTimeRanges } from "../timeline/clip.ts";
import { findTimelineSpans, type TimeSelection, toTimelineRanges } from "../timeline/time-ranges.ts";
import { countSamples, keepSamples } from "./filter-samples.ts";

/** Which samples to keep. A sample must meet every condition. */
export interface SampleSelection {
  readonly event?: (event: ProfileEvent) => boolean;
  readonly thread?: (thread: Thread) => boolean;
  /** Any of these ranges; needs the timeline. */
  readonly time?: readonly TimeSelection[];
}

/** Why a selection has no branches: a profile sums them over all threads and times. */
export const UNSELECTABLE_BRANCHES = "not stored by thread, event or time";

/** Does to a profile what a filter does to a recording. Events that have no samples left are removed. */
export function selectSamples(profile: Profile, { event, thread, time = [] }: SampleSelection): Profile {
  if (!event && !thread && time.length === 0) return profile;
  const timed = time.length > 0 ? clipProfile(profile, toTimelineRanges(profile, time)) : profile;
  return applySelection(profile, timed, { event, thread });
}

/** `selectSamples` for ranges that differ between recordings. */
export function selectTimelineRanges(profile: Profile, ranges: RangesByRecording): Profile {
  return applySelection(profile, clipProfile(profile, ranges), {});
}

/** `timed` is `profile`, or its part in some time ranges. */
function applySelection(profile: Profile, timed: Profile, { event, thread }: SampleSelection): Profile {
  const { samples } = timed;
  const isEventKept = profile.events.map((entry) => event?.(entry) ?? true);
  const isThreadKept = profile.threads.map((entry) => thread?.(entry) ?? true);
  const kept = Uint8Array.from(samples.count, (count, row) =>
    Number((timed === profile || count > 0) && isEventKept[samples.event[row]!] && isThreadKept[samples.thread[row]!]),
  );
  const isUnchanged = (row: number) =>
    samples.count[row] === profile.samples.count[row] &&
    (!isIntervalEvent(profile.events[samples.event[row]!]!) || samples.period[row] === profile.samples.period[row]);
  if (kept.every((isKept, row) => isKept && isUnchanged(row))) return profile;
  const selected = keepSamples(removeBranches(timed), kept, countSamples(profile));
  if (!isEventKept.includes(false)) return updateDurations(removeEmptyEvents(selected));

  // Losses are known by event, so only the selection of threads and times scales them.
  const keptEvents = new Set(profile.events.filter((_, row) => isEventKept[row]).map(({ name }) => name));
  const eventSampleCount = eventTotals(profile).reduce(
    (sum, { samples }, row) => sum + (isEventKept[row] ? samples : 0),
    0,
  );
  const { lostSamples, throttledSamples, eventLosses } = scaleDiagnostics(
    selectEventLosses(profile.diagnostics, keptEvents),
    countSamples(selected) / (eventSampleCount || 1),
  );
  const diagnostics = { ...selected.diagnostics, lostSamples, throttledSamples, eventLosses };
  return updateDurations(removeEmptyEvents({ ...selected, diagnostics }));
}

/**
 * `selectSamples` without renumbering, for interactive use: every row stays, and the samples that are not selected
 * have a count and a period of 0. The result has no timeline.
 */
export function maskSamples(profile: Profile, { event, thread, time = [] }: SampleSelection): Profile {
  const { samples } = profile;
  const { count, period } =
    time.length > 0
      ? sumTimeRanges(profile, toTimelineRanges(profile, time))
      : { count: samples.count.slice(), period: samples.period.slice() };
  const isEventKept = profile.events.map((entry) => event?.(entry) ?? true);
  const isThreadKept = profile.threads.map((entry) => thread?.(entry) ?? true);
  let [keptCount, totalCount] = [0, 0];
  for (let row = 0; row < samples.length; row++) {
    if (!isEventKept[samples.event[row]!] || !isThreadKept[samples.thread[row]!]) count[row] = period[row] = 0;
    keptCount += count[row]!;
    totalCount += samples.count[row]!;
  }
  const diagnostics = scaleDiagnostics(profile.diagnostics, keptCount / (totalCount || 1));
  return { ...profile, samples: { ...samples, count, period }, timeline: undefined, diagnostics };
}

function removeBranches(profile: Profile): Profile {
  const { branches, diagnostics } = profile;
  if (branches.length === 0) return profile;
  const droppedCount = branches.count.reduce((sum, count) => sum + count, 0);
  return {
    ...profile,
    branches: createTable("branches", 0),
    ranges: createTable("ranges", 0),
    diagnostics: { ...diagnostics, droppedBranches: { [UNSELECTABLE_BRANCHES]: droppedCount } },
  };
}

/** Outputs that hold one event take the first, so it must have samples. With no samples at all, the first stays. */
export function removeEmptyEvents(profile: Profile): Profile {
  const { events, samples } = profile;
  const isSampled = new Uint8Array(events.length);
  if (samples.length === 0) isSampled[0] = 1;
  for (let row = 0; row < samples.length; row++) isSampled[samples.event[row]!] = 1;
  if (!isSampled.includes(0)) return profile;
  const kept = listMarkedRows(isSampled);
  const newRows = new Int32Array(events.length).fill(NONE);
  for (const [newRow, row] of kept.entries()) newRows[row] = newRow;
  return {
    ...profile,
    events: Array.from(kept, (row) => events[row]!),
    samples: { ...samples, event: samples.event.map((row) => newRows[row]!) },
  };
}

/** Makes each recording span the samples that are left of it. */
function updateDurations(profile: Profile): Profile {
  if (!profile.timeline) return profile;
  const spans = findTimelineSpans(profile, profile.timeline);
  const recordings = profile.recordings.map((recording, row) => {
    const { start = 0, end = 0 } = spans[row] ?? {};
    return { ...recording, duration: end - start };
  });
  return { ...profile, recordings };
}
