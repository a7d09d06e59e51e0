import { type Address, addressFromHalves, decodeText } from "@perfloom/bytes";
import { type Alias, Binding, SymbolIndex } from "@perfloom/elf";

export const NEWLINE = 0x0a;
const SPACE = 0x20;
const CLOSING_BRACKET = 0x5d;
const MIN_ADDRESS_DIGITS = 8;
/** The list gives no sizes. A symbol ends at the next one, or here if the list is truncated or has a gap. */
const MAX_FUNCTION_SIZE = 128 * 1024;

/** An address, a type letter, a name, and perhaps `[module]`. */
const LINE = /^\s*[0-9a-f]+\s+([a-z?])\s+(\S+)(?:\s+\[(\S+)\])?/i;
const BINDINGS: Record<string, number> = { T: Binding.Global, t: Binding.Local, W: Binding.Weak, w: Binding.Weak };
/** These count as code, but are where it ends. */
const END_OF_CODE = /^_(?:etext|einittext|eexittext)$|^__(?:init|exit)text_end$/;

const HEX_VALUE = new Int8Array(256).fill(-1);
for (const digit of "0123456789abcdefABCDEF") HEX_VALUE[digit.charCodeAt(0)] = Number.parseInt(digit, 16);

export interface SymbolLine {
  readonly type: string;
  readonly name: string;
  readonly module: string | undefined;
}

/** Where the line after the one that holds `position` starts, or else the end of `text`. */
export function findNextLine(text: Uint8Array, position: number): number {
  return text.indexOf(NEWLINE, position) + 1 || text.length;
}

/** The address that the line at `start` begins with, if it does. */
export function parseLineAddress(text: Uint8Array, start: number): Address | undefined {
  let at = start;
  while (text[at]! <= SPACE && text[at] !== NEWLINE) at++;
  const first = at;
  let high = 0;
  let low = 0;
  for (; at < text.length && HEX_VALUE[text[at]!]! >= 0; at++) {
    high = (high << 4) | (low >>> 28);
    low = (low << 4) | HEX_VALUE[text[at]!]!;
  }
  return at - first >= MIN_ADDRESS_DIGITS && text[at]! <= SPACE ? addressFromHalves(high, low) : undefined;
}

export function parseLine(text: Uint8Array, start: number): SymbolLine | undefined {
  const [, type, name, module] = LINE.exec(decodeText(text.subarray(start, findNextLine(text, start)))) ?? [];
  return type && name ? { type, name, module } : undefined;
}

/** The kernel's own symbols in a block of the list, or its modules'. Only their addresses are parsed at first. */
export class SymbolLines {
  readonly addresses: Float64Array;
  readonly index: SymbolIndex;
  readonly #text: Uint8Array;
  readonly #starts: number[] = [];

  constructor(text: Uint8Array, owner: "kernel" | "modules") {
    this.#text = text;
    const addresses: Address[] = [];
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = findNextLine(text, start);
      if (endsWithModule(text, start, end) !== (owner === "modules")) continue;
      const address = parseLineAddress(text, start);
      if (address === undefined) continue;
      addresses.push(address);
      this.#starts.push(start);
    }
    this.addresses = new Float64Array(addresses);
    this.index = new SymbolIndex({
      addresses: this.addresses,
      alias: (row) => this.#getAlias(row),
      limit: (row) => this.addresses[row]! + MAX_FUNCTION_SIZE,
    });
  }

  line(row: number): SymbolLine | undefined {
    const start = this.#starts[row];
    return start === undefined ? undefined : parseLine(this.#text, start);
  }

  #getAlias(row: number): Alias | undefined {
    const { type = "", name = "" } = this.line(row) ?? {};
    const binding = BINDINGS[type];
    return binding === undefined || END_OF_CODE.test(name) ? undefined : { name, binding, secondary: false };
  }
}

function endsWithModule(text: Uint8Array, start: number, end: number): boolean {
  let last = end - 1;
  while (last > start && text[last]! <= SPACE) last--;
  return text[last] === CLOSING_BRACKET;
}
