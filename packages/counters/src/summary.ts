import { computeRatio, type Ratio } from "./ratios.ts";
import type { Count, NoCount, Reading } from "./readings.ts";

export interface Spread {
  readonly mean: number;
  readonly min: number;
  readonly max: number;
  /** The sample standard deviation, and the standard error of the mean, which is perf's ±. Both are 0 for one run. */
  readonly deviation: number;
  readonly error: number;
}

/** An event over several runs. It has the worst of their statuses, and their minimum running fraction. */
export type EventSummary = NoCount | (Count & { readonly spread: Spread; readonly ratio: Ratio | undefined });

export function computeSpread(values: readonly number[]): Spread {
  const mean = sum(values) / values.length;
  const deviation = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / Math.max(values.length - 1, 1));
  return {
    mean,
    min: values.reduce((a, b) => Math.min(a, b)),
    max: values.reduce((a, b) => Math.max(a, b)),
    deviation,
    error: deviation / Math.sqrt(values.length),
  };
}

/** Summarizes runs of the same events. `seconds` is the wall-clock time of a run, for the number of CPUs used. */
export function summarize(runs: readonly (readonly Reading[])[], seconds?: number): EventSummary[] {
  const means = (runs[0] ?? []).map((_, index) => computeMean(runs.map((readings) => readings[index]!)));
  const counts = means.filter((mean) => mean.value !== undefined);
  return means.map((mean) =>
    mean.value === undefined ? mean : { ...mean, ratio: computeRatio(mean, counts, seconds) },
  );
}

function computeMean(readings: Reading[]): NoCount | (Count & { spread: Spread }) {
  const missing = readings.find((reading) => reading.value === undefined);
  if (missing) return missing;
  const counts = readings as Count[];
  const worst = counts.reduce((a, b) => (b.runningShare < a.runningShare ? b : a));
  const spread = computeSpread(counts.map(({ value }) => value));
  return { ...worst, value: spread.mean, counted: sum(counts.map(({ counted }) => counted)) / counts.length, spread };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
