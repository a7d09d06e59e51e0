import type { Binaries, ImageDebugSections, Problem, Symbols } from "@perfloom/binaries";
import type { Address } from "@perfloom/bytes";
import { DebugInfo } from "@perfloom/dwarf";
import type { FunctionSymbol, GoTable } from "@perfloom/elf";
import type { Binary } from "@perfloom/records";
import { demangleNative } from "./demangle.ts";
import { createGoFrameFinder } from "./go-frames.ts";
import { locateOffsets } from "./locate-offsets.ts";
import { NativeFunctions } from "./native-functions.ts";
import type { CodeRange, ResolvedFrame, Resolver } from "./resolver.ts";
import type { DecodedFrame } from "./source-frames.ts";
import { isStub } from "./symbol-names.ts";
import { groupUnnamed, type UnnamedLocation } from "./unnamed.ts";
import type { Distribution, SymbolizeWorkers } from "./workers/symbolize-workers.ts";
import type { DebugQueries } from "./workers/worker-results.ts";

export async function prefetchNative(binaries: Binaries, binary: Binary): Promise<void> {
  const image = await binaries.image(binary);
  if (!("problem" in image)) await Promise.all([image.debugSections(), image.symbols()]);
}

/** For code that has an ELF file or a list of symbols. DWARF comes first, then symbols, then call-frame entries. */
export const nativeResolver: Resolver = async (binary, offsets, binaries, workers) => {
  const image = await binaries.image(binary);
  if ("problem" in image) return { frames: [], problems: [image] };
  const [sections, symbols] = await Promise.all([image.debugSections(), image.symbols()]);

  const { addresses, addressSymbols, sourceAddresses } = locateOffsets(image, symbols, offsets);
  const { debugInfo, shards = [] } = sections
    ? await openDebugInfo(binary, sections, sourceAddresses, addressSymbols, workers)
    : {};

  const finder = new FrameFinder(debugInfo, symbols, () => image.goTable?.());
  const frames: (ResolvedFrame | undefined)[] = [];
  for (let index = 0; index < offsets.length; index++) {
    const address = addresses[index]!;
    while (shards.length > 0 && shards[0]!.start <= address) await shards.shift()!.finish();
    if (Number.isNaN(address)) addresses[index] = offsets[index]!;
    frames.push(
      Number.isNaN(address) ? undefined : finder.findFrame(address, addressSymbols[index], offsets[index]!, index),
    );
  }
  const nativeSymbols: (CodeRange | undefined)[] = addressSymbols;
  await finder.functions.finish(workers ? (names) => workers.demangle(names) : demangleNative);

  const problems: Problem[] = [...image.problems];
  for (const { kind, detail } of debugInfo?.problems ?? []) {
    // The image reports a dwz file that it cannot find, and knows its name.
    if (kind !== "no-dwz-file") problems.push({ problem: kind === "spoiled" ? "spoiled" : "stripped", detail });
  }
  if (finder.unnamed.length > 0)
    problems.push(...groupUnnamed(await image.frameSections(), finder.unnamed, frames, nativeSymbols));
  return { frames, addresses, nativeSymbols, problems };
};

async function openDebugInfo(
  binary: Binary,
  sections: ImageDebugSections,
  addresses: Float64Array,
  symbols: readonly (FunctionSymbol | undefined)[],
  workers: SymbolizeWorkers | undefined,
): Promise<{ debugInfo: DebugQueries; shards?: Distribution["shards"] }> {
  const create = () => new DebugInfo(sections, { codeAtZero: binary.kind === "module" });
  let debugInfo = create();
  const distribution = workers?.distribute(sections, debugInfo, addresses.toSorted(), symbols);
  // Problems must be met in the same order with and without workers.
  if (debugInfo.problems.length > 0) debugInfo = create();
  // Split units keep their addresses in this section, so without it there are none.
  if (sections.section("addr")) await debugInfo.loadSplitUnits(addresses);
  return { debugInfo: distribution?.results.withFallback(debugInfo) ?? debugInfo, shards: distribution?.shards };
}

