// Finds the intervals in which a function takes far more of the cost than it usually does. It compares fractions of
// the cost rather than rates, so that competing for a CPU makes no spike.
import { NONE } from "@perfloom/records";
import type { CostSeries } from "./cost-series.ts";

export const BUCKETS_PER_WINDOW = 10;
/** With fewer samples than this above the baseline, there is no spike. */
export const MIN_SAMPLE_COUNT = 12;

/** A function's baseline is this quantile of its fraction in the windows. */
const SPIKE_QUANTILE = 0.7;
/** Longer deviations are found in windows of a tenth of the run, against the median. */
const PHASE_WINDOW_COUNT = 10;
const MAX_PHASE_COUNT = 2;
/** A function must gain this fraction of a window's cost, with this odds ratio; or else, among many threads, */
const MIN_EXCESS_FRACTION = 0.3;
const MIN_ODDS_RATIO = 5;
/** this fraction of one thread's cost, and grow by this factor. */
const MIN_EXCESS_THREAD_FRACTION = 0.4;
const MIN_GROWTH = 3;
/** The whole cost is a spike at this multiple of its baseline. */
const MIN_BURST_GROWTH = 8;
/** Sampling error has a probability below e^-15 in each window. */
const MIN_LOG_LIKELIHOOD_RATIO = 15;
/** What recurs this often, with this fraction of the run's cost, is the normal workload, but for outliers. */
const MIN_RECURRENCE_COUNT = 8;
const MIN_RECURRENCE_FRACTION = 0.05;
const MIN_OUTLIER_RATIO = 3;
/** So is a cycle: functions that recur this often, and together fill this fraction of the run. */
const MIN_CYCLE_COUNT = 3;
const MIN_CYCLE_COVERAGE = 0.5;
/** A function with this fraction of the cost outside its spikes fluctuates, so its excess must be this much larger. */
const MIN_COMMON_FRACTION = 0.05;
const COMMON_EXCESS_FACTOR = 3.5;
/** Start-up and exit differ from the rest in every program. Each takes at most this long, and this fraction of the run. */
const MAX_STARTUP_NANOSECONDS = 1e9;
const MAX_STARTUP_FRACTION = 0.1;
/** A spike is listed apart from an overlapping one that is this many times as long. */
const MIN_NESTING_RATIO = 5;

export interface Spike {
  /** The buckets from `first` up to `end`. */
  readonly first: number;
  readonly end: number;
  /** The function that shows it, or `NONE` for a burst of the whole cost. */
  readonly function: number;
  /** Its cost above the baseline. */
  readonly excess: number;
}

export interface SpikeThresholds {
  /** The cost of one sample. */
  readonly sampleCost: number;
  readonly minExcess: number;
}

/** Sums of a series over overlapping windows. */
class Windows {
  readonly length: number;
  readonly stride: number;
  readonly count: number;

  constructor(bucketCount: number, length: number) {
    this.length = length;
    this.stride = Math.ceil(length / 2);
    this.count = Math.max(Math.ceil((bucketCount - length) / this.stride), 0) + 1;
  }

  sum(series: Float32Array | Float64Array): Float64Array {
    const sums = new Float64Array(this.count);
    for (let window = 0; window < sums.length; window++) {
      sums[window] = sumRange(series, window * this.stride, window * this.stride + this.length);
    }
    return sums;
  }

  /** The buckets of each maximal run of windows that pass `predicate`, and those windows. */
  *findRuns(predicate: (window: number) => boolean): Generator<{ first: number; end: number; windows: number[] }> {
    let windows: number[] = [];
    for (let window = 0; window <= this.count + 1; window++) {
      if (window < this.count && predicate(window)) windows.push(window);
      // Windows overlap by half, so one that fails leaves no gap.
      else if (windows.length > 0 && window > windows.at(-1)! + 1) {
        yield { first: windows[0]! * this.stride, end: windows.at(-1)! * this.stride + this.length, windows };
        windows = [];
      }
    }
  }
}

