import { Counters, type Measured } from "./counters.ts";
import { DEFAULT_EVENTS } from "./events/parse.ts";

/** Opening costs far more than counting, so the counters of this many event lists are cached. */
const MAX_CACHED_LISTS = 16;
const cache = new Map<string, Counters>();

/**
 * Counts events in the calling thread while `work` runs. If it returns a promise, so does this,
 * and whatever else the thread does until then is counted too.
 */
export function measure<T>(work: () => T, events: string = DEFAULT_EVENTS): Measured<T> {
  return (cache.get(events) ?? openCached(events)).measure(work);
}

function openCached(events: string): Counters {
  const counters = new Counters(events);
  // A worker thread's descriptors would outlive it.
  if (cache.size === 0) process.once("exit", () => evictCounters(0));
  cache.set(events, counters);
  if (cache.size > MAX_CACHED_LISTS) evictCounters(MAX_CACHED_LISTS, counters);
  return counters;
}

/** Closes idle counters, oldest first. */
function evictCounters(count: number, retained?: Counters): void {
  for (const [events, counters] of cache) {
    if (cache.size <= count) return;
    if (counters.isCounting || counters === retained) continue;
    counters.close();
    cache.delete(events);
  }
}
