// The scale and the noise are estimated from the functions that did not change, which are assumed to be the majority.
// Two cases violate that. A function that dominates the run sets the scale, so its own change looks like a longer run.
// And a change in a caller moves all its callees, which bias the scale and inflate the noise. In both cases the baseline
// is the run without that function.
import { removeIncomparableCallers } from "./contexts.ts";
import { type MeasuredRun, observeCost, observeUserCosts, type Pair, sumValues } from "./measure.ts";
import {
  estimateNoise,
  getDeviance,
  getPrecision,
  getSquaredScore,
  MAX_NOISE,
  MIN_NOISE,
  type Observation,
} from "./noise.ts";
import type { CodeOrigin } from "./pair-functions.ts";
import { estimateScale, type Scale } from "./scale.ts";

export interface Baseline {
  readonly scale: Scale;
  readonly noise: number;
  /** False if one function determines the scale, and the others have too few samples to confirm it. */
  readonly isConfirmed: boolean;
}

/** What is known about the work of the runs, apart from their samples. */
export interface WorkPrior {
  /** The scale if every run did the same work. */
  readonly sameWorkScale: number;
  readonly isLengthDifferent: boolean;
}

const MAX_EXCLUDED_CALLERS = 3;
/** The factor by which excluding a caller must reduce the noise. Excluding the worst one always helps a little. */
const MIN_NOISE_REDUCTION = 2;
/** Fewer functions may agree by chance. */
const MIN_FUNCTION_COUNT = 8;
/** A cost that changed by less than this fraction is consistent with the same work. */
const MAX_STABLE_CHANGE = 0.05;
/** The standard deviation of the prior on the log scale of runs that did the same work. */
const SAME_WORK_DEVIATION = 0.1;
/** Log-likelihood ratios, as differences of squared z-scores. */
const WEAK_EVIDENCE = 4;
const STRONG_EVIDENCE = 9;

export function findBaseline(given: Pair<MeasuredRun>, origins: readonly CodeOrigin[], prior: WorkPrior): Baseline {
  const runs = removeIncomparableCallers(given);
  const baseline = excludeChangedCallers(runs, origins, prior.sameWorkScale);
  return excludeDominantFunction(runs, origins, prior, baseline);
}

function excludeChangedCallers(runs: Pair<MeasuredRun>, origins: readonly CodeOrigin[], sameWorkScale: number) {
  const wholeScale = estimateScale(runs, sameWorkScale);
  let best = { scale: wholeScale, noise: estimateNoise(observeUserCosts(runs, origins, wholeScale.value)).typical };
  let rest = runs;
  for (let count = 0; count < MAX_EXCLUDED_CALLERS && best.noise >= MIN_NOISE_REDUCTION * MIN_NOISE; count++) {
    const caller = findChangedCaller(rest, origins, sameWorkScale);
    if (caller === undefined) break;
    rest = [rest[0].excludeFunction(caller), rest[1].excludeFunction(caller)];
    const scale = estimateScale(rest, sameWorkScale);
    const { typical, functionCount } = estimateNoise(observeUserCosts(rest, origins, scale.value));
    if (functionCount < MIN_FUNCTION_COUNT) break;
    // An estimate at its upper bound hides the size of the reduction.
    const isBetter = best.noise === MAX_NOISE ? typical < MAX_NOISE : MIN_NOISE_REDUCTION * typical <= best.noise;
    if (isBetter) best = { scale, noise: typical };
  }
  return { ...best, isConfirmed: true };
}