/** The largest excess first. */
export function findSpikes(series: CostSeries, { sampleCost, minExcess }: SpikeThresholds): Spike[] {
  const { count } = series.buckets;
  const totalCost = sumRange(series.total, 0, count);
  const phaseLength = Math.ceil(count / PHASE_WINDOW_COUNT);
  const short = new SpikeFinder(series, BUCKETS_PER_WINDOW, SPIKE_QUANTILE, sampleCost);
  const long = new SpikeFinder(series, Math.max(phaseLength, BUCKETS_PER_WINDOW), 0.5, sampleCost);

  const spikes = removeRecurring(short.findBursts(), totalCost);
  const cyclic = new Set<Spike>();
  for (const [func, costs] of series.functions) {
    const episodes = short.findEpisodes(func, costs);
    const kept = removeRecurring(episodes, totalCost);
    if (episodes.length >= MIN_CYCLE_COUNT) for (const spike of episodes) cyclic.add(spike);
    const isCommon = sumRange(costs, 0, count) - sumExcess(episodes) >= MIN_COMMON_FRACTION * totalCost;
    spikes.push(...kept.filter(({ excess }) => !isCommon || excess >= COMMON_EXCESS_FACTOR * minExcess));
    const phases = kept.length === episodes.length ? long.findEpisodes(func, costs) : [];
    if (phases.length <= MAX_PHASE_COUNT) spikes.push(...phases.filter(({ first, end }) => end - first >= phaseLength));
  }
  const isCycle = measureCoverage(cyclic, count) >= MIN_CYCLE_COVERAGE;
  const outliers = new Set(isCycle ? selectOutliers([...cyclic]) : cyclic);
  const unusual = spikes.filter((spike) => !cyclic.has(spike) || outliers.has(spike));
  const distinct: Spike[] = [];
  for (const spike of removeStartupAndExit(unusual, series).sort((a, b) => b.excess - a.excess)) {
    if (spike.excess >= minExcess && !distinct.some((other) => isSameSpike(other, spike))) distinct.push(spike);
  }
  return distinct;
}

class SpikeFinder {
  readonly #series: CostSeries;
  readonly #windows: Windows;
  readonly #quantile: number;
  readonly #sampleCost: number;
  readonly #totals: Float64Array;
  readonly #maxThreads: Float64Array;
  readonly #totalCost: number;

  constructor(series: CostSeries, windowLength: number, quantile: number, sampleCost: number) {
    this.#series = series;
    this.#windows = new Windows(series.buckets.count, windowLength);
    this.#quantile = quantile;
    this.#sampleCost = sampleCost;
    this.#totals = this.#windows.sum(series.total);
    this.#maxThreads = this.#windows.sum(series.maxThread);
    this.#totalCost = sumRange(series.total, 0, series.buckets.count);
  }

