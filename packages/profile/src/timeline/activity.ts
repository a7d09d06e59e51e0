import { WALL_EVENT } from "@perfloom/records";
import { getThreadIdentity } from "../threads.ts";
import type { Buckets, EventRows } from "./event-rows.ts";
import { findWaitSamples } from "./waits.ts";

export interface ThreadActivity {
  readonly pid: number;
  readonly tid: number;
  /** Its last name. */
  readonly name: string;
  /** The sum of `activity`. */
  readonly total: number;
  /** Its cost in each bucket. For `wall`, that is the time in which it ran. */
  readonly activity: number[];
}

/** The busiest thread first. */
export function measureActivity(source: EventRows, buckets: Buckets): ThreadActivity[] {
  const { profile, timeline, rows } = source;
  const { samples, threads, events } = profile;
  const isExcluded = events[source.event]!.name === WALL_EVENT ? findWaitSamples(profile) : undefined;
  const identities = threads.map(getThreadIdentity);
  const entries = new Map<string, { thread: number; activity: number[] }>();
  const createEntry = () => ({ thread: 0, activity: Array.from({ length: buckets.count }, () => 0) });
  let activity: number[] = [];
  const addWeight = (bucket: number, weight: number) => {
    activity[bucket]! += weight;
  };
  for (let index = 0; index < rows.length; index++) {
    const sample = timeline.sample[rows[index]!]!;
    const thread = samples.thread[sample]!;
    const entry = entries.getOrInsertComputed(identities[thread]!, createEntry);
    entry.thread = thread;
    activity = entry.activity;
    if (!isExcluded?.[sample]) source.forEachBucket(rows[index]!, buckets, addWeight);
  }
  return Array.from(entries.values(), ({ thread, activity }) => {
    const { pid, tid, name } = threads[thread]!;
    return { pid, tid, name, total: activity.reduce((sum, weight) => sum + weight, 0), activity };
  }).sort((a, b) => b.total - a.total || a.tid - b.tid);
}
