// The decisions that `diff` makes on top of its estimates: how much evidence a verdict needs, and what the gate passes.
// The estimators (noise.ts, scale.ts) do not read them. `tools/calibrate` measures the effect of a change here.

export const VERDICT_POLICY = {
  /** The bound on the sum of all functions' false alarm probabilities. The bound is loose. */
  falseAlarmProbability: 0.1,
  /** The largest kernel burst that is tolerated, as a fraction of the cost outside the kernel. */
  maxKernelBurst: 0.2,
  /**
   * Samples are not independent: a stall or a rare code path gives one function several in a row. In one pair of runs,
   * a change is reduced by this many samples, and in unchanged or generated code by this fraction of the run if larger.
   */
  burstSampleCount: 6,
  conservativeBurstFraction: 0.015,
  /** The fraction of a change in a total that self costs must account for. */
  minSelfCostSupport: 0.5,
} as const;

export const GATE_POLICY = {
  /** Growth below this fraction of the run is no regression. */
  minRegressionFraction: 0.001,
  /** With fewer samples on a side, sampling error hides growth of the whole run by half. */
  minSampleCount: 100,
  /** The fraction of a run's samples that may be lost or throttled. */
  maxLostFraction: 0.05,
  /** The fraction of user-space cost that may be unnamed: in all code, and in code that may differ between the sides. */
  maxUnnamedFraction: 0.5,
  maxChangedUnnamedFraction: 0.2,
  /** The standard deviations by which the whole cost may grow without a function to account for it. */
  maxTotalDeviations: 2.5,
  /** Growth of one function that must be resolved before the gate passes: relative to its old cost, and to the run. */
  unresolvedGrowth: 0.75,
  unresolvedFraction: 0.1,
} as const;
