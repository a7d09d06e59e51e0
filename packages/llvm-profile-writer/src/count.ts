// The two sources of counts. `isSelected` marks the rows of the binaries that the profile is for.
import { amountsOf, runCounts } from "@perfloom/profile";
import { BranchKind, type Profile } from "@perfloom/records";
import type { CompilerDialect } from "./dialect.ts";
import { SampleTree } from "./function-samples.ts";

/** Substitutes for the length of a range's last instruction where the next location is far off. */
const TYPICAL_BRANCH_SIZE = 4;

/** Branch records tell how often each instruction ran, and so which lines of a sampled function never did. */
export function countRanges(profile: Profile, isSelected: readonly boolean[], dialect: CompilerDialect): SampleTree {
  const { locations, branches, ranges } = profile;
  const tree = new SampleTree(profile, dialect);
  const isCounted = (location: number) =>
    isSelected[locations.binary[location]!] && tree.hasSourceLocation(locations.frame[location]!);

  const { order, runs, passes } = runCounts(profile);
  const getFunctionName = (location: number) => tree.getOutermostName(locations.frame[location]!);
  const seenRunning = new Set(Array.from(ranges.first.filter(isCounted), getFunctionName));
  for (const [index, location] of order.entries()) {
    if (!isCounted(location) || (runs[location] === 0 && !seenRunning.has(getFunctionName(location)))) continue;
    // A function's total weighs each run by the bytes up to the next location, as llvm-profgen's does.
    const gap = locations.offset[order[index + 1] ?? location]! - locations.offset[location]!;
    const stopping = runs[location]! - passes[location]!;
    const weight = passes[location]! * gap + stopping * (gap > 0 ? Math.min(gap, TYPICAL_BRANCH_SIZE) : 1);
    tree.addInstruction(locations.frame[location]!, runs[location]!, weight);
  }

  for (let row = 0; row < branches.length; row++) {
    const [from, to, count] = [branches.from[row]!, branches.to[row]!, branches.count[row]!];
    if (branches.kind[row] !== BranchKind.CALL || !isCounted(to)) continue;
    tree.addEntries(getFunctionName(to), count);
    if (isCounted(from)) tree.addCalls(locations.frame[from]!, getFunctionName(to), count);
  }
  return tree;
}

/** Plain samples of the first event. A line with none is left out, for the compiler to infer: it may well have run. */
export function countSamples(profile: Profile, isSelected: readonly boolean[], dialect: CompilerDialect): SampleTree {
  const { locations, stacks, samples } = profile;
  const byLocation = new Float64Array(locations.length);
  amountsOf(profile, "count", 0).forEach((count, row) => {
    byLocation[stacks.location[samples.stack[row]!]!]! += count;
  });

  const tree = new SampleTree(profile, dialect);
  for (const [location, count] of byLocation.entries()) {
    const frame = locations.frame[location]!;
    if (count > 0 && isSelected[locations.binary[location]!] && tree.hasSourceLocation(frame)) {
      tree.addInstruction(frame, count, count);
    }
  }
  // The compiler scales a function's counts by its head count, and would take one of 0 for cold code.
  for (const samples of tree.functions.values()) {
    const first = Math.min(...samples.lines.keys(), ...samples.inlined.keys());
    samples.head = samples.lines.get(first)?.count ?? 1;
  }
  return tree;
}
