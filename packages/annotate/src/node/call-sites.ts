// What the profile knows about an instruction besides its cost.
import { lastAtOrBelow } from "@perfloom/bytes";
import { runCounts } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import type { ListedInstruction } from "../types.ts";

const MAX_CALLEES = 8;

/** For each of `callers`, the locations that were sampled directly below it. */
export function findCalleeLocations({ stacks }: Profile, callers: ReadonlySet<number>): Map<number, Set<number>> {
  const callees = new Map<number, Set<number>>();
  for (let stack = 0; stack < stacks.length; stack++) {
    const parent = stacks.parent[stack]!;
    if (parent === NONE || !callers.has(stacks.location[parent]!)) continue;
    callees.getOrInsertComputed(stacks.location[parent]!, () => new Set()).add(stacks.location[stack]!);
  }
  return callees;
}

export function limitCallees(names: readonly string[]): string[] | undefined {
  const distinct = [...new Set(names)].sort();
  if (distinct.length === 0) return undefined;
  return distinct.length > MAX_CALLEES ? [...distinct.slice(0, MAX_CALLEES), "..."] : distinct;
}

/** Execution counts from branch records. */
export class BranchCounts {
  readonly #taken: Float64Array;
  readonly #mispredicted: Float64Array;
  readonly #counts: ReturnType<typeof runCounts>;
  readonly #addresses: Float64Array;

  constructor(profile: Profile) {
    const { branches, locations } = profile;
    this.#counts = runCounts(profile);
    this.#addresses = locations.address;
    this.#taken = new Float64Array(locations.length);
    this.#mispredicted = new Float64Array(locations.length);
    for (let row = 0; row < branches.length; row++) {
      this.#taken[branches.from[row]!]! += branches.count[row]!;
      this.#mispredicted[branches.from[row]!]! += branches.mispredicted[row]!;
    }
  }

  /** Returns the counts of the instruction at an address, given all the `locations` of its native symbol. */
  createLookup(
    locations: readonly number[],
  ): (address: number, isBranch: boolean) => Pick<ListedInstruction, "runs" | "branch"> {
    const sorted = locations.toSorted((a, b) => this.#addresses[a]! - this.#addresses[b]!);
    const addresses = sorted.map((location) => this.#addresses[location]!);
    const { runs, passes } = this.#counts;
    return (address, isBranch) => {
      const location = sorted[lastAtOrBelow(addresses, address)];
      if (location === undefined) return { runs: 0 };
      const isExact = this.#addresses[location] === address;
      const [taken, mispredicted] = isExact ? [this.#taken[location]!, this.#mispredicted[location]!] : [0, 0];
      const notTaken = passes[location]!;
      const hasCounts = taken > 0 || (isBranch && notTaken > 0);
      return {
        runs: isExact ? runs[location]! : notTaken,
        branch: hasCounts ? { taken, notTaken, mispredicted } : undefined,
      };
    };
  }
}
