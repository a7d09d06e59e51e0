// The scale is the ratio of the work that the two runs did. The ratio of their totals is no estimate of it: one slower
// function would raise that, and make all others look faster. Most functions do not change, so the estimate is a
// weighted median of their ratios. A ratio's weight is its precision, which saturates once a function is well sampled,
// so that one heavy function cannot outweigh the rest.
import { listContexts } from "./contexts.ts";
import { type MeasuredRun, type Pair, sumValues } from "./measure.ts";
import { MIN_NOISE } from "./noise.ts";

export interface Scale {
  readonly value: number;
  /** Of its logarithm. */
  readonly variance: number;
}

interface Ratio {
  readonly logRatio: number;
  /** The weights in the median, and in the mean of the ratios near it. */
  readonly medianWeight: number;
  readonly weight: number;
  readonly variance: number;
}

/** With fewer samples in either run, a ratio is too coarse to count. */
const MIN_SAMPLE_COUNT = 5;
/** The relative error below which `medianWeight` hardly grows. */
const SATURATION_ERROR = 0.1;
/** Ratios within this many standard deviations of the median are averaged. */
const MAX_INLIER_DEVIATIONS = 2;
/** Relative to the maximum weight: the weight of the prior that both runs did the same work, which breaks ties. */
const SAME_WORK_WEIGHT = 0.5;

/** `sameWorkScale` is the scale if every run did the same work, which is the likeliest. */
export function estimateScale(runs: Pair<MeasuredRun>, sameWorkScale: number): Scale {
  const ratios = collectRatios(runs);
  if (ratios.length === 0) {
    const [before, after] = runs.map((run) => sumValues(run.self.cost)) as [number, number];
    return { value: after / before || 1, variance: 0 };
  }
  const maxWeight = ratios.reduce((max, ratio) => Math.max(max, ratio.medianWeight), 0);
  const median = findWeightedMedian(ratios, Math.log(sameWorkScale), SAME_WORK_WEIGHT * maxWeight);
  const inliers = ratios.filter(
    ({ logRatio, variance }) =>
      (logRatio - median.logRatio) ** 2 <= MAX_INLIER_DEVIATIONS ** 2 * (variance + median.variance),
  );
  const { mean, weight } = getWeightedMean(removeOutlier(inliers, median));
  return { value: Math.exp(mean), variance: 1 / weight };
}

function getWeightedMean(ratios: readonly Ratio[]): { mean: number; weight: number } {
  const weight = ratios.reduce((total, ratio) => total + ratio.weight, 0);
  return { mean: ratios.reduce((total, ratio) => total + ratio.weight * ratio.logRatio, 0) / weight, weight };
}

/** A coarse median agrees with ratios that disagree with one another, and a heavy one would then bias the mean. */
function removeOutlier(ratios: readonly Ratio[], median: Ratio): readonly Ratio[] {
  const all = getWeightedMean(ratios);
  let [outlier, max]: [Ratio | undefined, number] = [undefined, MAX_INLIER_DEVIATIONS ** 2];
  for (const ratio of ratios) {
    if (ratio === median) continue;
    const othersWeight = all.weight - ratio.weight;
    const othersMean = (all.mean * all.weight - ratio.logRatio * ratio.weight) / othersWeight;
    const squaredScore = (ratio.logRatio - othersMean) ** 2 / (ratio.variance + 1 / othersWeight);
    if (squaredScore > max) [outlier, max] = [ratio, squaredScore];
  }
  return ratios.filter((ratio) => ratio !== outlier);
}

/** A function's weight is divided among its contexts. */
function collectRatios(runs: Pair<MeasuredRun>): Ratio[] {
  const [before, after] = runs;
  const getVariance = (old: number, now: number) => before.period / old + after.period / now + MIN_NOISE ** 2;
  const contexts = listContexts(runs, "both").filter(
    (context) => Math.min(context.old / before.period, context.new / after.period) >= MIN_SAMPLE_COUNT,
  );
  return contexts.map(({ key, old, new: now, fraction }) => {
    const functionVariance = getVariance(before.self.cost[key]!, after.self.cost[key]!);
    return {
      logRatio: Math.log(now / old),
      medianWeight: fraction / (functionVariance + SATURATION_ERROR ** 2),
      weight: fraction / functionVariance,
      variance: getVariance(old, now),
    };
  });
}

/** `prior` adds weight to its side, but is never the result. */
function findWeightedMedian(ratios: Ratio[], prior: number, priorWeight: number): Ratio {
  const sorted = ratios.toSorted((a, b) => a.logRatio - b.logRatio);
  let remaining = sorted.reduce((total, ratio) => total + ratio.medianWeight, priorWeight) / 2;
  for (const [index, ratio] of sorted.entries()) {
    const next = sorted[index + 1];
    remaining -= ratio.medianWeight;
    if (!next) break;
    const isNearerToPrior = Math.abs(ratio.logRatio - prior) <= Math.abs(next.logRatio - prior);
    if (remaining - (isNearerToPrior ? priorWeight : 0) <= 0) return ratio;
  }
  return sorted.at(-1)!;
}
