import { NONE, ThreadState } from "@perfloom/records";
import { sumByKey } from "../sums/costs.ts";
import { groupByFunction } from "../sums/groups.ts";
import type { Buckets, EventRows } from "./event-rows.ts";
import { getWaitState } from "./waits.ts";

/** Bounds the memory of all series together, at 4 bytes for each value. */
const MAX_VALUES = 2 ** 23;

/** An event's cost over time. Each array has a value for each bucket. */
export interface CostSeries {
  readonly buckets: Buckets;
  readonly total: Float64Array;
  /** The cost of the bucket's busiest thread. */
  readonly maxThread: Float64Array;
  /** The inclusive cost of each function that has enough of it, by its row. */
  readonly functions: ReadonlyMap<number, Float32Array>;
}

export function measureCostSeries(source: EventRows, buckets: Buckets, minFunctionCost: number): CostSeries {
  const { profile, timeline, rows, chains } = source;
  const { samples, functions, threads, binaries, locations, stacks } = profile;
  const { count } = buckets;
  const tracked = selectFunctions(source, minFunctionCost, Math.floor(MAX_VALUES / count));
  const values = new Float32Array(tracked.length * count);
  const offsets = new Int32Array(functions.length).fill(NONE);
  for (const [index, func] of tracked.entries()) offsets[func] = index * count;

  const [total, maxThread] = [new Float64Array(count), new Float64Array(count)];
  const threadBuckets = new Int32Array(threads.length);
  const threadCosts = new Float64Array(threads.length);
  // A function counts once for each row, however often it recurses.
  const lastRows = new Int32Array(functions.length).fill(NONE);
  const rowOffsets = new Int32Array(tracked.length);
  let [row, thread, offsetCount] = [0, 0, 0];
  // The path by which the kernel preempted a thread is chance, and no cause of the wait.
  const isRunnableMarker = binaries.map((binary) => getWaitState(binary) === ThreadState.RUNNABLE);
  let skipsKernel = false;
  const addSite = (site: number) => {
    const func = chains.function[site]!;
    if (skipsKernel && binaries[functions.binary[func]!]!.kind === "kernel") return;
    if (lastRows[func] !== row && offsets[func] !== NONE) rowOffsets[offsetCount++] = offsets[func]!;
    lastRows[func] = row;
  };
  const addWeight = (bucket: number, weight: number) => {
    for (let index = 0; index < offsetCount; index++) values[rowOffsets[index]! + bucket]! += weight;
    total[bucket]! += weight;
    threadCosts[thread] = (threadBuckets[thread] === bucket ? threadCosts[thread]! : 0) + weight;
    threadBuckets[thread] = bucket;
    maxThread[bucket] = Math.max(maxThread[bucket]!, threadCosts[thread]!);
  };
  for (row of rows) {
    thread = samples.thread[timeline.sample[row]!]!;
    offsetCount = 0;
    skipsKernel = isRunnableMarker[locations.binary[stacks.location[samples.stack[timeline.sample[row]!]!]!]!]!;
    source.forEachSite(timeline.sample[row]!, addSite);
    source.forEachBucket(row, buckets, addWeight);
  }
  const series = tracked.map((func) => [func, values.subarray(offsets[func], offsets[func]! + count)] as const);
  return { buckets, total, maxThread, functions: new Map(series) };
}

/** The rows of the functions with the largest inclusive cost. */
function selectFunctions({ profile, event, chains }: EventRows, minCost: number, maxCount: number): number[] {
  const totals = sumByKey(profile, groupByFunction(profile, chains), event).total;
  const rows = [...totals.keys()].filter((row) => totals[row]! >= minCost);
  return rows.sort((a, b) => totals[b]! - totals[a]!).slice(0, maxCount);
}
