// This is loaded at every start, so it imports no package.
import type { TimeBound, TimeSelection } from "@perfloom/profile";
import { InvalidArgumentError } from "commander";

const NUMBER = String.raw`(\d+(?:\.\d*)?|\.\d+)`;
const BOUND = new RegExp(String.raw`^(\+?)${NUMBER}(s|ms|us|ns|%)?$`);
/** perf's syntax: `10%-20%`, `10%/2` for the second slice of 10%, and `10%` for the first. */
const PERCENT_RANGE = new RegExp(String.raw`^${NUMBER}%(?:-${NUMBER}%|/(\d+))?$`);
/** How many decimal digits turn each unit into nanoseconds. */
const UNIT_DIGITS = { s: 9, ms: 6, us: 3, ns: 0 } as const;
const SYNTAX =
  "Expected seconds as FROM,TO, such as 12.5,14 or 12.5, or ,14; offsets from the start, such as +1.5,+2 or " +
  "200ms,1s; or percentages, such as 10%-20% or 10%/2.";

export function parseTime(text: string, previous: TimeSelection[] = []): TimeSelection[] {
  const parts = text.split(",").map((part) => part.trim());
  // `10%,20%` is FROM,TO, as in every other unit.
  const isPercentList = parts.every((part) => PERCENT_RANGE.test(part)) && (parts.length !== 2 || /[-/]/.test(text));
  const ranges = isPercentList ? parts.map(parsePercentRange) : [parseBounds(parts)];
  for (const { from, to } of ranges) {
    if (isLater(from, to)) throw new InvalidArgumentError("FROM is later than TO.");
  }
  return [...previous, ...ranges];
}

function parsePercentRange(text: string): TimeSelection {
  const [, first, second, slice = "1"] = PERCENT_RANGE.exec(text)!;
  if (second !== undefined) return { from: toFraction(Number(first)), to: toFraction(Number(second)) };
  return { from: toFraction(Number(first) * (Number(slice) - 1)), to: toFraction(Number(first) * Number(slice)) };
}

function parseBounds(parts: string[]): TimeSelection {
  const bounds = parts.length === 1 ? parts[0]!.split("-") : parts;
  // Bare numbers around a dash would be read as offsets by some users and as clock times by others.
  const isAmbiguous = parts.length === 1 && bounds.some((bound) => /^[\d.]+$/.test(bound));
  if (bounds.length !== 2 || isAmbiguous) throw new InvalidArgumentError(SYNTAX);
  const [from, to] = bounds.map(parseBound);
  return { from, to };
}

function parseBound(text: string): TimeBound | undefined {
  if (text === "") return undefined;
  const [, sign, number, unit] = BOUND.exec(text) ?? [];
  if (number === undefined) throw new InvalidArgumentError(SYNTAX);
  if (unit === "%") return toFraction(Number(number));
  // By digits, as a double is too coarse for the times of a clock that counts from 1970.
  const digitCount = UNIT_DIGITS[(unit ?? "s") as keyof typeof UNIT_DIGITS];
  const [whole, fraction = ""] = number.split(".");
  const nanoseconds = BigInt(whole + fraction.padEnd(digitCount, "0").slice(0, digitCount));
  return sign || unit ? { offset: nanoseconds } : nanoseconds;
}

function toFraction(percent: number): TimeBound {
  if (percent < 0 || percent > 100) throw new InvalidArgumentError("The range must lie between 0% and 100%.");
  return { fraction: percent / 100 };
}

/** Bounds of different kinds cannot be compared without the recording. */
function isLater(from: TimeBound | undefined, to: TimeBound | undefined): boolean {
  if (typeof from === "bigint") return typeof to === "bigint" && from > to;
  if (from === undefined || typeof to !== "object") return false;
  return "offset" in from ? "offset" in to && from.offset > to.offset : "fraction" in to && from.fraction > to.fraction;
}
