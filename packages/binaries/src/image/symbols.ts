import type { Address } from "@perfloom/bytes";
import { type ElfFile, FunctionSymbols, type SectionLayout, type SymbolColumns } from "@perfloom/elf";
import type { IndexCache } from "../cache/index-cache.ts";
import { once } from "../memo.ts";
import type { Symbols } from "../types.ts";
import { matchCodeRanges, type ShiftedRange } from "./debug-shift.ts";
import { reportParseError } from "./sections.ts";

/** Fewer symbols are sorted in less time than it takes to open an entry. */
const MIN_CACHED_SYMBOL_COUNT = 500;

interface IndexOptions {
  readonly layout?: SectionLayout | undefined;
  /** That of the binary together with its debug files. */
  readonly cache?: IndexCache | undefined;
}

/** The symbols of a binary and of its debug files, all by the binary's addresses. */
export function createSymbols(elf: ElfFile, debugFiles: readonly ElfFile[], options: IndexOptions): Symbols {
  const aligned: ElfFile[] = [];
  const shifted: Symbols[] = [];
  for (const debugFile of debugFiles) {
    const ranges = matchCodeRanges(elf, debugFile);
    if (ranges?.every(({ bias }) => bias === 0)) aligned.push(debugFile);
    else if (ranges) shifted.push(shiftSymbols(indexSymbols(debugFile, []), ranges));
  }
  return shifted.reduce(chainSymbols, indexSymbols(elf, aligned, options));
}

/** The index is built at the first lookup, so that a caller who only prefetches pays nothing for it. */
function indexSymbols(elf: ElfFile, debugFiles: readonly ElfFile[], { layout, cache }: IndexOptions = {}): Symbols {
  const loadIndex = () => {
    const name = `symbols ${debugFiles.length} ${layout !== undefined}`;
    const columns = cache?.readColumns(name) as SymbolColumns | undefined;
    const index = new FunctionSymbols(elf, { debugFiles, layout, columns });
    const isComplete = [elf, ...debugFiles].every((file) => file.damage.size === 0);
    if (!columns && isComplete && index.columns.rows.length >= MIN_CACHED_SYMBOL_COUNT)
      cache?.writeColumns(name, index.columns);
    return index;
  };
  const getIndex = once(() => elf.salvage("symbols", loadIndex));
  return {
    at(address) {
      try {
        return getIndex()?.at(address);
      } catch (error) {
        return reportParseError(elf, "symbols", error);
      }
    },
    sourceFileAt: (address) => elf.salvage("symbols", () => getIndex()?.sourceFileAt(address)),
  };
}

function shiftSymbols(symbols: Symbols, ranges: readonly ShiftedRange[]): Symbols {
  const findBias = (address: Address) =>
    ranges.find(({ start, size }) => start <= address && address < start + size)?.bias;
  return {
    at(address) {
      const bias = findBias(address);
      const symbol = bias === undefined ? undefined : symbols.at(address - bias);
      return symbol && { ...symbol, address: symbol.address + bias! };
    },
    sourceFileAt(address) {
      const bias = findBias(address);
      return bias === undefined ? undefined : symbols.sourceFileAt?.(address - bias);
    },
  };
}

export function chainSymbols(first: Symbols, second: Symbols): Symbols {
  return {
    at: (address) => first.at(address) ?? second.at(address),
    sourceFileAt: (address) => first.sourceFileAt?.(address) ?? second.sourceFileAt?.(address),
  };
}
