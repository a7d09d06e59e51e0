import type { Symbols } from "@perfloom/binaries";
import type { Address } from "@perfloom/bytes";
import type { FunctionSymbol } from "@perfloom/elf";
import { findFoldedFunctions, joinFoldedNames } from "./folding.ts";
import { type FunctionInfo, mergeFunctionInfos } from "./merge.ts";
import type { ResolvedFunction } from "./resolver.ts";
import type { DecodedFrame, DecodedFunction } from "./source-frames.ts";
import { getBaseFunctionName, isMangled } from "./symbol-names.ts";
import type { DebugQueries } from "./workers/worker-results.ts";

interface FoldedFunctions {
  name: string;
  readonly linkageName: string;
  readonly symbolNames: readonly string[];
}

/**
 * Names the functions of one binary. What a function is called can depend on copies of it that
 * are met later, so the objects that this hands out are complete only after `finish`.
 */
export class NativeFunctions {
  readonly #debugInfo: DebugQueries | undefined;
  readonly #symbols: Symbols;
  /** Both by `DecodedFunction.id`. */
  readonly #bySource = new Map<number, FunctionInfo>();
  readonly #byConcreteInstance = new Map<number, FunctionInfo | undefined>();
  readonly #bySymbol = new Map<Address, FunctionInfo>();
  /** By the address of each symbol that has aliases; undefined if they are those of one function. */
  readonly #folded = new Map<Address, FoldedFunctions | undefined>();

  constructor(debugInfo: DebugQueries | undefined, symbols: Symbols) {
    this.#debugInfo = debugInfo;
    this.#symbols = symbols;
  }

  inlined(frame: DecodedFrame): ResolvedFunction | undefined {
    return this.#complete(frame.function && this.#described(frame.function), frame);
  }

  /** The outermost function at an address, which DWARF may or may not know. */
  compiled(frame: DecodedFrame | undefined, address: Address): ResolvedFunction | undefined {
    const source = frame?.function;
    if (source && !this.#byConcreteInstance.has(source.id))
      this.#byConcreteInstance.set(source.id, this.#getConcreteInstance(source));
    return this.#complete((source && this.#byConcreteInstance.get(source.id)) ?? this.#getFromSymbol(address), frame);
  }

  /** The one function that stands for all those that were folded into `symbol`, if there are several. */
  findFolded(symbol: FunctionSymbol | undefined, hasDwarf: boolean): ResolvedFunction | undefined {
    if (!symbol?.aliases) return undefined;
    return this.#folded.getOrInsertComputed(symbol.address, () => {
      const symbolNames = findFoldedFunctions(symbol, hasDwarf ? this.#debugInfo : undefined);
      return symbolNames && { name: "", linkageName: joinFoldedNames(symbolNames, "|"), symbolNames };
    });
  }

  async finish(demangle: (names: readonly string[]) => Promise<readonly string[]>): Promise<void> {
    const folded = [...this.#folded.values()].filter((func) => func !== undefined);
    const foldedNames = (await demangle(folded.flatMap((func) => func.symbolNames))).values();
    for (const func of folded)
      func.name = joinFoldedNames(
        func.symbolNames.map(() => foldedNames.next().value!),
        " | ",
      );

    const infos = [...new Set(this.#bySource.values()), ...this.#bySymbol.values()];
    const names = await demangle(infos.map((info) => info.linkageName));
    infos.forEach((info, index) => {
      const name = names[index]!;
      // Where the demangler fails, DWARF still has the name, though not the signature.
      info.name = (isMangled(name) && info.source?.qualifiedName) || name;
    });
    mergeFunctionInfos(infos);
  }

  /** Fills in what DWARF leaves out, while the unit is still at hand. */
  #complete(info: FunctionInfo | undefined, frame: DecodedFrame | undefined): FunctionInfo | undefined {
    if (!info) return undefined;
    info.linkageName ||= info.source?.qualifiedName ?? "";
    // Assemblers and `clang -gline-tables-only` declare no files, so that of a line stands in. Where entries
    // are lost it does not, as the line may belong to a function that was inlined from elsewhere.
    if (frame?.line && this.#debugInfo?.problems.length === 0) info.file ??= frame.file;
    return info;
  }

  #described(source: DecodedFunction): FunctionInfo | undefined {
    let info = this.#bySource.get(source.id);
    if (info) return info;
    const { linkageName, declaration } = source;
    if (!linkageName && !source.name) return undefined;
    // Copies without a mangled name learn theirs from the one that has a symbol, so they share a `FunctionInfo`.
    const owner = linkageName && isMangled(linkageName) ? source.id : declaration.id;
    info = this.#bySource.get(owner) ?? createFunctionInfo(linkageName ? getBaseFunctionName(linkageName) : "", source);
    this.#bySource.set(owner, info).set(source.id, info);
    return info;
  }

  #getConcreteInstance(source: DecodedFunction): FunctionInfo | undefined {
    const info = this.#described(source);
    if (!info || (info.linked && isMangled(info.linkageName))) return info;
    const { address } = source;
    const symbol = address === undefined ? undefined : this.#symbols.at(address);
    if (!symbol || symbol.address !== address) return info;
    const name = getBaseFunctionName(symbol.name);
    const own = info.linked ? info.linkageName : source.name!;
    if (name === own || isBetterName(name, own)) {
      info.linkageName = name;
      info.linked = true;
    }
    return info;
  }

  #getFromSymbol(address: Address): FunctionInfo | undefined {
    const symbol = this.#symbols.at(address);
    if (!symbol?.name) return undefined;
    let info = this.#bySymbol.get(symbol.address);
    if (!info) {
      info = createFunctionInfo(getBaseFunctionName(symbol.name), undefined);
      info.piece = info.linkageName !== symbol.name;
      info.listedFile = () => this.#symbols.sourceFileAt?.(symbol.address);
      this.#bySymbol.set(symbol.address, info);
    }
    return info;
  }
}

function createFunctionInfo(linkageName: string, source: DecodedFunction | undefined): FunctionInfo {
  const linked = linkageName !== "";
  return { name: "", linkageName, file: source?.file, line: source?.line ?? 0, source, linked, piece: false };
}

/**
 * Whether the symbol at a function's start names it better than DWARF does: as its mangled name, or
 * as its public alias (`malloc` for `__libc_malloc`). Any other name there may belong to a different
 * function that the linker folded into this one, and would not go with this one's lines.
 */
function isBetterName(symbol: string, own: string): boolean {
  if (!isMangled(symbol)) return own.startsWith("_") && symbol.split("_").every((word) => own.includes(word));
  const identifier = /^\w*/.exec(own)![0];
  // Operators, and the most common types of the standard library, are mangled as codes.
  return !isMangled(own) && (identifier === "operator" || symbol.includes(identifier) || /^_ZNK?S[a-z]/.test(symbol));
}