/** Of the rebuilt functions whose cost is mostly their callees', the one whose fraction changed most significantly. */
function findChangedCaller(runs: Pair<MeasuredRun>, origins: readonly CodeOrigin[], sameWorkScale: number) {
  const [before, after] = runs;
  const [allOld, allNew] = [sumValues(before.self.cost), sumValues(after.self.cost)];
  const isStable = (old: number, now: number) => Math.abs(now - sameWorkScale * old) < MAX_STABLE_CHANGE * now;
  let [found, maxDeviance]: [number | undefined, number] = [undefined, 0];
  for (const [key, origin] of origins.entries()) {
    const [old, now] = [before.total.cost[key]!, after.total.cost[key]!];
    const [restOld, restNow] = [allOld - old, allNew - now];
    if (origin !== "rebuilt" || 2 * (before.self.cost[key]! + after.self.cost[key]!) >= old + now) continue;
    // Either the caller changed or the rest did: the one that is not consistent with the same work, or else the lighter.
    const isRestStable = isStable(restOld, restNow);
    const isCandidate = isStable(old, now) === isRestStable ? old <= restOld || now <= restNow : isRestStable;
    if (!isCandidate) continue;
    // The rest deviates from the whole too, in the other direction.
    const restFraction = (restOld + restNow) / (allOld + allNew);
    const deviance = getDeviance(observeCost(runs, "total", key, allNew / allOld)) / restFraction;
    if (deviance > maxDeviance) [found, maxDeviance] = [key, deviance];
  }
  return found;
}

/**
 * A scale that is far from that of the same work has two explanations: the run's length changed, or the function that
 * is most of the run did. The remaining samples decide, pooled, as they may be too few for any one function to count.
 */
function excludeDominantFunction(
  runs: Pair<MeasuredRun>,
  origins: readonly CodeOrigin[],
  { sameWorkScale, isLengthDifferent }: WorkPrior,
  baseline: Baseline,
): Baseline {
  const [before, after] = runs;
  const [allOld, allNew] = [sumValues(before.self.cost), sumValues(after.self.cost)];
  const isSpeedChange = Math.abs(Math.log(baseline.scale.value / sameWorkScale)) < SAME_WORK_DEVIATION;
  if (isSpeedChange) return baseline;

  // The kernel's samples of starting and ending a process are as many in a longer run, so they prove no equal work.
  const [restOld, restNew] = runs.map((run) => {
    const { self, total } = isLengthDifferent ? run.excludeKernel(origins) : run;
    const all = sumValues(self.cost);
    return total.cost.map((cost) => Math.max(all - cost, 0) / run.period);
  });
  let best: { key: number; rest: Observation; margin: number } | undefined;
  let isConfirmed = true;
  for (const [key, origin] of origins.entries()) {
    const isDominant = (kind: "self" | "total") =>
      2 * before[kind].cost[key]! > allOld || 2 * after[kind].cost[key]! > allNew;
    if (origin === "kernel" || !isDominant("total")) continue;
    const kind = isDominant("self") ? "self" : "total";
    const observeRest = (scale: number): Observation => ({
      old: restOld![key]!,
      new: restNew![key]!,
      expectedRatio: (scale * before.period) / after.period,
    });
    const rest = observeRest(sameWorkScale);
    const variance = SAME_WORK_DEVIATION ** 2;
    const evidence = getSquaredScore(observeRest(baseline.scale.value), variance) - getSquaredScore(rest, variance);
    if (kind === "self" && evidence > -WEAK_EVIDENCE) isConfirmed = false;
    // One function's own code is the likelier explanation, unless the runs are known to differ in length.
    const margin = evidence - (isLengthDifferent ? STRONG_EVIDENCE : kind === "self" ? -WEAK_EVIDENCE : WEAK_EVIDENCE);
    if (margin > (best?.margin ?? 0)) best = { key, rest, margin };
  }
  if (!best) return { ...baseline, isConfirmed };

  // The precision-weighted mean of the rest's log ratio and the prior's, which is 0.
  const { old, new: now, expectedRatio } = best.rest;
  const restPrecision = old > 0 && now > 0 ? 1 / (1 / getPrecision(best.rest) + MIN_NOISE ** 2) : 0;
  const precision = restPrecision + 1 / SAME_WORK_DEVIATION ** 2;
  const logRatio = restPrecision && (Math.log(now / old / expectedRatio) * restPrecision) / precision;
  const scale = { value: sameWorkScale * Math.exp(logRatio), variance: 1 / precision };
  const rest = [before.excludeFunction(best.key), after.excludeFunction(best.key)] as const;
  return { scale, noise: estimateNoise(observeUserCosts(rest, origins, scale.value)).typical, isConfirmed: true };
}
