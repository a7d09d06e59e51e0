import type { Measurement } from "./measure.ts";

export function formatRow(cells: readonly string[]): string {
  return `| ${cells.join(" | ")} |`;
}

export function formatTime(measurement: Measurement | undefined): string {
  if (!measurement) return "";
  return measurement.timedOut
    ? `> ${measurement.seconds.toFixed(0)} s`
    : `${measurement.seconds.toFixed(measurement.seconds < 0.1 ? 3 : 2)} s`;
}

export function formatMemory(megabytes: number): string {
  return `${megabytes.toFixed(0)} MB`;
}

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(2)}×`;
}
