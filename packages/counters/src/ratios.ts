import { getGenericName, isClock } from "./events/generic.ts";
import type { Count } from "./readings.ts";

/** A count divided by another. With the unit `% of …`, the value is a percentage. */
export interface Ratio {
  readonly value: number;
  readonly unit: string;
}

const PERCENT = 100;
const NANOSECONDS = 1e9;

/** For an event: what it is divided by, the unit, and a factor. */
const STANDARD_RATIOS: Partial<Record<string, [string, string, number]>> = {
  instructions: ["cycles", "per cycle", 1],
  "branch-misses": ["branches", "% of branches", PERCENT],
  "cache-misses": ["cache-references", "% of cache references", PERCENT],
  "stalled-cycles-frontend": ["cycles", "% of cycles", PERCENT],
  "stalled-cycles-backend": ["cycles", "% of cycles", PERCENT],
};

/** The standard ratio for a count, given the others of its run. Failing that, its rate per second of CPU time. */
export function computeRatio(count: Count, counts: readonly Count[], seconds: number | undefined): Ratio | undefined {
  const { value, event } = count;
  if (isClock(event.attr)) return seconds ? { value: value / NANOSECONDS / seconds, unit: "CPUs used" } : undefined;

  const name = getGenericName(event.attr) ?? "";
  const [baseName, unit, factor] = STANDARD_RATIOS[name] ?? [name.replace(/-misses$/, "-refs"), "% missed", PERCENT];
  const bases = counts.filter(
    (other) =>
      other !== count &&
      baseName !== name &&
      getGenericName(other.event.attr) === baseName &&
      getPrivilegeLevels(other) === getPrivilegeLevels(count),
  );
  const base = bases.find((other) => other.event.group === event.group) ?? bases[0];
  if (base?.value) return { value: (factor * value) / base.value, unit };

  const clock = counts.find((other) => isClock(other.event.attr));
  if (!clock?.value) return undefined;
  // The clock includes time in the kernel, so only a count of all cycles gives the processor's speed.
  if (name === "cycles" && getPrivilegeLevels(count) === ALL_LEVELS) return { value: value / clock.value, unit: "GHz" };
  return { value: (value * NANOSECONDS) / clock.value, unit: "per second" };
}

const ALL_LEVELS = "uk";

/** Counts of different privilege levels make no ratio. */
function getPrivilegeLevels({ event: { attr }, kernelExcluded }: Count): string {
  return (attr.excludeUser ? "" : "u") + (attr.excludeKernel || kernelExcluded ? "" : "k");
}
