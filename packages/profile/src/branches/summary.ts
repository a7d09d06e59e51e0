import { addressToBigInt } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { binaryName } from "../binary-name.ts";
import { requireNames } from "../inline-chains.ts";
import { executedCounts } from "./run-counts.ts";

/** An instruction. The function and line are the innermost, where code was inlined. */
export interface CodeLocation {
  readonly function: string;
  readonly file?: string;
  readonly line?: number;
  readonly binary: string;
  /** In hex: the ELF address, or the offset if the binary was not found. */
  readonly address: string;
}

export interface BranchRow {
  readonly from: CodeLocation;
  readonly to: CodeLocation;
  readonly kind: (typeof KINDS)[number];
  /** How often it was taken to this target, and how often its instruction was seen to run. */
  readonly count: number;
  readonly executed: number;
  /** Both are 0 where the hardware does not tell. */
  readonly mispredicted: number;
  readonly predicted: number;
}

export interface RangeRow {
  readonly first: CodeLocation;
  readonly last: CodeLocation;
  readonly count: number;
  /** The mean for one run, where the hardware tells. */
  readonly cycles?: number;
}

export interface BranchSummary {
  /** Of all rows, also those beyond the limit. */
  readonly totals: { readonly branches: number; readonly mispredicted: number; readonly ranges: number };
  readonly dropped: Readonly<Record<string, number>>;
  /** The most taken first. */
  readonly branches: BranchRow[];
  /** Those that were ever mispredicted, the most often first. */
  readonly mispredicted: BranchRow[];
  /** The most run first. */
  readonly ranges: RangeRow[];
}

/** In the order of `BranchKind`. */
const KINDS = ["unknown", "jump", "call", "return"] as const;

/** The hottest and the most mispredicted branches of a symbolized profile, and its hottest ranges. */
export function summarizeBranches(profile: Profile, { limit = Number.POSITIVE_INFINITY } = {}): BranchSummary {
  requireNames(profile);
  const { branches, ranges } = profile;
  const executed = executedCounts(profile);
  const sum = (column: Float64Array) => column.reduce((a, b) => a + b, 0);
  const heaviest = (column: Float64Array) =>
    [...column.keys()]
      .filter((row) => column[row]! > 0)
      .sort((a, b) => column[b]! - column[a]!)
      .slice(0, limit);

  const branchRow = (row: number): BranchRow => ({
    from: getCodeLocation(profile, branches.from[row]!),
    to: getCodeLocation(profile, branches.to[row]!),
    kind: KINDS[branches.kind[row]!]!,
    count: branches.count[row]!,
    executed: executed[row]!,
    mispredicted: branches.mispredicted[row]!,
    predicted: branches.predicted[row]!,
  });
  const rangeRow = (row: number): RangeRow => ({
    first: getCodeLocation(profile, ranges.first[row]!),
    last: getCodeLocation(profile, ranges.last[row]!),
    count: ranges.count[row]!,
    cycles: ranges.timedCount[row] ? ranges.cycles[row]! / ranges.timedCount[row]! : undefined,
  });
  return {
    totals: { branches: sum(branches.count), mispredicted: sum(branches.mispredicted), ranges: sum(ranges.count) },
    dropped: profile.diagnostics.droppedBranches,
    branches: heaviest(branches.count).map(branchRow),
    mispredicted: heaviest(branches.mispredicted).map(branchRow),
    ranges: heaviest(ranges.count).map(rangeRow),
  };
}

function getCodeLocation({ locations, frames, functions, files, binaries }: Profile, location: number): CodeLocation {
  const frame = locations.frame[location]!;
  return {
    function: functions.name[frames.function[frame]!]!,
    file: files[frames.file[frame]!],
    line: frames.line[frame] || undefined,
    binary: binaryName(binaries[locations.binary[location]!]!),
    address: `0x${addressToBigInt(locations.address[location]!).toString(16)}`,
  };
}