  findEpisodes(func: number, costs: Float32Array): Spike[] {
    const [totals, sampleCost, bucketTotals] = [this.#totals, this.#sampleCost, this.#series.total];
    const sums = this.#windows.sum(costs);
    const fractions = sums.map((sum, window) => Math.min(sum / totals[window]! || 0, 1));
    const baseline = getQuantile(fractions, this.#quantile);
    const functionCost = sumRange(costs, 0, costs.length);
    const isSpike = (window: number) => {
      const [fraction, total] = [fractions[window]!, totals[window]!];
      const excess = (fraction - baseline) * total;
      if (excess < (MIN_SAMPLE_COUNT / 2) * sampleCost) return false;
      const dominates =
        excess >= MIN_EXCESS_FRACTION * total &&
        fraction * (1 - baseline) >= MIN_ODDS_RATIO * baseline * (1 - fraction);
      const occupiesThread =
        excess >= MIN_EXCESS_THREAD_FRACTION * this.#maxThreads[window]! && fraction >= MIN_GROWTH * baseline;
      const elsewhere = (functionCost - sums[window]! + sampleCost) / (this.#totalCost - total + 2 * sampleCost);
      const evidence = (total / sampleCost) * getDivergence(fraction, Math.max(baseline, elsewhere));
      return (dominates || occupiesThread) && evidence >= MIN_LOG_LIKELIHOOD_RATIO;
    };
    return Array.from(this.#windows.findRuns(isSpike), (run) => {
      const threshold =
        (baseline +
          getQuantile(
            Float64Array.from(run.windows, (window) => fractions[window]!),
            0.5,
          )) /
        2;
      const { first, end } = findMaxSubarray(run, (bucket) => costs[bucket]! - threshold * bucketTotals[bucket]!);
      const excess = sumRange(costs, first, end) - baseline * sumRange(bucketTotals, first, end);
      return { first, end, function: func, excess };
    });
  }

  /** Intervals with far more cost than usual, whatever their stacks. */
  findBursts(): Spike[] {
    const [totals, sampleCost, bucketTotals] = [this.#totals, this.#sampleCost, this.#series.total];
    const baseline = getQuantile(totals, this.#quantile);
    const minTotal = MIN_BURST_GROWTH * baseline + MIN_SAMPLE_COUNT * sampleCost;
    const { length } = this.#windows;
    return Array.from(
      this.#windows.findRuns((window) => totals[window]! >= minTotal),
      (run) => {
        const { first, end } = findMaxSubarray(run, (bucket) => bucketTotals[bucket]! - minTotal / length / 2);
        const excess = sumRange(bucketTotals, first, end) - (baseline * (end - first)) / length;
        return { first, end, function: NONE, excess };
      },
    );
  }
}

/** `episodes` are those of one function. */
function removeRecurring(episodes: Spike[], totalCost: number): Spike[] {
  const isRecurring =
    episodes.length >= MIN_RECURRENCE_COUNT && sumExcess(episodes) >= MIN_RECURRENCE_FRACTION * totalCost;
  return isRecurring ? selectOutliers(episodes) : episodes;
}

function selectOutliers(spikes: readonly Spike[]): Spike[] {
  const typicalExcess = getQuantile(
    Float64Array.from(spikes, ({ excess }) => excess),
    SPIKE_QUANTILE,
  );
  return spikes.filter(({ excess }) => excess >= MIN_OUTLIER_RATIO * typicalExcess);
}

/** The fraction of the buckets that lie in any of `spikes`. */
function measureCoverage(spikes: Iterable<Spike>, bucketCount: number): number {
  const isCovered = new Uint8Array(bucketCount);
  for (const { first, end } of spikes) isCovered.fill(1, first, end);
  return sumRange(isCovered, 0, bucketCount) / bucketCount;
}

function sumExcess(spikes: readonly Spike[]): number {
  return spikes.reduce((sum, { excess }) => sum + excess, 0);
}

/** Each is a chain of spikes, at most a window apart, that reaches an end of the run. */
function removeStartupAndExit(spikes: Spike[], { buckets: { count, duration } }: CostSeries): Spike[] {
  const maxLength = Math.min(MAX_STARTUP_FRACTION * count, MAX_STARTUP_NANOSECONDS / duration);
  const findChainEnd = (ranges: [number, number][]) =>
    ranges
      .sort(([a], [b]) => a - b)
      .reduce(
        (reach, [first, end]) =>
          first <= reach + BUCKETS_PER_WINDOW && end <= maxLength ? Math.max(reach, end) : reach,
        0,
      );
  const startupEnd = findChainEnd(spikes.map(({ first, end }) => [first, end]));
  const exitStart = count - findChainEnd(spikes.map(({ first, end }) => [count - end, count - first]));
  return spikes.filter(({ first, end }) => end > startupEnd && first < exitStart);
}

function isSameSpike(larger: Spike, smaller: Spike): boolean {
  if (smaller.first >= larger.end || larger.first >= smaller.end) return false;
  const length = smaller.end - smaller.first;
  const isNested = larger.end - larger.first >= MIN_NESTING_RATIO * Math.max(length, 2 * BUCKETS_PER_WINDOW);
  return larger.function === smaller.function || !isNested;
}

export function sumRange(values: ArrayLike<number>, first: number, end: number): number {
  let sum = 0;
  for (let index = first; index < end && index < values.length; index++) sum += values[index]!;
  return sum;
}

export function getQuantile(values: Float64Array, quantile: number): number {
  return values.toSorted()[Math.floor(quantile * (values.length - 1))] ?? 0;
}

/** The Kullback-Leibler divergence of one sample with probability `observed` from `expected`; 0 unless it is larger. */
function getDivergence(observed: number, expected: number): number {
  if (observed <= expected) return 0;
  const complement = observed < 1 ? (1 - observed) * Math.log((1 - observed) / (1 - expected)) : 0;
  return observed * Math.log(observed / expected) + complement;
}

/** Kadane's algorithm. A bucket past the end of the series has the score NaN, and ends the search. */
function findMaxSubarray(range: { first: number; end: number }, getScore: (bucket: number) => number) {
  let best = { first: range.first, end: range.first + 1, score: 0 };
  let [first, score] = [range.first, 0];
  for (let bucket = range.first; bucket < range.end; bucket++) {
    if (score <= 0) [first, score] = [bucket, 0];
    score += getScore(bucket);
    if (score > best.score) best = { first, end: bucket + 1, score };
  }
  return best;
}
