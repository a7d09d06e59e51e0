import { NONE } from "@perfloom/records";
import { binaryName } from "../binary-name.ts";
import type { CostSeries } from "./cost-series.ts";
import type { EventRows } from "./event-rows.ts";
import { type Spike, sumRange } from "./spikes.ts";
import type { TimelineRange } from "./time-ranges.ts";

/** A callee names a spike in place of its caller if it has this fraction of the largest excess. */
const MIN_RELATIVE_EXCESS = 0.8;
const SYSTEM_LIBRARY = /^(lib(c|m|pthread|rt|stdc\+\+|c\+\+|gcc_s)[.-]|ld-)/;

export interface SpikeCause {
  /** The innermost function that accounts for the excess, outside the kernel and the C library if there is one. */
  readonly function: string;
  readonly binary: string;
  /** That function's heaviest line in the interval, which may be a call. */
  readonly file?: string;
  readonly line?: number;
  /** Its callers in its heaviest stack, innermost first, and that stack's leaf. */
  readonly callers: string[];
  readonly leaf: string;
  /** The thread in which it cost most. */
  readonly thread: { readonly pid: number; readonly tid: number; readonly name: string };
  /** Its inclusive cost in the interval, and the fraction of all cost that it has there and in the rest of the run. */
  readonly cost: number;
  readonly fraction: number;
  readonly restFraction: number;
}

/** Undefined if no function has enough samples to tell. */
export function describeSpike(source: EventRows, series: CostSeries, spike: Spike, range: TimelineRange) {
  const { profile, chains, timeline } = source;
  const { functions, frames, binaries, samples } = profile;
  const costs = compareCosts(series, spike);
  const minExcess = MIN_RELATIVE_EXCESS * (findMax(costs, ({ excess }) => excess)?.[1].excess ?? 0);
  // Of the functions that account for the excess, the one that is most specific to the spike picks its stack.
  const [leader] = findMax(costs, ({ excess, cost }) => (excess >= minExcess ? excess / cost : 0)) ?? [];
  const sampleWeights = new Map<number, number>();
  for (const row of source.rows) {
    const weight = source.getWeightIn(row, range);
    if (weight > 0) addWeight(sampleWeights, timeline.sample[row]!, weight);
  }
  if (leader === undefined) return undefined;
  const findLeaderSite = createSiteFinder(source, leader);
  const [heaviestSample] =
    findMax(sampleWeights, (weight, sample) => (findLeaderSite(sample) === NONE ? 0 : weight)) ?? [];
  if (heaviestSample === undefined) return undefined;

  const stack: number[] = [];
  source.forEachSite(heaviestSample, (site) => stack.push(chains.function[site]!));
  const candidates = stack.filter((func) => (costs.get(func)?.excess ?? 0) >= minExcess);
  const getBinary = (func: number) => binaries[functions.binary[func]!]!;
  const isUserCode = (func: number) => ["elf", "jitdump", "anonymous"].includes(getBinary(func).kind);
  const func =
    candidates.find(
      (row) => isUserCode(row) && functions.linkageName[row] && !SYSTEM_LIBRARY.test(binaryName(getBinary(row))),
    ) ??
    candidates.find(isUserCode) ??
    candidates[0]!;

  const [frameWeights, threadWeights] = [new Map<number, number>(), new Map<number, number>()];
  const findSite = createSiteFinder(source, func);
  for (const [sample, weight] of sampleWeights) {
    const site = findSite(sample);
    if (site === NONE) continue;
    addWeight(frameWeights, chains.frame[site]!, weight);
    addWeight(threadWeights, samples.thread[sample]!, weight);
  }
  const [frame] = findMax(frameWeights, (weight) => weight)!;
  const { pid, tid, name } = profile.threads[findMax(threadWeights, (weight) => weight)![0]]!;
  const { cost, fraction, restFraction } = costs.get(func)!;
  return {
    function: functions.name[func]!,
    binary: binaryName(getBinary(func)),
    file: profile.files[frames.file[frame]!],
    line: frames.line[frame] || undefined,
    callers: stack.slice(stack.indexOf(func) + 1).map((row) => functions.name[row]!),
    leaf: functions.name[stack[0]!]!,
    thread: { pid, tid, name },
    ...{ cost: Math.round(cost), fraction, restFraction },
  } satisfies SpikeCause;
}

/** Each function's cost in the spike, against the rest of the run. */
function compareCosts({ buckets: { count }, total, functions }: CostSeries, spike: Spike) {
  const sumRest = (values: ArrayLike<number>) => sumRange(values, 0, spike.first) + sumRange(values, spike.end, count);
  const [spikeTotal, restTotal] = [sumRange(total, spike.first, spike.end), sumRest(total)];
  const expectedTotal = spikeTotal - (spike.function === NONE ? spike.excess : 0);
  return new Map(
    functions.entries().map(([func, values]) => {
      const cost = sumRange(values, spike.first, spike.end);
      const restFraction = Math.min(sumRest(values) / restTotal || 0, 1);
      const fraction = Math.min(cost / spikeTotal, 1);
      return [func, { cost, fraction, restFraction, excess: cost - restFraction * expectedTotal }];
    }),
  );
}

/** The result gives the innermost site of `func` on the stack of a row of `samples`, or `NONE`. */
function createSiteFinder({ profile: { samples, stacks, locations }, chains }: EventRows, func: number) {
  const sites = new Int32Array(locations.length).fill(NONE);
  for (let site = 0; site < chains.function.length; site++) {
    if (chains.function[site] === func) sites[chains.location[site]!] = site;
  }
  return (sample: number): number => {
    let stack = samples.stack[sample]!;
    while (stack !== NONE && sites[stacks.location[stack]!] === NONE) stack = stacks.parent[stack]!;
    return stack === NONE ? NONE : sites[stacks.location[stack]!]!;
  };
}

function addWeight(weights: Map<number, number>, key: number, weight: number): void {
  weights.set(key, (weights.get(key) ?? 0) + weight);
}

/** The first entry with the largest positive score. */
function findMax<Value>(map: Map<number, Value>, getScore: (value: Value, key: number) => number) {
  let best: [number, Value] | undefined;
  let maxScore = 0;
  for (const entry of map) {
    const score = getScore(entry[1], entry[0]);
    if (score > maxScore) [best, maxScore] = [entry, score];
  }
  return best;
}
