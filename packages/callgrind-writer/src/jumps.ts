import { executedCounts, type InlineChains } from "@perfloom/profile";
import { BranchKind, type Profile } from "@perfloom/records";

/** A jump between two sites of one function. */
export interface Jump {
  readonly from: number;
  readonly to: number;
  readonly taken: number;
  readonly executed: number;
}

/** KCachegrind draws a jump only within a function, so each goes to the innermost one that holds both its ends. */
export function findJumps(profile: Profile, chains: InlineChains): Jump[] {
  const { branches } = profile;
  const executed = executedCounts(profile);
  const jumps: Jump[] = [];
  for (let row = 0; row < branches.length; row++) {
    if (branches.kind[row] !== BranchKind.JUMP) continue;
    const [source, target] = [branches.from[row]!, branches.to[row]!];
    let [from, to] = [chains.first[source]!, chains.first[target]!];
    if (chains.function[from] !== chains.function[to]) continue;
    // Equal frames are one call, so what is inlined there is the same copy for both ends.
    const staysInlined = () =>
      chains.frame[from] === chains.frame[to] &&
      chains.location[from + 1] === source &&
      chains.location[to + 1] === target &&
      chains.function[from + 1] === chains.function[to + 1];
    while (staysInlined()) [from, to] = [from + 1, to + 1];
    jumps.push({ from, to, taken: branches.count[row]!, executed: executed[row]! });
  }
  return jumps;
}
