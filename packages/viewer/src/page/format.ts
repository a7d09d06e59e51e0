import { formatPercent } from "@perfloom/bytes";
import type { ProfileEvent } from "@perfloom/records";

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigitFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compactFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const TIME_UNITS = ["ns", "µs", "ms", "s"];

export function formatPlural(count: number, noun: string, plural = `${noun}s`): string {
  return `${wholeFormat.format(count)} ${count === 1 ? noun : plural}`;
}

export function formatCost(cost: number, { unit }: Pick<ProfileEvent, "unit">): string {
  if (unit === "count") return compactFormat.format(cost);
  if (unit !== "nanoseconds") return `${compactFormat.format(cost)} ${unit}`;
  const power = getTimePower(cost);
  return `${threeDigitFormat.format(cost / 1000 ** power)} ${TIME_UNITS[power]}`;
}

/** A point in time, with the digits that tell it from one that is `resolution` nanoseconds away. */
export function formatTime(time: number, resolution: number): string {
  if (time === 0) return "0";
  const power = getTimePower(time);
  const decimals = Math.max(3 * power - Math.floor(Math.log10(Math.max(resolution, 1))), 0);
  return `${(time / 1000 ** power).toFixed(decimals)} ${TIME_UNITS[power]}`;
}

function getTimePower(nanoseconds: number): number {
  return Math.min(Math.floor(Math.log10(Math.max(nanoseconds, 1)) / 3), TIME_UNITS.length - 1);
}

export function formatRatio(part: number, whole: number): string {
  return formatPercent(part > 0 ? Math.min(part / whole, 1) : 0);
}

/** `+20%`, or a word where there is nothing to compare with. */
export function formatChange(old: number, now: number): string {
  if (old === now) return "0%";
  if (old === 0 || now === 0) return old === 0 ? "new" : "gone";
  const percent = Math.abs(100 * (now / old - 1));
  return `${now < old ? "−" : "+"}${percent < 100 ? percent.toFixed(1) : wholeFormat.format(percent)}%`;
}

export function getBaseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