/** Turns DWARF's frames into named ones, and stands in for them with symbols. */
class FrameFinder {
  readonly functions: NativeFunctions;
  /** Where not even the outermost function has a name. */
  readonly unnamed: UnnamedLocation[] = [];
  readonly #debugInfo: DebugQueries | undefined;
  readonly #calls = new Map<DecodedFrame, ResolvedFrame | undefined>();
  readonly #symbols: Symbols;
  readonly #findGoFrame: (address: Address) => ResolvedFrame | undefined;
  #lastSymbol: FunctionSymbol | undefined;
  #last: ResolvedFrame | undefined;

  constructor(debugInfo: DebugQueries | undefined, symbols: Symbols, loadGoTable: () => GoTable | undefined) {
    this.#findGoFrame = createGoFrameFinder(loadGoTable);
    this.functions = new NativeFunctions(debugInfo, symbols);
    this.#debugInfo = debugInfo;
    this.#symbols = symbols;
  }

  findFrame(address: Address, symbol: FunctionSymbol | undefined, offset: number, index: number) {
    // A call's outermost function may be named by the symbol, so no frame is reused across symbols.
    if (symbol !== this.#lastSymbol && this.#calls.size > 0) this.#calls.clear();
    this.#lastSymbol = symbol;
    const source = isStub(symbol) ? undefined : this.#debugInfo?.lookup(address);
    const goFrame = source ? undefined : this.#findGoFrame(address);
    if (goFrame) return goFrame;
    const folded = this.#findFolded(symbol, source);
    // The lines and inlined calls are those of one of the functions, and false for the callers of the others.
    if (folded) return { function: folded };
    const frame = this.#frame(source, source?.inlinedAt && this.#call(source.inlinedAt, address), address);
    if (!frame) this.unnamed.push({ index, address, offset, source });
    return frame;
  }

  #findFolded(symbol: FunctionSymbol | undefined, source: DecodedFrame | undefined) {
    // gcc gives the cold piece of folded functions one symbol, so their entry point decides.
    if (!symbol?.name.endsWith(".cold")) return this.functions.findFolded(symbol, source?.function !== undefined);
    let outermost = source;
    while (outermost?.inlinedAt) outermost = outermost.inlinedAt;
    const entryPoint = outermost?.function?.address;
    return this.functions.findFolded(
      entryPoint === undefined ? symbol : this.#symbols.at(entryPoint),
      entryPoint !== undefined,
    );
  }

  #call(innermost: DecodedFrame, address: Address): ResolvedFrame | undefined {
    const unknown: DecodedFrame[] = [];
    let call: DecodedFrame | undefined = innermost;
    for (; call && !this.#calls.has(call); call = call.inlinedAt) unknown.push(call);
    let frame = call && this.#calls.get(call);
    for (call = unknown.pop(); call; call = unknown.pop()) {
      frame = this.#frame(call, frame, address);
      this.#calls.set(call, frame);
    }
    return frame;
  }

  #frame(source: DecodedFrame | undefined, inlinedAt: ResolvedFrame | undefined, address: Address) {
    const func = source?.inlinedAt
      ? inlinedAt && this.functions.inlined(source)
      : this.functions.compiled(source, address);
    // An inlined function whose name is lost counts towards the line that calls it.
    if (!func) return inlinedAt;
    const file = source?.file;
    const line = source?.line;
    const discriminator = source?.discriminator;
    // Neighbouring addresses often share a line, and then share the work of making its row.
    const last = this.#last;
    const isSamePosition = last?.line === line && last?.file === file && last?.discriminator === discriminator;
    if (!isSamePosition || last?.function !== func || last.inlinedAt !== inlinedAt) {
      this.#last = { function: func, file, line, discriminator, inlinedAt };
    }
    return this.#last;
  }
}
