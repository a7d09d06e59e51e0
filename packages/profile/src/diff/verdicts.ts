import { type CostKind, observeCost, sumValues } from "./measure.ts";
import { estimateChangeVariance, getSquaredScore } from "./noise.ts";
import { type Comparison, hasRepeatedRuns, type NoiseModel, selectNoise } from "./noise-model.ts";
import { VERDICT_POLICY } from "./policy.ts";
import type { CostChange, Verdict } from "./types.ts";

/** Each key's change in self and in total cost. */
export function classifyChanges(
  comparison: Comparison,
  model: NoiseModel,
  isSameRun = false,
): Record<CostKind, CostChange[]> {
  const self = classifyCosts(comparison, "self", model);
  const totals = classifyCosts(comparison, "total", model);
  if (isSameRun) return { self, total: totals };

  // A total also changes when the same work moves to other callers, as when a wrapper is added.
  // If the change is real, some self cost changed by as much.
  const getNetChange = (excluded: Verdict) =>
    self.reduce((net, cost) => net + (cost.verdict === excluded ? 0 : cost.change), 0);
  const [growth, reduction] = [getNetChange("faster"), -getNetChange("slower")];
  const scaleError = Math.sqrt(model.scale.variance) * sumValues(comparison.sides[1].all.self.cost);
  const total = totals.map((cost, key): CostChange => {
    if (cost.verdict === "noise" || cost.verdict === self[key]!.verdict) return cost;
    // A script's function is on the stack under its own name only once it is compiled, and when that happens varies.
    if (comparison.origins[key] === "generated" && !hasRepeatedRuns(comparison.sides)) {
      return { ...cost, verdict: "noise" };
    }
    const margin = cost.old > 0 && cost.new > 0 ? scaleError : -2 * scaleError;
    const support = (cost.change > 0 ? growth : reduction) + margin;
    return support >= VERDICT_POLICY.minSelfCostSupport * Math.abs(cost.change) ? cost : { ...cost, verdict: "noise" };
  });
  return { self, total };
}

/**
 * How much of a change may be a burst in the kernel: in a kernel function, and in the total of another. Interrupts and
 * a virtual machine's first use of pages can put a tenth of a run into one kernel function. More system calls cost more
 * in many functions, so they still show in the totals of their callers.
 */
function getKernelTolerances({ kernel }: NoiseModel) {
  const inKernel = VERDICT_POLICY.maxKernelBurst * (kernel?.userCost ?? 0);
  return { inKernel, inCaller: Math.min(kernel?.maxChange ?? 0, inKernel) };
}

function classifyCosts({ sides, origins }: Comparison, kind: CostKind, model: NoiseModel): CostChange[] {
  const { scale, noise, runFractions } = model;
  const { inKernel, inCaller } = getKernelTolerances(model);
  const runs = [sides[0].all, sides[1].all] as const;
  const costs = [runs[0][kind].cost.map((cost) => cost * scale.value), runs[1][kind].cost] as const;
  const allCosts = sumValues(costs[0]) + sumValues(costs[1]);
  const { burstSampleCount, conservativeBurstFraction } = VERDICT_POLICY;
  const hasBursts = model.kernel !== undefined && !hasRepeatedRuns(sides);
  const burst = hasBursts ? burstSampleCount * runs[1].period : 0;
  const conservativeBurst = hasBursts ? Math.max(burst, conservativeBurstFraction * sumValues(runs[1].self.cost)) : 0;

  /** A key's cost in each run of a side, scaled to the length of the whole new side. */
  const getCostsByRun = (side: 0 | 1, key: number) => {
    const factor = side === 0 ? scale.value : 1;
    const each = sides[side].runs.map((run, index) => (run[kind].cost[key]! * factor) / runFractions[side][index]!);
    return each.length > 0 ? each : [costs[side][key]!];
  };

  return Array.from(costs[0], (old, key) => {
    const [now, origin] = [costs[1][key]!, origins[key]];
    const kernelBurst = origin === "kernel" ? inKernel : kind === "total" ? inCaller : 0;
    const tolerance = Math.max(kernelBurst, origin === "rebuilt" ? burst : conservativeBurst);
    const observation = observeCost(runs, kind, key, scale.value, tolerance);
    const costsByRun = [getCostsByRun(0, key), getCostsByRun(1, key)];
    const variance = estimateChangeVariance(observation, costsByRun, selectNoise(origin, noise)) + scale.variance;
    const squaredScore = getSquaredScore(observation, variance, origin === "rebuilt" ? model.dispersion : 1);
    // A weighted Bonferroni correction, by Chernoff's bound: each function gets its cost's fraction of the probability.
    const isSignificant = squaredScore > -2 * Math.log((VERDICT_POLICY.falseAlarmProbability * (old + now)) / allCosts);
    return {
      old,
      new: now,
      change: now - old,
      relative: old === 0 && now > 0 ? null : (now - old) / (old || 1),
      verdict: !isSignificant ? "noise" : now > old ? "slower" : "faster",
    };
  });
}
