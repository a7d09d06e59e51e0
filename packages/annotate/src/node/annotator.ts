import { type Binaries, type LocalBinariesOptions, localBinaries } from "@perfloom/binaries";
import { checkOption, indicesByKey, PerfloomError } from "@perfloom/bytes";
import { binaryName, type InlineChains, inlineChains, shownFunctions } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import type { Architecture, Instruction, ListedInstruction, Listing, SourceFile } from "../types.ts";
import { type Block, createBlock, type Subject } from "./blocks.ts";
import { BranchCounts, findCalleeLocations, limitCallees } from "./call-sites.ts";
import type { Syntax } from "./disassemble/types.ts";
import { createChainReader, type Frame, getFunctionKey } from "./frames.ts";
import { LineTree } from "./line-tree.ts";
import { ProfileSources } from "./profile-sources.ts";
import { splitLines } from "./source-paths.ts";
import type { SourceOptions } from "./source-reader.ts";
import { SymbolDisassembler, type SymbolResult } from "./symbols.ts";

export interface AnnotatorOptions extends SourceOptions, LocalBinariesOptions {
  /** In place of `localBinaries(options)`. Pass the one that loaded the profile, so that each binary is read once. */
  readonly binaries?: Binaries | undefined;
  /** For x86: `att` unless given. */
  readonly syntax?: Syntax | undefined;
}

export interface SymbolDisassembly {
  readonly architecture: Architecture;
  /** `file` and `line` are the innermost ones, and need the binary. */
  readonly instructions: readonly (Instruction & { readonly file?: string; readonly line?: number })[];
}

/** Locations of one function in one native symbol, or in one binary if `symbol` is `NONE`. */
interface LocationGroup {
  readonly binary: number;
  readonly symbol: number;
  readonly locations: number[];
}

/** Reads the source text and the instructions behind a symbolized profile. */
export class Annotator {
  readonly #profile: Profile;
  readonly #chains: InlineChains;
  readonly #getChain: (location: number) => readonly Frame[];
  readonly #sources: ProfileSources;
  readonly #disassembler: SymbolDisassembler;
  #branchCounts: BranchCounts | undefined;

  constructor(profile: Profile, options: AnnotatorOptions = {}) {
    checkOption("syntax", options.syntax ?? "att", ["att", "intel"]);
    const binaries = options.binaries ?? localBinaries(options);
    this.#profile = profile;
    this.#chains = inlineChains(profile);
    this.#getChain = createChainReader(profile);
    this.#sources = new ProfileSources(profile, binaries, options);
    this.#disassembler = new SymbolDisassembler(profile, binaries, options.syntax);
  }

  /** The text of a source file of a row of `Profile.binaries`, if it is embedded or the verified binary names it. */
  readSource(binary: number, path: string): Promise<SourceFile> {
    return this.#sources.read(binary, path);
  }

