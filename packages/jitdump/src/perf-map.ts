import { type Address, addressFromBigInt } from "@perfloom/bytes";
import { type CodeList, identifyFunction, type JitFunction } from "@perfloom/runtimes";
import { CoverIndex } from "./cover-index.ts";

export interface PerfMapEntry {
  readonly address: Address;
  readonly size: number;
  readonly name: string;
}

/** `\s` takes in a byte-order mark too. */
const LINE = /^\s*(?:0x)?([\da-f]{1,16})[ \t]+(?:0x)?([\da-f]{1,16})[ \t]+(\S.*)/is;
/** So many hex digits always fit in an `Address`. */
const EXACT_DIGITS = 13;
/** An address that more entries than this cover is taken to be ambiguous. */
const MAX_OVERLAPS = 256;

/** A `/tmp/perf-PID.map` file: a line of `START SIZE name` for each piece of generated code. */
export class PerfMap {
  /** In file order. */
  readonly entries: readonly PerfMapEntry[];
  /** How many lines were neither blank nor an entry. */
  readonly skippedLines: number;
  /** The entries, as `@perfloom/runtimes` takes them. */
  readonly code: CodeList;
  readonly #index: CoverIndex;

  constructor(text: string) {
    const entries: PerfMapEntry[] = [];
    let skippedLines = 0;
    for (const line of text.split(/[\r\n]+/)) {
      const [, start, size, name] = LINE.exec(line) ?? [];
      if (name) entries.push({ address: parseHex(start!), size: parseHex(size!), name: name.trimEnd() });
      else if (line.trim()) skippedLines++;
    }
    const bounds: Address[] = [];
    for (const { address, size } of entries) bounds.push(address, address + size);
    this.entries = entries;
    this.skippedLines = skippedLines;
    this.#index = new CoverIndex(new Float64Array(bounds));
    this.code = { length: entries.length, getName: (row) => entries[row]!.name, getCode: (row) => entries[row]! };
  }

  /** The last entry that covers an address. */
  findEntry(address: Address): PerfMapEntry | undefined {
    return this.entries[this.#index.around(address, this.entries.length).last];
  }

  /** The function at an address. The file has no times, so where entries overlap they have to agree. */
  functionAt(address: Address | bigint): JitFunction | "none" | "ambiguous" {
    const target = typeof address === "bigint" ? addressFromBigInt(address) : address;
    let row = this.#index.around(target, this.entries.length).last;
    if (row < 0) return "none";
    const func = identifyFunction(this.code, row);
    for (let overlaps = 0; overlaps < MAX_OVERLAPS; overlaps++) {
      row = this.#index.around(target, row - 1).last;
      if (row < 0) return func;
      if (identifyFunction(this.code, row).id !== func.id) break;
    }
    return "ambiguous";
  }
}

function parseHex(digits: string): Address {
  return digits.length <= EXACT_DIGITS ? Number.parseInt(digits, 16) : addressFromBigInt(BigInt(`0x${digits}`));
}
