import { lastAtOrBelow } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import type { Instruction } from "../data/page-data.ts";
import type { ProfileIndex } from "./profile-index.ts";
import type { Costs, Selection } from "./selection.ts";

export interface SymbolCost {
  /** A row of `nativeSymbols`. */
  readonly symbol: number;
  /** The function that it was compiled for, which differs for an inlined copy. */
  readonly owner: number;
  /** Of the listed function within it. */
  readonly self: number;
  readonly total: number;
}

/** The pieces of machine code that hold a function's cost, heaviest first. */
export function listSymbols(index: ProfileIndex, selection: Selection, func: number): SymbolCost[] {
  const { chains, profile } = index;
  const otherKey = profile.nativeSymbols.length;
  const key = new Int32Array(chains.function.length).fill(otherKey);
  const owners = new Map<number, number>();
  for (const site of index.listSites(func)) {
    const location = chains.location[site]!;
    const symbol = profile.locations.nativeSymbol[location]!;
    if (symbol === NONE) continue;
    key[site] = symbol;
    owners.set(symbol, chains.function[chains.first[location]!]!);
  }
  if (owners.size === 0) return [];
  const { self, total } = selection.sumByKey(
    { count: otherKey + 1, first: chains.first, key },
    index.pruneToFunction(func),
  );
  return Array.from(owners, ([symbol, owner]) => ({ symbol, owner, self: self[symbol]!, total: total[symbol]! }))
    .filter((row) => row.total > 0)
    .sort((a, b) => b.self - a.self || b.total - a.total);
}

/** By index into `instructions`. A caller's location is inside its call instruction, and so counts for that. */
export function sumByInstruction(
  index: ProfileIndex,
  selection: Selection,
  symbol: number,
  instructions: readonly Instruction[],
): Costs {
  const { locations } = selection.profile;
  const addresses = instructions.map(({ address }) => address);
  const otherKey = addresses.length;
  const key = locations.nativeSymbol.map((own, location) => {
    const position = own === symbol ? lastAtOrBelow(addresses, locations.address[location]!) : NONE;
    return position === NONE ? otherKey : position;
  });
  const first = new Int32Array(locations.length + 1).map((_, location) => location);
  return selection.sumByKey({ count: otherKey + 1, first, key }, index.pruneToSymbol(symbol));
}
