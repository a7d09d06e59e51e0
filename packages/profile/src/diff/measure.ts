import { isIntervalEvent, NONE, type Profile } from "@perfloom/records";
import { inlineChains } from "../inline-chains.ts";
import { amountsOf } from "../stack-costs.ts";
import type { SumTable } from "../sum-table.ts";
import { type Keys, preorder, sumSelfByKey, sumTotalByKey } from "../sums/costs.ts";
import type { Observation } from "./noise.ts";
import type { CodeOrigin } from "./pair-functions.ts";

const PERIOD_QUANTILE = 0.1;
/** Smaller weights with no unit are sample counts, as in most folded stacks. */
const MIN_PLAUSIBLE_PERIOD = 10_000;

export type Pair<T> = readonly [T, T];
export type CostKind = "self" | "total";

/** Costs with what their precision depends on: the sum of the squared periods, which is a sampled cost's variance. */
export interface Weights {
  readonly cost: Float64Array;
  readonly squares: Float64Array;
}

/** One event of one run, summed by the keys of a `Pairing`. */
export class MeasuredRun {
  readonly self: Weights;
  /** The typical period, weighted by cost. */
  readonly period: number;
  readonly #profile: Profile;
  readonly #event: number;
  readonly #keys: Keys;
  readonly #samplePeriod: number | undefined;
  readonly #bySample: Weights;
  #total: Weights | undefined;

