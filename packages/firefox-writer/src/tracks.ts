import { getThreadIdentity, isCpuTime, isTracepoint, numbered } from "@perfloom/profile";
import { isIntervalEvent, NONE, type Profile, type Thread, type TimelineTable, WALL_EVENT } from "@perfloom/records";

const NANOSECONDS_PER_MILLISECOND = 1e6;
const NO_ROWS = new Int32Array(0);

/** One event of one thread. The format calls it a thread. */
export interface Track {
  /** Under its last name. */
  readonly thread: Thread;
  readonly event: number;
  /** Only a thread's primary track has markers. */
  readonly isPrimary: boolean;
  /** Rows of the timeline. */
  readonly sampleRows: Int32Array;
  readonly tracepointRows: Int32Array;
  /** Rows of `Profile.threadStates`. */
  readonly stateRows: Int32Array;
}

/** The profile's timeline, or for a profile without one, its aggregated samples 1 ms apart. */
export function getTimeline({ timeline, samples }: Profile): TimelineTable {
  if (timeline) return timeline;
  const sample = Int32Array.from(samples.event.keys());
  const time = Float64Array.from(sample, (row) => row * NANOSECONDS_PER_MILLISECOND);
  return { length: samples.length, time, cpu: sample.map(() => -1), weight: samples.period, sample };
}

/** The events that get tracks, the primary one first. Tracepoints are markers, and get tracks only if no other event does. */
export function selectTrackEvents({ events }: Profile): number[] {
  const hasWallTime = events.some(({ name }) => name === WALL_EVENT);
  const rows = [...events.keys()].filter((row) => {
    const event = events[row]!;
    const isPartOfWallTime =
      event.name !== WALL_EVENT &&
      (isIntervalEvent(event) || isCpuTime(event) || /^(context-switches|cs)\b/.test(event.name));
    return !isTracepoint(event) && !(hasWallTime && isPartOfWallTime);
  });
  return rows.length > 0 ? rows : [0];
}

export function* generateTracks(profile: Profile, timeline: TimelineTable, trackEvents: number[]): Generator<Track> {
  const { events, samples, threads, threadStates } = profile;
  const identities = new Map<string, number>();
  const threadIds = Int32Array.from(threads, (thread) => numbered(identities, getThreadIdentity(thread)));
  const lastRows = new Int32Array(identities.size);
  for (const [row, id] of threadIds.entries()) lastRows[id] = row;

  // Each track has a key.
  const groupTimeline = (getEventKey: (event: number) => number) => {
    const eventKeys = events.map((_, row) => getEventKey(row));
    const sampleKeys = samples.event.map((event, row) =>
      eventKeys[event] === NONE ? NONE : threadIds[samples.thread[row]!]! * trackEvents.length + eventKeys[event]!,
    );
    return groupRows(timeline.sample, sampleKeys, identities.size * trackEvents.length);
  };
  const getSampleRows = groupTimeline((event) => trackEvents.indexOf(event));
  const getTracepointRows = groupTimeline((event) => (profile.timeline && isTracepoint(events[event]!) ? 0 : NONE));
  const getStateRows = groupRows(threadStates?.thread ?? NO_ROWS, threadIds, identities.size);

  for (const [id, threadRow] of lastRows.entries()) {
    for (const [index, event] of trackEvents.entries()) {
      const isPrimary = index === 0;
      const key = id * trackEvents.length + index;
      const [sampleRows, tracepointRows] = [getSampleRows(key), getTracepointRows(key)];
      if (sampleRows.length + tracepointRows.length === 0) continue;
      const stateRows = isPrimary ? getStateRows(id) : NO_ROWS;
      yield { thread: threads[threadRow]!, event, isPrimary, sampleRows, tracepointRows, stateRows };
    }
  }
}

/** For each key, the ascending rows for which `keys[column[row]]` is that key. Rows with `NONE` take no memory. */
function groupRows(column: Int32Array, keys: Int32Array, keyCount: number): (key: number) => Int32Array {
  if (keys.every((key) => key === NONE)) return () => NO_ROWS;
  const starts = new Int32Array(keyCount + 1);
  for (let row = 0; row < column.length; row++) starts[keys[column[row]!]! + 1]!++;
  starts[0] = 0;
  for (let key = 0; key < keyCount; key++) starts[key + 1]! += starts[key]!;
  const rows = new Int32Array(starts[keyCount]!);
  const ends = starts.slice();
  for (let row = 0; row < column.length; row++) {
    const key = keys[column[row]!]!;
    if (key !== NONE) rows[ends[key]!++] = row;
  }
  return (key) => rows.subarray(starts[key], starts[key + 1]);
}
