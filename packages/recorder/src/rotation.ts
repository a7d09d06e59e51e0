import { renameSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { PerfloomError } from "@perfloom/bytes";
import type { PerfProcess } from "./perf-process.ts";

/** The part of a recording that belongs to one interval, in nanoseconds on the monotonic clock. Both ends are included. */
export interface IntervalRange {
  readonly from?: bigint;
  readonly to?: bigint;
}

export interface Rotation {
  /** The length of an interval, in milliseconds. */
  readonly period: number;
  /** Takes each finished interval at the recording's path, where the next one replaces it. It must not reject. */
  onInterval(path: string, range: IntervalRange): Promise<void>;
}

/**
 * Records intervals, each with a perf of its own. `perf record --switch-output` would describe only the processes that
 * it started with. The next perf starts before the last one stops, and the ranges divide their overlap, so no sample
 * is lost or taken twice. At most two intervals are on disk: the next rotation waits for `onInterval`.
 */
export async function startRotation(
  path: string,
  rotation: Rotation,
  start: (path: string) => Promise<PerfProcess>,
): Promise<PerfProcess> {
  const getPath = (index: number) => `${path}.${index % 2}`;
  const stopped = new AbortController();
  let perf = await start(getPath(0));
  let deadline = performance.now() + rotation.period;

  /** Undefined when recording is over. */
  async function waitForNext(index: number): Promise<PerfProcess | undefined> {
    const ended = new AbortController();
    const end = () => ended.abort();
    perf.finished.then(end, end);
    const signal = AbortSignal.any([stopped.signal, ended.signal]);
    for (;;) {
      await setTimeout(Math.max(deadline - performance.now(), 0), undefined, { signal }).catch(() => {});
      if (signal.aborted) return undefined;
      deadline = performance.now() + rotation.period;
      try {
        return await start(getPath(index));
      } catch (error) {
        // The processes may just have exited. If they have not, the current perf goes on for another interval.
        if (!(error instanceof PerfloomError)) throw error;
        rmSync(getPath(index), { force: true });
      }
    }
  }

  async function recordIntervals(): Promise<string> {
    try {
      for (let index = 0, from: bigint | undefined; ; index++) {
        const [current, next] = [perf, await waitForNext(index + 1)];
        const to = next && process.hrtime.bigint();
        perf = next ?? perf;
        current.stop();
        const output = await current.finished;
        renameSync(getPath(index), path);
        await rotation.onInterval(path, { from, to });
        if (to === undefined) return output;
        rmSync(path);
        from = to + 1n;
      }
    } finally {
      perf.stop();
    }
  }

  const finished = recordIntervals();
  // The caller may not await it until the program has ended.
  finished.catch(() => {});
  return {
    finished,
    stop() {
      stopped.abort();
      // It is not to record while the last interval is still being taken.
      perf.stop();
    },
  };
}
