// Joins a native symbol's instructions with the profile's locations, and keeps those of one function.
import { addressToBigInt, lastAtOrBelow } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import type { CodeBlock, Instruction } from "../types.ts";
import { formatAddress } from "./disassemble/types.ts";
import type { Frame } from "./frames.ts";
import type { SymbolResult } from "./symbols.ts";

/** The function to list, and how to find it among frames. */
export interface Subject {
  readonly profile: Profile;
  getChain(location: number): readonly Frame[];
  /** The index of the function's outermost frame in `chain`, or -1. */
  findDepth(chain: readonly Frame[]): number;
}

export interface BlockRow {
  readonly instruction: Instruction;
  /** Its frames, from the function's own inwards. Empty if they are unknown. */
  readonly chain: readonly Frame[];
  readonly locations: readonly number[];
}

export interface Block {
  readonly header: CodeBlock;
  readonly rows: readonly BlockRow[];
}

/** `locations` are the function's own in the native symbol `symbol`, which may be `NONE`. */
export function createBlock(subject: Subject, symbol: number, locations: readonly number[], code: SymbolResult): Block {
  const { nativeSymbols, locations: table } = subject.profile;
  const sorted = locations.toSorted((a, b) => table.address[a]! - table.address[b]!);
  const start = symbol === NONE ? table.address[sorted[0]!]! : nativeSymbols.start[symbol]!;
  const hostChain = subject.getChain(sorted[0]!);
  const isInlined = subject.findDepth(hostChain) > 0;
  const header = { name: hostChain[0]!.name, isInlined, size: nativeSymbols.size[symbol] ?? 0 };
  const trimChain = (chain: readonly Frame[]) => {
    const depth = isInlined ? subject.findDepth(chain) : 0;
    return depth < 0 ? [] : chain.slice(depth);
  };

  if ("problem" in code) {
    const rows = Array.from(
      Map.groupBy(sorted, (location) => table.address[location]!),
      ([address, group]) => ({
        instruction: { address: formatAddress(addressToBigInt(address)), offset: address - start, size: 0, text: "" },
        chain: trimChain(subject.getChain(group[0]!)),
        locations: group,
      }),
    );
    return { header: { ...header, address: formatAddress(addressToBigInt(start)), problem: code.problem }, rows };
  }

  // A caller's location is the last byte of its call.
  const offsets = code.instructions.map(({ offset }) => offset);
  const byInstruction = Map.groupBy(sorted, (location) => lastAtOrBelow(offsets, table.address[location]! - start));
  const sampledIndices = [...byInstruction.keys()];
  const rows = code.instructions.flatMap((instruction, index) => {
    const group = byInstruction.get(index) ?? [];
    const chain = trimChain(group.length > 0 ? subject.getChain(group[0]!) : (code.chains[index] ?? []));
    // With no debug data, inlined code is known only where it was sampled.
    const isBetweenSamples = code.chains.length === 0 && index > sampledIndices[0]! && index < sampledIndices.at(-1)!;
    return !isInlined || chain.length > 0 || isBetweenSamples ? [{ instruction, chain, locations: group }] : [];
  });
  return { header: { ...header, address: formatAddress(code.address), architecture: code.architecture }, rows };
}
