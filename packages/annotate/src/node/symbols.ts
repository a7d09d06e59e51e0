// Disassembles native symbols, and gives each instruction its frames and the name of its target.
import type { Binaries } from "@perfloom/binaries";
import { addressToBigInt, lastAtOrBelow } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import type { Architecture, Instruction } from "../types.ts";
import { disassemble } from "./disassemble/index.ts";
import { type DecodedInstruction, formatAddress, type Syntax } from "./disassemble/types.ts";
import { createChainReader, type Frame, resolveOffsets } from "./frames.ts";
import { getRecordedArchitecture, type MachineCode, readMachineCode } from "./machine-code.ts";

export interface DisassembledSymbol {
  readonly address: bigint;
  readonly architecture: Architecture;
  readonly instructions: readonly Instruction[];
  /** Each instruction's frames from the verified binary. Empty if the code is embedded and the binary is absent. */
  readonly chains: readonly (readonly Frame[])[];
}

export type SymbolResult = DisassembledSymbol | { readonly problem: string };

interface DecodedSymbol extends MachineCode {
  readonly architecture: Architecture;
  readonly instructions: readonly DecodedInstruction[];
  readonly isEmbedded: boolean;
}

export class SymbolDisassembler {
  readonly #profile: Profile;
  readonly #binaries: Binaries;
  readonly #syntax: Syntax | undefined;
  /** For each native symbol, a location in it, or `NONE`. */
  readonly #firstLocations: Int32Array;
  readonly #embeddedCode: Map<number, Uint8Array>;
  readonly #getChain: (location: number) => readonly Frame[];
  readonly #sampledSymbols = new Map<number, { rows: Int32Array; starts: Float64Array }>();

  constructor(profile: Profile, binaries: Binaries, syntax?: Syntax) {
    const { locations, nativeSymbols, machineCode } = profile;
    this.#profile = profile;
    this.#binaries = binaries;
    this.#syntax = syntax;
    this.#getChain = createChainReader(profile);
    this.#firstLocations = new Int32Array(nativeSymbols.length).fill(NONE);
    for (let row = locations.length - 1; row >= 0; row--) {
      if (locations.nativeSymbol[row] !== NONE) this.#firstLocations[locations.nativeSymbol[row]!] = row;
    }
    this.#embeddedCode = new Map(machineCode?.bytes.map((bytes, row) => [machineCode.nativeSymbol[row]!, bytes]));
  }