  /** `samplePeriod` is the cost of one sample, for a profile that lacks sample counts. */
  constructor(profile: Profile, event: number, keys: Keys, samplePeriod?: number) {
    const cost = amountsOf(profile, "period", event);
    this.#profile = profile;
    this.#event = event;
    this.#keys = keys;
    this.#samplePeriod = samplePeriod;
    const getPeriod = (row: number) => samplePeriod ?? cost[row]! / profile.samples.count[row]!;
    this.#bySample = { cost, squares: cost.map((value, row) => value && value * getPeriod(row)) };
    this.self = {
      cost: sumSelfByKey(profile, this.#keys, this.#bySample.cost),
      squares: sumSelfByKey(profile, this.#keys, this.#bySample.squares),
    };
    this.period = sumValues(this.self.squares) / sumValues(this.self.cost) || 1;
  }

  getSampleCounts(): Float64Array {
    return sumSelfByKey(this.#profile, this.#keys, amountsOf(this.#profile, "count", this.#event));
  }

  get total(): Weights {
    this.#total ??= this.#sumTotals();
    return this.#total;
  }

  #sumTotals(): Weights {
    const order = preorder(this.#profile.stacks);
    return {
      cost: sumTotalByKey(this.#profile, this.#keys, order, this.#bySample.cost),
      squares: sumTotalByKey(this.#profile, this.#keys, order, this.#bySample.squares),
    };
  }

  /** The run without the samples that have `excludedKey` on their stack. */
  excludeFunction(excludedKey: number): MeasuredRun {
    const { stacks } = this.#profile;
    const { first, key } = this.#keys;
    const isUnder = new Uint8Array(stacks.length);
    for (let stack = 0; stack < stacks.length; stack++) {
      const location = stacks.location[stack]!;
      isUnder[stack] = stacks.parent[stack] === NONE ? 0 : isUnder[stacks.parent[stack]!]!;
      for (let site = first[location]!; site < first[location + 1]!; site++) {
        if (key[site] === excludedKey) isUnder[stack] = 1;
      }
    }
    return this.#excludeStacks((stack) => isUnder[stack] === 1);
  }

  /** The run without the samples that end in the kernel. */
  excludeKernel(origins: readonly CodeOrigin[]): MeasuredRun {
    return this.#excludeStacks((stack) => origins[this.#getLeafKey(stack)] === "kernel");
  }

  #excludeStacks(isExcluded: (stack: number) => boolean): MeasuredRun {
    const { samples } = this.#profile;
    const period = samples.period.map((cost, row) => (isExcluded(samples.stack[row]!) ? 0 : cost));
    const profile = { ...this.#profile, samples: { ...samples, period } };
    return new MeasuredRun(profile, this.#event, this.#keys, this.#samplePeriod);
  }

  /** The run in which each sample that ends in one of `leafKeys` has that one frame as its stack. */
  removeCallers(leafKeys: readonly number[]): MeasuredRun {
    const { stacks, samples } = this.#profile;
    const { first, key, count } = this.#keys;
    // Each key gets a new site, location and stack.
    const append = (column: Int32Array, getValue: (index: number) => number) => {
      const longer = new Int32Array(column.length + leafKeys.length);
      longer.set(column);
      longer.set([...leafKeys.keys()].map(getValue), column.length);
      return longer;
    };
    const newStacks = new Map(leafKeys.map((leafKey, index) => [leafKey, stacks.length + index]));
    const stack = samples.stack.map((row) => newStacks.get(this.#getLeafKey(row)) ?? row);
    const profile = {
      ...this.#profile,
      samples: { ...samples, stack },
      stacks: {
        length: stacks.length + leafKeys.length,
        parent: append(stacks.parent, () => NONE),
        location: append(stacks.location, (index) => first.length - 1 + index),
      },
    };
    const keys = {
      count,
      first: append(first, (index) => key.length + index + 1),
      key: append(key, (index) => leafKeys[index]!),
    };
    return new MeasuredRun(profile, this.#event, keys, this.#samplePeriod);
  }

  /** Adds each function's self cost to `column`, in rows keyed by the function and a hash of its callers. */
  addByCallers(table: SumTable, column: number): void {
    const { stacks, samples } = this.#profile;
    const { first, key } = this.#keys;
    const hashes = new Int32Array(stacks.length);
    for (let stack = 0; stack < stacks.length; stack++) {
      const parent = stacks.parent[stack]!;
      const location = stacks.location[stack]!;
      const end = first[location + 1]!;
      let hash = parent === NONE ? 0 : hashes[parent]!;
      for (let site = first[location]!; site < end; site++) hash = (Math.imul(hash, 0x9e3779b1) + key[site]! + 1) | 0;
      hashes[stack] = hash;
    }
    this.#bySample.cost.forEach((cost, row) => {
      const stack = samples.stack[row]!;
      if (cost > 0) table.add(table.row(this.#getLeafKey(stack), hashes[stack]!, 0), column, cost);
    });
  }

  #getLeafKey(stack: number): number {
    const { first, key } = this.#keys;
    return key[first[this.#profile.stacks.location[stack]! + 1]! - 1]!;
  }
}

export function getSiteKeys(profile: Profile, keyByFunction: Int32Array, count: number): Keys {
  const { first, function: functionBySite } = inlineChains(profile);
  return { count, first, key: functionBySite.map((func) => keyByFunction[func]!) };
}

/** Converts a key's costs, moved closer together by `tolerance`, into counts of equal samples of the same precision. */
export function observeCost(
  runs: Pair<MeasuredRun>,
  kind: CostKind,
  key: number,
  scale: number,
  tolerance = 0,
): Observation {
  const [before, after] = [runs[0][kind], runs[1][kind]];
  const [old, now] = [before.cost[key]!, after.cost[key]!];
  const periodRatio = runs[1].period / runs[0].period;
  const oldPeriod = before.squares[key]! / old || after.squares[key]! / now / periodRatio || 1;
  const newPeriod = after.squares[key]! / now || oldPeriod * periodRatio;
  const growth = now - scale * old;
  return {
    old: (old - Math.min(Math.max(-growth, 0), tolerance) / scale) / oldPeriod,
    new: (now - Math.min(Math.max(growth, 0), tolerance)) / newPeriod,
    expectedRatio: (scale * oldPeriod) / newPeriod,
  };
}

/** The self costs that the noise is estimated from. The kernel's are excluded, as they come in bursts. */
export function observeUserCosts(runs: Pair<MeasuredRun>, origins: readonly CodeOrigin[], scale: number) {
  return origins.flatMap((origin, key) => (origin === "kernel" ? [] : [observeCost(runs, "self", key, scale)]));
}

/**
 * The cost of one sample in a profile that lacks sample counts, and otherwise undefined. Each stack has at least one
 * sample, and the light stacks of a real profile have exactly one. A low quantile ignores perf's short first periods.
 */
export function estimateSamplePeriod(profile: Profile, event: number): number | undefined {
  const { lacksSampleCounts, unit } = profile.events[event]!;
  if (!lacksSampleCounts) return undefined;
  // Waits are measured and not sampled, but the running time between them is as coarse as the CPU samples.
  const { frequency } = profile.diagnostics;
  if (isIntervalEvent(profile.events[event]!) && frequency > 0) return 1e9 / frequency;
  const costs = amountsOf(profile, "period", event).filter((cost) => cost > 0);
  const quantile = costs.sort()[Math.floor(costs.length * PERIOD_QUANTILE)] ?? 1;
  return unit === "count" && quantile < MIN_PLAUSIBLE_PERIOD ? Math.min(quantile, 1) : quantile;
}

export function sumValues(values: Float64Array): number {
  return values.reduce((total, value) => total + value, 0);
}
