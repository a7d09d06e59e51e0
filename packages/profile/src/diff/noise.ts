// Two runs of one program differ in two ways. Sampling error shrinks as the sample count grows. The cost itself also
// varies from run to run, with caches, other tenants and the decisions of a JIT or a garbage collector, by a fraction
// that no sample count reduces. This file estimates both.

/** One cost in both runs, as sample counts. */
export interface Observation {
  readonly old: number;
  readonly new: number;
  /** `new / old`, if nothing changed. */
  readonly expectedRatio: number;
}

/** Standard deviations from run to run, relative to a function's cost. */
export interface Noise {
  readonly typical: number;
  /** For code in which a change needs more evidence: an unchanged binary, or code from a JIT. */
  readonly conservative: number;
}

interface EstimatedNoise extends Noise {
  /** The number of functions that the estimate is based on. */
  readonly functionCount: number;
}

interface Residual {
  readonly deviance: number;
  readonly precision: number;
}

/** The bounds of the estimate. Differences beyond `MAX_NOISE` are treated as real changes. */
export const MIN_NOISE = 0.02;
export const MAX_NOISE = 0.25;
/** The standard deviation of the log ratio of two runs' whole costs, for the same work on a shared machine. */
export const MACHINE_SPEED_NOISE: Noise = { typical: 0.07, conservative: 0.15 };
const NOISE_STEP = 1.05;
/** About 20 samples in each run. */
const MIN_PRECISION = 10;
/** A residual is clipped at 1.25 standard deviations. The square of a normal variable clipped there has this mean. */
const CLIPPED_SQUARE = 1.25 ** 2;
const MEAN_CLIPPED_SQUARE = 0.662;
/** On a loaded machine a few functions deviate much further than a normal distribution predicts. */
const HEAVY_TAIL_FACTOR = 1.5;
const MIN_HEAVY_FRACTION = 0.01;
/** Sampling alone seldom gives more than this. The maximum of n such values is greater by 2 ln n. */
const TYPICAL_DEVIANCE = 1.5;
/** How much more the most sensitive function may vary than the next. */
const MAX_TO_SECOND_RATIO = 1.5;
/** The significance level of the test for underdispersion. */
const DISPERSION_SIGNIFICANCE = 0.05;
const MIN_DISPERSION = 0.25;
/** A variance with n degrees of freedom is multiplied by 1 + this / n, which approximates Student's t. */
const SMALL_SAMPLE_CORRECTION = 10;

/** The likelihood-ratio statistic of two counts. It is the square of a z-score, and holds for small counts too. */
export function getDeviance({ old, new: now, expectedRatio }: Observation): number {
  const expectedOld = (old + now) / (1 + expectedRatio);
  const getTerm = (count: number, expected: number) => (count <= 0 ? 0 : count * Math.log(count / expected));
  return Math.max(2 * (getTerm(old, expectedOld) + getTerm(now, expectedOld * expectedRatio)), 0);
}

/** The inverse of the variance that sampling gives to the logarithm of the ratio. */
export function getPrecision({ old, new: now, expectedRatio }: Observation): number {
  return ((old + now) * expectedRatio) / (1 + expectedRatio) ** 2;
}

/** The squared z-score of a change. `variance` is the relative variance from all sources but sampling. */
export function getSquaredScore(observation: Observation, variance: number, dispersion = 1): number {
  const precision = getPrecision(observation);
  return getDeviance(observation) / ((precision >= MIN_PRECISION ? dispersion : 1) + variance * precision);
}

/**
 * The variance of sampling, relative to that of samples at random times. A timer is periodic, so it measures functions
 * that run for several consecutive ticks with less error, which shows as underdispersion.
 */
