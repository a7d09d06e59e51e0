import { type Address, lastAtOrBelow } from "@perfloom/bytes";
import type { FunctionSymbol } from "@perfloom/elf";
import { once } from "../memo.ts";
import type { Symbols } from "../types.ts";
import { findNextLine, NEWLINE, parseLine, parseLineAddress, SymbolLines } from "./symbol-lines.ts";

const TAB = 0x09;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const BLOCK_SIZE = 8192;
/** A module starts at a page, and its first symbol is at most some padding further. */
const MAX_PADDING = 256;

/** Blocks of the text that cover ascending ranges of addresses. */
interface Blocks {
  readonly addresses: Address[];
  /** One more than there are blocks. */
  readonly starts: number[];
}

/**
 * A list of kernel symbols as `/proc/kallsyms` and `System.map` have it. It has over 100,000 lines,
 * of which a profile needs some hundreds, so it is parsed block by block as addresses are looked up.
 */
export class Kallsyms implements Symbols {
  /** The same bytes twice: a Buffer can search for text, while a plain array finds a byte sooner. */
  readonly #buffer: Buffer;
  readonly #text: Uint8Array;
  readonly #blocks: Blocks;
  readonly #parsed = new Map<number, SymbolLines>();
  readonly #modules: () => SymbolLines;

  /** The kernel writes its own symbols in address order, then its modules'. A list in unknown order is one block. */
  constructor(bytes: Uint8Array, { fromKernel = false } = {}) {
    const input = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const body = input.subarray(input.subarray(0, 3).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0);
    this.#buffer = body.includes("\r") ? Buffer.from(body.toString("latin1").replace(/\r\n?/g, "\n"), "latin1") : body;
    const text = new Uint8Array(this.#buffer.buffer, this.#buffer.byteOffset, this.#buffer.length);
    this.#text = text;

    const firstTab = this.#buffer.indexOf(TAB);
    const ownEnd = firstTab < 0 ? text.length : text.lastIndexOf(NEWLINE, firstTab) + 1;
    const blocks = fromKernel ? splitIntoBlocks(text.subarray(0, ownEnd)) : undefined;
    this.#blocks = blocks ?? { addresses: [0], starts: [0, text.length] };
    this.#modules = once(() => new SymbolLines(text.subarray(blocks ? ownEnd : 0), "modules"));
  }

  get isEmpty(): boolean {
    const lines = this.#getBlock(0);
    return !lines.addresses.some((_, row) => lines.line(row));
  }

  /** The kernel shows zeros to users who may not know where it is. */
  get isHidden(): boolean {
    return this.#getBlock(this.#blocks.addresses.length - 1).addresses.every((address) => address === 0);
  }

  /** Among the kernel's own symbols. */
  at(address: Address): FunctionSymbol | undefined {
    return this.#getBlock(lastAtOrBelow(this.#blocks.addresses, address)).index.at(address);
  }

  /** The address of one of the kernel's own symbols. */
  findAddress(name: string): Address | undefined {
    for (let at = this.#buffer.indexOf(name); at >= 0 && at < this.#text.length;) {
      const start = this.#text.lastIndexOf(NEWLINE, at) + 1;
      const line = parseLine(this.#text, start);
      if (line?.name === name && !line.module) return parseLineAddress(this.#text, start);
      at = this.#buffer.indexOf(name, findNextLine(this.#text, at));
    }
    return undefined;
  }

  /** The symbols of a module, if the list has it loaded at `start`. */
  findModuleSymbols(module: string, start: Address): Symbols | undefined {
    const lines = this.#modules();
    const ownership = new Map<Address, boolean>();
    const isOwn = (address: Address) =>
      ownership.getOrInsertComputed(address, () =>
        lines.index.rowsAt(address).some((row) => lines.line(row)?.module === module),
      );
    const at = (address: Address) => {
      const symbol = lines.index.at(address);
      return symbol && isOwn(symbol.address) ? symbol : undefined;
    };
    const startsThere = lines.addresses.some(
      (address) => address >= start && address < start + MAX_PADDING && isOwn(address),
    );
    return startsThere && !at(start - 1) ? { at } : undefined;
  }

  #getBlock(index: number): SymbolLines {
    const { starts } = this.#blocks;
    // The next block's first line gives the address where this one's last symbol ends.
    const text = () => this.#text.subarray(starts[index], findNextLine(this.#text, starts[index + 1]!));
    return this.#parsed.getOrInsertComputed(index, () => new SymbolLines(text(), "kernel"));
  }
}

/** Splits only where the address changes, so that aliases stay together. Undefined if the order is not as expected. */
function splitIntoBlocks(text: Uint8Array): Blocks | undefined {
  const addresses = [0];
  const starts = [0];
  for (let at = findNextLine(text, BLOCK_SIZE); at < text.length; at = findNextLine(text, at + BLOCK_SIZE)) {
    const before = parseLineAddress(text, at);
    if (before === undefined || before < addresses.at(-1)!) return undefined;
    at = findNextLine(text, at);
    const address = parseLineAddress(text, at);
    if (address === undefined || address <= before) continue;
    addresses.push(address);
    starts.push(at);
  }
  return { addresses, starts: [...starts, text.length] };
}
