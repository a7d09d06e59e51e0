import { type Address, lastAtOrBelow, orderBy } from "@perfloom/bytes";
import { type Alias, selectBestAlias } from "./aliases.ts";

export interface FunctionSymbol {
  readonly name: string;
  readonly address: Address;
  readonly size: number;
  /** All the symbols that cover this code, if there are several: aliases of one function, or folded functions. */
  readonly aliases?: readonly Alias[];
  /** Set with `aliases`: whether the linker that wrote the file has identical code folding. */
  readonly hasFoldingLinker?: boolean;
}

/** Symbols in any order, as columns. Names are asked for only when an address needs them. */
export interface SymbolRows {
  readonly addresses: Float64Array;
  /** 0 where the size is unknown. Without this column, none is known. */
  readonly sizes?: Float64Array;
  /** Undefined for a row that names no code, and only ends the symbol before it. */
  alias(row: number): Alias | undefined;
  /** The furthest that a symbol of unknown size may reach if no other symbol comes first. */
  limit(row: number): Address;
  /** Whether a symbol of unknown size is a label within the code of the one before it, `previousRow`. */
  isLabel?(row: number, previousRow: number): boolean;
  /** Given for files in which functions may be folded, and makes symbols list their `aliases`. */
  hasFoldingLinker?(): boolean;
}

/** Symbols in address order. */
export type SortedSymbols = {
  readonly rows: Int32Array;
  readonly starts: Float64Array;
  /** The same as the start if the size is unknown. */
  readonly ends: Float64Array;
  /** The nearest earlier index whose size covers this one's start. */
  readonly enclosing: Int32Array;
};

const NONE = -1;

/**
 * Finds the function that covers an address. The innermost symbol with a size wins. One without a size,
 * as hand-written assembly has, reaches up to the next symbol that is no label, unless it is a label inside a sized one.
 */
export class SymbolIndex {
  readonly #rows: SymbolRows;
  // The columns of `SortedSymbols`:
  readonly #row: Int32Array;
  readonly #starts: Float64Array;
  readonly #ends: Float64Array;
  readonly #enclosing: Int32Array;
  readonly #found = new Map<number, FunctionSymbol | undefined>();
  /** The result of the last search. Callers ask in ascending order, and mostly several times for one symbol. */
  #lastNearest = NONE;

  constructor(rows: SymbolRows, sorted = sortSymbols(rows.addresses, rows.sizes)) {
    this.#rows = rows;
    this.#row = sorted.rows;
    this.#starts = sorted.starts;
    this.#ends = sorted.ends;
    this.#enclosing = sorted.enclosing;
  }

  at(address: Address): FunctionSymbol | undefined {
    const nearest = this.#findNearest(address);
    if (nearest === NONE) return undefined;
    const index = this.#isUnbounded(nearest) ? nearest : findCovering(nearest, address, this.#ends, this.#enclosing);
    if (index === NONE) return undefined;
    let symbol = this.#found.get(index);
    if (!symbol && !this.#found.has(index)) {
      this.#resolve(index);
      symbol = this.#found.get(index);
    }
    return symbol && address < symbol.address + symbol.size ? symbol : undefined;
  }

  /** The rows of the symbols that start exactly at `address`. */
  rowsAt(address: Address): number[] {
    const last = lastAtOrBelow(this.#starts, address);
    return this.#starts[last] === address ? this.#getRowsUpTo(last, address) : [];
  }

  #findNearest(address: Address): number {
    const starts = this.#starts;
    const last = this.#lastNearest;
    const isSame = last !== NONE && last + 1 < starts.length && starts[last]! <= address && address < starts[last + 1]!;
    if (!isSame) this.#lastNearest = lastAtOrBelow(starts, address);
    return this.#lastNearest;
  }