export function estimateDispersion(observations: readonly Observation[]): number {
  const usable = observations.filter((observation) => getPrecision(observation) >= MIN_PRECISION);
  usable.sort((a, b) => getDeviance(a) - getDeviance(b)).pop();
  const freedom = usable.length - 1;
  if (freedom < 1) return 1;
  const sumBy = (getValue: (each: Observation) => number) => usable.reduce((sum, each) => sum + getValue(each), 0);
  const fittedScale = sumBy((each) => each.new) / sumBy(({ old, expectedRatio }) => old * expectedRatio);
  const deviance = sumBy((each) => getDeviance({ ...each, expectedRatio: each.expectedRatio * fittedScale }));
  // Chernoff's bound: random samples seldom give less than this.
  const lowerBound = (freedom * DISPERSION_SIGNIFICANCE ** (2 / freedom)) / Math.E;
  return deviance < lowerBound ? Math.max(deviance / lowerBound, MIN_DISPERSION) : 1;
}

/** The run-to-run variation, from how far the functions deviate beyond sampling error. */
export function estimateNoise(observations: readonly Observation[]): EstimatedNoise {
  const residuals = observations
    .map((observation) => ({ deviance: getDeviance(observation), precision: getPrecision(observation) }))
    .filter(({ precision }) => precision >= MIN_PRECISION);
  // The largest residual is excluded, so that a real change does not raise the noise that it is tested against.
  residuals.sort((a, b) => a.deviance / getInflation(a, MIN_NOISE) - b.deviance / getInflation(b, MIN_NOISE)).pop();
  const typical = Math.min(MIN_NOISE + HEAVY_TAIL_FACTOR * (estimateRobustNoise(residuals) - MIN_NOISE), MAX_NOISE);
  return { typical, conservative: Math.max(typical, estimateMaxNoise(residuals)), functionCount: residuals.length };
}

function getInflation({ precision }: Residual, noise: number): number {
  return 1 + noise ** 2 * precision;
}

/** Huber's estimate of scale, which a minority of real changes cannot raise much. */
function estimateRobustNoise(residuals: readonly Residual[]): number {
  const getExcess = (noise: number) =>
    residuals.reduce((excess, residual) => {
      const square = Math.min(residual.deviance / getInflation(residual, noise), CLIPPED_SQUARE);
      return excess + ((square - MEAN_CLIPPED_SQUARE) * residual.precision) / getInflation(residual, noise);
    }, 0);
  let noise = MIN_NOISE;
  while (noise < MAX_NOISE && getExcess(noise) > 0) noise = Math.min(noise * NOISE_STEP, MAX_NOISE);
  return noise;
}

/** A loaded machine slows some kinds of code far more than others. One heavy function that deviates indicates that. */
function estimateMaxNoise(residuals: readonly Residual[]): number {
  const minPrecision = MIN_HEAVY_FRACTION * residuals.reduce((sum, { precision }) => sum + precision, 0);
  const heavy = residuals.filter(({ precision }) => precision > minPrecision);
  const expectedMax = TYPICAL_DEVIANCE + 2 * Math.log(heavy.length);
  const squares = heavy.map(({ deviance, precision }) => (deviance - expectedMax) / precision);
  return Math.min(MAX_TO_SECOND_RATIO * Math.sqrt(Math.max(0, ...squares)), MAX_NOISE);
}

/**
 * The relative variance, beyond sampling, of the change in one cost. `costs` are its values in the old runs and in the
 * new, all at one length. The more runs measure its own variation, the less the prior `noise` counts.
 */
export function estimateChangeVariance(
  observation: Observation,
  costs: readonly (readonly number[])[],
  noise: number,
): number {
  let [freedom, squares, means, inverseRunCounts] = [0, 0, 0, 0];
  for (const side of costs) {
    const mean = side.reduce((sum, cost) => sum + cost) / side.length;
    for (const cost of side) squares += (cost - mean) ** 2;
    freedom += side.length - 1;
    means += mean / costs.length;
    inverseRunCounts += 1 / side.length;
  }
  if (freedom === 0 || means === 0) return noise ** 2;
  const measured = (1 + SMALL_SAMPLE_CORRECTION / freedom) * (squares / freedom / means ** 2) * inverseRunCounts;
  return Math.max(measured - 1 / getPrecision(observation), noise ** 2 / (1 + freedom));
}
