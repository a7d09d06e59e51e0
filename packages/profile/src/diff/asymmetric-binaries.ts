import type { Profile } from "@perfloom/records";
import { binaryName, isGenerated } from "../binary-name.ts";

/** Stands for every dump and perf map, whose names hold a process id. */
export const GENERATED = "[JIT]";
/** Stands for the binary of imported frames that have names and no addresses. */
export const IMPORTED = "[imported]";
/** Stands for the binaries whose names only one side has, which may be each other's rebuilds. */
const UNMATCHED = "";
/** Between the two sides' fractions of a binary's samples that have names. */
const MAX_NAMED_DIFFERENCE = 0.5;
/** Fewer may all fall in an unnamed stub by chance. */
const MIN_SAMPLE_COUNT = 10;

/** For each binary, a name that does not depend on the run. */
export function getComparableNames({ binaries, functions }: Profile): string[] {
  const named = new Set(functions.binary.filter((_, row) => functions.linkageName[row] !== ""));
  return binaries.map((binary, row) => {
    if (binary.kind === "unknown" && named.has(row)) return IMPORTED;
    return isGenerated(binary) ? GENERATED : binaryName(binary);
  });
}

/**
 * The comparable names of the binaries that are symbolized on one side and hardly on the other, as when the new build
 * has overwritten the old. Compared function by function, all their code would appear added or removed.
 */
export function findAsymmetricBinaries(sides: readonly Profile[]): Set<string> {
  const names = sides.map(getComparableNames);
  const nameSets = names.map((list) => new Set(list));
  const getGroup = (name: string) => (nameSets.every((set) => set.has(name)) ? name : UNMATCHED);
  const [before, after] = sides.map((profile, side) => getNamedFractions(profile, names[side]!.map(getGroup)));
  const isAsymmetric = (group: string) =>
    before!.has(group) &&
    after!.has(group) &&
    Math.abs(before!.get(group)! - after!.get(group)!) > MAX_NAMED_DIFFERENCE;
  return new Set(names.flat().filter((name) => isAsymmetric(getGroup(name))));
}

/** For each group of binaries, the fraction of its own samples that have a name. */
function getNamedFractions(profile: Profile, groupByBinary: string[]): Map<string, number> {
  const { samples, stacks, locations, frames, functions } = profile;
  const [all, named] = [new Map<string, number>(), new Map<string, number>()];
  for (let row = 0; row < samples.length; row++) {
    const location = stacks.location[samples.stack[row]!]!;
    const group = groupByBinary[locations.binary[location]!]!;
    all.set(group, (all.get(group) ?? 0) + samples.count[row]!);
    if (functions.linkageName[frames.function[locations.frame[location]!]!]) {
      named.set(group, (named.get(group) ?? 0) + samples.count[row]!);
    }
  }
  const sampled = [...all].filter(([, count]) => count >= MIN_SAMPLE_COUNT);
  return new Map(sampled.map(([group, count]) => [group, (named.get(group) ?? 0) / count]));
}