  /** Caches the symbol at `index`, and for one of unknown size also at its labels. */
  #resolve(index: number): void {
    const starts = this.#starts;
    if (this.#ends[index] !== starts[index]) {
      this.#found.set(index, this.#createSymbol(index, this.#ends[index]!));
      return;
    }
    let first = index;
    while (this.#isLabel(first)) first = this.#findPrevious(first);
    const members = [first];
    let next = first + 1;
    for (; next < starts.length; next++) {
      if (starts[next + 1] === starts[next]) continue;
      if (!this.#isLabel(next)) break;
      members.push(next);
    }
    const end = Math.min(starts[next] ?? Infinity, this.#rows.limit(this.#row[members.at(-1)!]!));
    const symbol = this.#createSymbol(first, end);
    for (const member of members) this.#found.set(member, symbol);
  }

  /** Whether all the symbols at one address, of which `index` is the last, continue a symbol of unknown size. */
  #isLabel(index: number): boolean {
    const previous = this.#findPrevious(index);
    if (previous === NONE || !this.#rows.isLabel || !this.#isUnbounded(index) || !this.#isUnbounded(previous))
      return false;
    const [start, previousRow] = [this.#starts[index]!, this.#row[previous]!];
    if (this.#rows.limit(previousRow) <= start) return false;
    return this.#getRowsUpTo(index, start).every((row) => this.#rows.isLabel!(row, previousRow));
  }

  /** The last index with a lower address. */
  #findPrevious(index: number): number {
    return lastAtOrBelow(this.#starts, this.#starts[index]! - 1);
  }

  /** Whether the size is unknown, and no other symbol's size covers it. */
  #isUnbounded(index: number): boolean {
    return this.#ends[index] === this.#starts[index] && this.#enclosing[index] === NONE;
  }

  #createSymbol(index: number, end: Address): FunctionSymbol | undefined {
    const address = this.#starts[index]!;
    const aliases: Alias[] = [];
    for (const row of this.#getRowsUpTo(index, this.#ends[index]!)) {
      const alias = this.#rows.alias(row);
      if (alias) aliases.push(alias);
    }
    const best = selectBestAlias(aliases);
    if (!best) return undefined;
    const symbol = { name: best.name, address, size: end - address };
    if (!this.#rows.hasFoldingLinker || aliases.every(({ name }) => name === best.name)) return symbol;
    return { ...symbol, aliases, hasFoldingLinker: this.#rows.hasFoldingLinker() };
  }

  /** The rows, up to the index `last`, that share its start and reach at least to `end`. */
  #getRowsUpTo(last: number, end: Address): number[] {
    const rows: number[] = [];
    for (let index = last; this.#starts[index] === this.#starts[last]; index--) {
      if (this.#ends[index]! >= end) rows.push(this.#row[index]!);
    }
    return rows.reverse();
  }
}

export function sortSymbols(addresses: Float64Array, sizes: Float64Array | undefined): SortedSymbols {
  const rows = sortByAddress(addresses);
  const starts = new Float64Array(rows.length);
  const ends = new Float64Array(rows.length);
  const enclosing = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    const start = addresses[row]!;
    starts[index] = start;
    ends[index] = sizes ? start + sizes[row]! : start;
    enclosing[index] = findCovering(index - 1, start, ends, enclosing);
  }
  return { rows, starts, ends, enclosing };
}

/** Walks outwards from an index to the first whose size covers `address`. */
function findCovering(from: number, address: Address, ends: Float64Array, enclosing: Int32Array): number {
  let index = from;
  while (index !== NONE && ends[index]! <= address) index = enclosing[index]!;
  return index;
}

/** Packs each address with its row into one number, as the native sort is many times faster than a comparator. */
function sortByAddress(addresses: Float64Array): Int32Array {
  const { length } = addresses;
  const base = addresses[0]!;
  const keys = new Float64Array(length);
  for (let row = 0; row < length; row++) keys[row] = (addresses[row]! - base) * length + row;
  keys.sort();
  if (Math.max(-keys[0]!, keys[length - 1]!) > 2 ** 52) return orderBy(addresses);
  const order = new Int32Array(length);
  for (let index = 0; index < length; index++) order[index] = keys[index]! - Math.floor(keys[index]! / length) * length;
  return order;
}
