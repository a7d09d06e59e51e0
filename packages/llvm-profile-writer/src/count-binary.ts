import { requireNames } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { countRanges, countSamples } from "./count.ts";
import type { CompilerDialect } from "./dialect.ts";
import type { FunctionSamples } from "./function-samples.ts";
import { createNoProfileError, type RequestedBinary, selectBinary } from "./select-binary.ts";

/** The counts of a binary's functions that ran or called, by linkage name, hottest first. Throws if there are none. */
export function countBinary(
  profile: Profile,
  binary: string | RequestedBinary,
  dialect: CompilerDialect,
): [string, FunctionSamples][] {
  requireNames(profile);
  const requested = typeof binary === "string" ? { path: binary } : binary;
  const isSelected = selectBinary(profile, requested, dialect.errorCode);
  const hasRanges = profile.ranges.first.some((location) => isSelected[profile.locations.binary[location]!]);
  const functions = [...(hasRanges ? countRanges : countSamples)(profile, isSelected, dialect).functions]
    .filter(([, { total, lines }]) => total > 0 || [...lines.values()].some(({ targets }) => targets.size > 0))
    .sort(([, a], [, b]) => b.total - a.total);
  if (functions.length > 0) return functions;
  throw createNoProfileError(dialect.errorCode, requested, describeEmptyProfile(profile, isSelected, dialect));
}

function describeEmptyProfile(
  { diagnostics, locations, frames, functions }: Profile,
  isSelected: readonly boolean[],
  { debugFlags }: CompilerDialect,
): string {
  const problem = diagnostics.binaries.find(({ binary, code }) => isSelected[binary] && code !== "stripped");
  if (problem) return `${problem.detail}; name the build that ran, or record again`;
  const own = locations.frame.filter((_, location) => isSelected[locations.binary[location]!]);
  const flags = `build it with ${debugFlags}, and record again`;
  if (own.every((frame) => frames.file[frame] === NONE)) return `its sampled code has no source lines; ${flags}`;
  if (own.every((frame) => functions.line[frames.function[frame]!] === 0)) {
    return `its debug information does not say where functions are declared; ${flags}`;
  }
  return "no sample was taken in its own code, only in what it calls; record a longer run";
}