  /** For rows of `Profile.nativeSymbols`. They are symbolized together, so that each binary's DWARF is indexed once. */
  async disassemble(symbols: readonly number[]): Promise<SymbolResult[]> {
    const { locations, nativeSymbols } = this.#profile;
    const decoded = await Promise.all(symbols.map((symbol) => this.#decode(symbol)));
    const positions = decoded.map((code, index) => {
      if ("problem" in code || code.isEmbedded) return [];
      const [symbol, location] = [symbols[index]!, this.#firstLocations[symbols[index]!]!];
      const startOffset = locations.offset[location]! - (locations.address[location]! - nativeSymbols.start[symbol]!);
      return code.instructions.map(({ offset }) => ({
        binary: nativeSymbols.binary[symbol]!,
        offset: startOffset + offset,
      }));
    });
    const allResolved = (await resolveOffsets(this.#profile, positions.flat(), this.#binaries)).values();

    const results: SymbolResult[] = [];
    for (const [index, code] of decoded.entries()) {
      const resolved = positions[index]!.map(() => allResolved.next().value!);
      const [first, last] = [resolved[0], resolved.at(-1)];
      if ("problem" in code) results.push(code);
      // A saved profile could otherwise name any range of a binary, such as its data.
      else if (first && !(first.isCode && last?.isCode && first.address === nativeSymbols.start[symbols[index]!])) {
        results.push({ problem: "its binary has no function at this address" });
      } else {
        const instructions = await this.#nameTargets(symbols[index]!, code);
        const chains = resolved.map(({ chain }) => chain);
        results.push({ address: code.address, architecture: code.architecture, instructions, chains });
      }
    }
    return results;
  }

  async #decode(symbol: number): Promise<DecodedSymbol | { problem: string }> {
    const { nativeSymbols, binaries } = this.#profile;
    if ((this.#firstLocations[symbol] ?? NONE) === NONE) return { problem: "the profile has no location in this code" };
    const [binary, start] = [binaries[nativeSymbols.binary[symbol]!]!, nativeSymbols.start[symbol]!];
    let code = await readMachineCode(binary, start, nativeSymbols.size[symbol]!, this.#binaries);
    const bytes = "problem" in code ? this.#embeddedCode.get(symbol) : undefined;
    if (bytes) code = { bytes, address: addressToBigInt(start), architecture: getRecordedArchitecture(binary) };
    if ("problem" in code) return code;
    const { architecture } = code;
    if (!architecture) return { problem: "only x86 and AArch64 code can be disassembled" };
    const instructions = await disassemble(code.bytes, code.address, architecture, this.#syntax);
    return { ...code, architecture, instructions, isEmbedded: bytes !== undefined };
  }

  async #nameTargets(symbol: number, code: DecodedSymbol): Promise<Instruction[]> {
    const { nativeSymbols, binaries } = this.#profile;
    const { kind } = binaries[nativeSymbols.binary[symbol]!]!;
    const getAddress = (offset: number) => BigInt.asUintN(64, code.address + BigInt(offset));
    const isInside = (target: bigint) => target >= code.address && target < getAddress(code.bytes.length);
    // The displacements of a module's relocated calls and jumps are 0 in its file.
    const isUnrelocated = ({ offset, size, target }: DecodedInstruction) =>
      kind === "module" && target === getAddress(code.architecture === "aarch64" ? offset : offset + size);
    const instructions = code.instructions.map((instruction) =>
      isUnrelocated(instruction)
        ? { ...instruction, target: undefined, text: instruction.text.replace(/\S+$/, "<relocated>") }
        : instruction,
    );

    const names = new Map<bigint, { name: string; offset: number }>();
    for (const { target, flow } of instructions) {
      if (target === undefined || names.has(target) || (isInside(target) && flow !== "call")) continue;
      // Offsets in a dump are not run-time addresses, so there a displacement leads nowhere.
      const found = code.findSymbol
        ? await code.findSymbol(target)
        : kind === "jitdump"
          ? undefined
          : this.#findSampledSymbol(symbol, nativeSymbols.start[symbol]! + Number(target - code.address));
      if (found) names.set(target, found);
    }
    const labels = await formatLabels(names);
    return instructions.map(({ offset, size, text, flow, target }) => {
      const name = target === undefined ? undefined : labels.get(target);
      return {
        address: formatAddress(getAddress(offset)),
        offset,
        size,
        text: name ? `${text} <${name}>` : text,
        flow,
        target: target === undefined ? undefined : { address: formatAddress(target), name },
      };
    });
  }

  /** With no binary, only the functions that the profile has samples in can be named. */
  #findSampledSymbol(caller: number, address: number) {
    const { binary, start, size } = this.#profile.nativeSymbols;
    const { rows, starts } = this.#sampledSymbols.getOrInsertComputed(binary[caller]!, (binaryRow) => {
      const rows = binary
        .map((_, row) => row)
        .filter((row) => binary[row] === binaryRow && this.#firstLocations[row] !== NONE);
      rows.sort((a, b) => start[a]! - start[b]!);
      return { rows, starts: Float64Array.from(rows, (row) => start[row]!) };
    });
    const symbol = rows[lastAtOrBelow(starts, address)];
    if (symbol === undefined || address >= start[symbol]! + size[symbol]!) return undefined;
    return { name: this.#getChain(this.#firstLocations[symbol]!)[0]!.name, offset: address - start[symbol]! };
  }
}

async function formatLabels(symbols: Map<bigint, { name: string; offset: number }>): Promise<Map<bigint, string>> {
  if (symbols.size === 0) return new Map();
  const parts = Array.from(symbols.values(), ({ name }) => /^(.*?)(@plt)?$/s.exec(name)!);
  const names = await (await import("@perfloom/symbolize")).demangleAll(parts.map((match) => match[1]!));
  return new Map(
    Array.from(symbols, ([target, { offset }], index) => [
      target,
      names[index] + (parts[index]![2] ?? "") + (offset ? `+0x${offset.toString(16)}` : ""),
    ]),
  );
}
