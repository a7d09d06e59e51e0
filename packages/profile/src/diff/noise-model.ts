import { findBaseline } from "./baseline.ts";
import { type MeasuredRun, observeUserCosts, type Pair, sumValues } from "./measure.ts";
import { estimateChangeVariance, estimateDispersion, estimateNoise, type Noise } from "./noise.ts";
import type { CodeOrigin } from "./pair-functions.ts";
import { estimateScale, type Scale } from "./scale.ts";
import type { DiffOptions, ScaleBasis } from "./types.ts";

/** The old or the new program: all its runs merged, and each by itself if there are several. */
export interface MeasuredSide {
  readonly all: MeasuredRun;
  readonly runs: readonly MeasuredRun[];
}

export interface Comparison {
  readonly sides: Pair<MeasuredSide>;
  /** For each key. */
  readonly origins: readonly CodeOrigin[];
}

/** The estimates from the whole runs that each function is tested against. */
export interface NoiseModel {
  readonly scale: Scale;
  readonly scaleBasis: ScaleBasis;
  readonly noise: Noise;
  /** See `estimateDispersion`. It applies to rebuilt code only: other code needs more evidence. */
  readonly dispersion: number;
  /** The largest change in one kernel function's cost, and the new cost outside the kernel. Absent if `noise` is given. */
  readonly kernel?: { readonly maxChange: number; readonly userCost: number };
  /** For each of a side's runs, its length as a fraction of the side's. */
  readonly runFractions: Pair<readonly number[]>;
}

export function estimateNoiseModel(
  { sides, origins }: Comparison,
  options: DiffOptions,
  isLengthDifferent: boolean,
): NoiseModel {
  const [before, after] = sides;
  const runs = [before.all, after.all] as const;
  const sameWorkScale = (after.runs.length || 1) / (before.runs.length || 1);
  const baseline = findBaseline(runs, origins, { sameWorkScale, isLengthDifferent });
  const givenScale = typeof options.scale === "number" ? options.scale * sameWorkScale : undefined;
  const scale = givenScale ? { value: givenScale, variance: 0 } : baseline.scale;
  const scaleBasis = givenScale ? "given" : isLengthDifferent && baseline.isConfirmed ? "length" : "unverified";
  const getFractions = ({ all, runs }: MeasuredSide) =>
    runs.map((run) => estimateScale([all, run], 1 / runs.length).value);
  const common = { scale, scaleBasis, runFractions: [getFractions(before), getFractions(after)] } as const;
  if (options.noise !== undefined) {
    return { ...common, noise: { typical: options.noise, conservative: options.noise }, dispersion: 1 };
  }

  // A given scale is used only if the runs agree better with it. Otherwise a change in every function would count as noise.
  const typical = Math.min(baseline.noise, estimateNoise(observeUserCosts(runs, origins, scale.value)).typical);
  const observations = observeUserCosts(runs, origins, baseline.scale.value);
  // Repeated runs measure each function's variation, so they need no conservative estimate.
  const isRepeated = hasRepeatedRuns(sides);
  const conservative = isRepeated ? typical : Math.max(typical, estimateNoise(observations).conservative);
  const dispersion = isRepeated ? 1 : estimateDispersion(observations);
  return { ...common, noise: { typical, conservative }, dispersion, kernel: measureKernel(runs, origins, scale.value) };
}

function measureKernel([before, after]: Pair<MeasuredRun>, origins: readonly CodeOrigin[], scale: number) {
  let [maxChange, userCost] = [0, 0];
  after.self.cost.forEach((cost, key) => {
    if (origins[key] === "kernel") maxChange = Math.max(maxChange, Math.abs(cost - scale * before.self.cost[key]!));
    else userCost += cost;
  });
  return { maxChange, userCost };
}

export function selectNoise(origin: CodeOrigin | undefined, noise: Noise): number {
  return origin === "sameBuild" || origin === "generated" ? noise.conservative : noise.typical;
}

export function hasRepeatedRuns(sides: Pair<MeasuredSide>): boolean {
  return sides.some(({ runs }) => runs.length > 0);
}

/** See `ProfileDiff.totalNoise`. Repeated runs can only lower `prior`: unstable runs must not pass more growth. */
export function estimateTotalNoise({ sides }: Comparison, model: NoiseModel, prior: number): number {
  if (model.scaleBasis === "length" || !hasRepeatedRuns(sides)) return prior;
  const totals = sides.map(({ all, runs }) => (runs.length > 0 ? runs : [all]).map((run) => sumValues(run.self.cost)));
  const exact = { old: Infinity, new: Infinity, expectedRatio: 1 };
  return Math.min(Math.sqrt(estimateChangeVariance(exact, totals, prior)), prior);
}
