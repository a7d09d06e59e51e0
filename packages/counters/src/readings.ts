import type { CounterEvent } from "./events/types.ts";

interface ReadingBase {
  readonly name: string;
  readonly event: CounterEvent;
  /** What happened in the kernel is left out although it was asked for, as this user may not count it. */
  readonly kernelExcluded: boolean;
}

/** A count, in nanoseconds for the clocks. */
export interface Count extends ReadingBase {
  /** `scaled` is an estimate: the event was multiplexed, and was counted for part of the time. */
  readonly status: "exact" | "scaled";
  readonly value: number;
  /** What was counted before scaling, and in what fraction of the time. */
  readonly counted: number;
  readonly runningShare: number;
  /** For how many nanoseconds the counter ran, summed over threads. */
  readonly runningTime: number;
}

/** No count, and why not. */
export interface NoCount extends ReadingBase {
  /** It was opened but never ran; this machine does not have it; or it was pinned and could not be scheduled. */
  readonly status: "not-counted" | "not-supported" | "unscheduled";
  readonly value?: undefined;
  /** The cause and its fix, as a clause for messages. */
  readonly reason: string;
}

export type Reading = Count | NoCount;
export type Status = Reading["status"];

/** Scales a count by the nanoseconds for which its counter was enabled and running. */
export function toCount(
  event: CounterEvent,
  kernelExcluded: boolean,
  counted: number,
  enabled: number,
  running: number,
): Count {
  const { name } = event;
  if (running >= enabled) {
    return {
      name,
      status: "exact",
      value: counted,
      counted,
      runningShare: 1,
      runningTime: running,
      kernelExcluded,
      event,
    };
  }
  const value = Math.round(counted * (enabled / running));
  return {
    name,
    status: "scaled",
    value,
    counted,
    runningShare: running / enabled,
    runningTime: running,
    kernelExcluded,
    event,
  };
}

export function createNoCount(
  event: CounterEvent,
  status: NoCount["status"],
  reason: string,
  kernelExcluded = false,
): NoCount {
  return { name: event.name, status, reason, kernelExcluded, event };
}
