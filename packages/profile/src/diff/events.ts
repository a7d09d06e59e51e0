import { PerfloomError } from "@perfloom/bytes";
import type { Profile, ProfileEvent } from "@perfloom/records";
import { isCpuTime, isImported } from "../cpu-time.ts";
import { eventTotals } from "../sums/summarize.ts";

/** Removes the precision modifiers, such as `:pp`, which depend on the machine and the version of perf. */
function normalizeName(name: string): string {
  return name.replace(/:[ukhIGHpPSDW]+$/, (flags) => flags.replace(/[pPH]/g, "")).replace(/:$/, "");
}

function isSameEvent(a: ProfileEvent, b: ProfileEvent): boolean {
  return a.unit === b.unit && normalizeName(a.name) === normalizeName(b.name);
}

/** The row in a profile of the event that `selectSharedEvent` chose. */
export function findEvent({ events }: Profile, event: ProfileEvent): number {
  const exact = events.findIndex(({ name, unit }) => name === event.name && unit === event.unit);
  const equivalent = events.findIndex((other) => isSameEvent(other, event));
  return [exact, equivalent].find((row) => row >= 0) ?? (isCpuTime(event) ? events.findIndex(isCpuTime) : -1);
}

/**
 * The requested event, or else the first that every run has samples of.
 * `skippedEvents` names the first events of runs that other runs lack.
 */
export function selectSharedEvent(oldRuns: readonly Profile[], newRuns: readonly Profile[], requested?: string) {
  const runs = [...oldRuns, ...newRuns];
  const sampled = runs.map((profile) => eventTotals(profile).filter(({ period }) => period > 0));
  // Imported CPU time is equivalent to each of perf's CPU clocks, which are not equivalent to each other.
  const hasEvent = (run: number, event: ProfileEvent, source: number) =>
    sampled[run]!.some(
      (other) =>
        isSameEvent(other, event) ||
        (isCpuTime(other) && isCpuTime(event) && (isImported(runs[run]!) || isImported(runs[source]!))),
    );
  const isShared = (event: ProfileEvent, source: number) => runs.every((_, run) => hasEvent(run, event, source));
  const candidates = (sampled[0] ?? [])
    .filter(({ name }) => requested === undefined || normalizeName(name) === normalizeName(requested))
    .sort((a, b) => Number(b.name === requested) - Number(a.name === requested));
  const event: ProfileEvent | undefined = candidates.find((candidate) => isShared(candidate, 0));
  if (event && oldRuns.length > 0 && newRuns.length > 0) {
    const skipped =
      requested === undefined ? sampled.map(([first]) => first!).filter((first, run) => !isShared(first, run)) : [];
    return { event, skippedEvents: [...new Set(skipped.map(({ name }) => name))] };
  }

  const formatEvent = ({ name, unit }: ProfileEvent) =>
    sampled.flat().some((other) => other.name === name && other.unit !== unit) ? `${name} in ${unit}` : name;
  const formatRuns = (lists: ProfileEvent[][]) =>
    [...new Set(lists.map((events) => events.map(formatEvent).join(", ") || "no samples"))].join(" or ") || "no runs";
  const hasFolded = runs.some(({ recordings }) => recordings.some(({ format }) => format === "folded"));
  const cause = requested === undefined ? "the runs have no event in common" : `not every run has ${requested}`;
  throw new PerfloomError(
    "no-shared-event",
    `${cause} (old: ${formatRuns(sampled.slice(0, oldRuns.length))}; new: ${formatRuns(sampled.slice(oldRuns.length))}); ` +
      (hasFolded
        ? "folded stacks name no event, so convert the other runs with -f folded"
        : "record them in the same way"),
  );
}
