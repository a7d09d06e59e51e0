import { PerfloomError } from "@perfloom/bytes";
import type { CounterSet, Snapshot } from "./counter-set.ts";
import { type EventSummary, summarize } from "./summary.ts";

/** Timers hold 31 bits of milliseconds. */
const MAX_INTERVAL_MS = 2 ** 31 - 1;

export interface IntervalCounts {
  /** The end of the interval, in seconds since counting began. */
  readonly time: number;
  readonly events: EventSummary[];
}

export interface IntervalOptions {
  readonly milliseconds: number;
  /** Called after each interval, and for the partial one at the end. */
  onCounts(counts: IntervalCounts): void;
}

/** Reports what `counters` gain from `start` on, until the result is disposed of. */
export function reportIntervals(
  counters: CounterSet,
  start: Snapshot,
  { milliseconds, onCounts }: IntervalOptions,
): Disposable {
  if (!(milliseconds >= 1 && milliseconds <= MAX_INTERVAL_MS)) {
    throw new PerfloomError("bad-option", `the interval is ${milliseconds} ms; expected 1 to ${MAX_INTERVAL_MS}`);
  }
  const startTime = performance.now();
  let previous = { snapshot: start, time: 0 };
  const report = () => {
    const current = { snapshot: counters.takeSnapshot(), time: (performance.now() - startTime) / 1000 };
    const events = summarize([counters.getReadings(previous.snapshot, current.snapshot)], current.time - previous.time);
    previous = current;
    onCounts({ time: current.time, events });
  };
  const timer = setInterval(report, milliseconds);
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      report();
    },
  };
}