  /** The instructions of a row of `Profile.nativeSymbols`. */
  async disassembleSymbol(symbol: number): Promise<SymbolDisassembly | { problem: string }> {
    const code = (await this.#disassemble([symbol])).get(symbol)!;
    if ("problem" in code) return code;
    const instructions = code.instructions.map((instruction, index) => {
      const frame = code.chains[index]?.at(-1);
      return { ...instruction, file: frame?.file, line: frame?.line || undefined };
    });
    return { architecture: code.architecture, instructions };
  }

  /** The lines and instructions of a row of `Profile.functions`, in every copy of it that the profile has. */
  async listFunction(row: number): Promise<Listing> {
    const profile = this.#profile;
    const { functions, files, binaries, locations } = profile;
    const shown = shownFunctions(profile);
    const func = shown[row];
    if (func === undefined) throw new PerfloomError("bad-option", `the profile has no function in row ${row}`);
    const keys = new Set(
      shown
        .keys()
        .filter((other) => shown[other] === func)
        .map((other) => getFunctionKey(profile, other)),
    );
    const subject: Subject = {
      profile,
      getChain: this.#getChain,
      findDepth: (chain) => chain.findIndex(({ functionKey }) => keys.has(functionKey)),
    };
    const allGroups = this.#groupLocations(func);
    // An imported frame has no address.
    const groups = allGroups.filter(({ binary }) => !["unknown", "marker"].includes(binaries[binary]!.kind));
    const code = await this.#disassemble(groups.map(({ symbol }) => symbol).filter((symbol) => symbol !== NONE));
    const blocks = groups.map(({ symbol, locations }) =>
      createBlock(subject, symbol, locations, code.get(symbol) ?? { problem: "the extent of its code is unknown" }),
    );

    const [name, file, line] = [functions.name[func]!, files[functions.file[func]!], functions.line[func]!];
    const tree = new LineTree(name);
    const binariesByFile = new Map<string, Set<number>>();
    const addChain = (binary: number, chain: readonly Frame[], start: number) => {
      for (const { file } of chain.slice(start))
        if (file) binariesByFile.getOrInsertComputed(file, () => new Set()).add(binary);
      return tree.add(chain, start);
    };
    for (const location of allGroups.flatMap((group) => group.locations)) {
      const chain = this.#getChain(location);
      addChain(locations.binary[location]!, chain, subject.findDepth(chain)).locations.push(location);
    }
    const nodes = blocks.flatMap(({ rows }, index) =>
      rows.map(({ chain }) => (chain.length > 0 ? addChain(groups[index]!.binary, chain, 0) : undefined)),
    );
    const sources = await Promise.all(Array.from(binariesByFile, ([path, rows]) => this.#readCommonSource(rows, path)));
    const texts = new Map(
      sources.flatMap(({ path, text }) => (text === undefined ? [] : [[path, splitLines(text)] as const])),
    );
    const lines = tree.flatten(texts, file, line);
    return {
      name,
      binary: binaryName(binaries[functions.binary[func]!]!),
      file,
      line: line || undefined,
      lines,
      instructions: this.#listInstructions(
        blocks,
        groups,
        nodes.map((node) => node?.index),
      ),
      blocks: blocks.map(({ header }) => header),
      sources: sources.map(({ text: _, ...status }) => status),
    };
  }

  /** One listing has one text of each file, so builds that differ in it have none. */
  async #readCommonSource(binaries: ReadonlySet<number>, path: string): Promise<SourceFile> {
    const versions = await Promise.all(Array.from(binaries, (binary) => this.#sources.read(binary, path)));
    const texts = new Set(versions.flatMap(({ text }) => text ?? []));
    if (texts.size > 1) return { path, status: "changed", detail: "it differs between the builds in the profile" };
    return (
      versions.find(({ status }) => status === "changed") ??
      versions.find(({ text }) => text !== undefined) ??
      versions[0]!
    );
  }

  async #disassemble(symbols: readonly number[]): Promise<Map<number, SymbolResult>> {
    const { binary, start } = this.#profile.nativeSymbols;
    const results = await this.#disassembler.disassemble(symbols);
    for (const [index, code] of results.entries()) {
      const symbol = symbols[index]!;
      if ("problem" in code) continue;
      for (const chain of new Set(code.chains)) this.#sources.allowFiles(binary[symbol]!, start[symbol]!, chain);
    }
    return new Map(results.map((code, index) => [symbols[index]!, code]));
  }

  /** The most sampled group comes first. */
  #groupLocations(func: number): LocationGroup[] {
    const { locations, samples, stacks } = this.#profile;
    const chains = this.#chains;
    const sampleCounts = new Float64Array(locations.length);
    for (let row = 0; row < samples.length; row++)
      sampleCounts[stacks.location[samples.stack[row]!]!]! += samples.count[row]!;
    const own = new Set(chains.location.filter((_, site) => chains.function[site] === func));
    return Map.groupBy(own, (row) => `${locations.binary[row]} ${locations.nativeSymbol[row]}`)
      .values()
      .map((rows) => ({
        binary: locations.binary[rows[0]!]!,
        symbol: locations.nativeSymbol[rows[0]!]!,
        locations: rows,
        sampleCount: rows.reduce((sum, row) => sum + sampleCounts[row]!, 0),
      }))
      .toArray()
      .sort((a, b) => b.sampleCount - a.sampleCount);
  }

  #listInstructions(
    blocks: readonly Block[],
    groups: readonly LocationGroup[],
    lineIndices: readonly (number | undefined)[],
  ) {
    const profile = this.#profile;
    const { locations, nativeSymbols, branches } = profile;
    const calleeLocations = findCalleeLocations(profile, new Set(groups.flatMap((group) => group.locations)));
    const getCallees = (caller: number) =>
      Array.from(calleeLocations.get(caller) ?? [], (location) => this.#getChain(location)[0]!.name);
    if (branches.length > 0) this.#branchCounts ??= new BranchCounts(profile);
    const getSymbolLocations = indicesByKey(
      locations.nativeSymbol.map((symbol) => symbol + 1),
      nativeSymbols.length + 1,
    );

    const listed: ListedInstruction[] = [];
    for (const [blockIndex, { rows }] of blocks.entries()) {
      const { symbol } = groups[blockIndex]!;
      const indices = new Map(rows.map(({ instruction }, index) => [instruction.address, listed.length + index]));
      const getCounts =
        symbol === NONE ? undefined : this.#branchCounts?.createLookup([...getSymbolLocations(symbol + 1)]);
      for (const { instruction, locations } of rows) {
        const { flow, target, offset } = instruction;
        listed.push({
          ...instruction,
          blockIndex,
          lineIndex: lineIndices[listed.length],
          targetIndex: target && flow !== "call" ? indices.get(target.address) : undefined,
          callees: flow === "call" && !target?.name ? limitCallees(locations.flatMap(getCallees)) : undefined,
          locations: locations.length > 0 ? locations : undefined,
          ...getCounts?.(nativeSymbols.start[symbol]! + offset, flow === "branch"),
        });
      }
    }
    return listed;
  }
}
