import { lastAtOrBelow } from "@perfloom/bytes";
import type { JitFunction } from "../jit-function.ts";
import { findOwnRanges } from "./function-ranges.ts";
import type { Origin, SourceMap } from "./source-map.ts";

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;
const WORD_CHARACTER = /[\w$]/;
/** How a function starts if not with its parameter list: a class with no constructor, or an arrow function. */
const OTHER_FUNCTION_START = /class\b|async\b|[^\s=(){};,]+(?:\s|\/\*.*?\*\/)*=>/y;
const BEFORE_CLASS_MEMBER = /(?:[{};\n\r]|\*\/)[ \t]*$/;
/** Words before a parameter list that are not the function's name. */
const KEYWORD = /^(?:function|constructor|async|return|yield|await|default|else|case|do|in|of|new|throw|typeof|void)$/;
const MAX_NAME_LENGTH = 256;
const PRECEDING_WORD = /(?<=(?<![\w$\\.])([a-z_$][\w$]{0,255}))/iy;

/** The text of a script that V8 compiled. Lines and columns count from 1. */
export class Script {
  readonly #text: string;
  readonly #ownRanges = new Map<number, number[]>();
  #lineStarts: number[] | undefined;
  map: SourceMap | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  /** The position in the original source, if there is a source map and it covers the position. */
  findOrigin(line: number, column: number): Origin | undefined {
    return line > 0 ? this.map?.findOrigin(line, column) : undefined;
  }

  /** A function's name before it was minified. V8's position of a function is its parameter list, right after its name. */
  findOriginalName({ name, line, column }: JitFunction): string | undefined {
    const nameColumn = column - name.length;
    if (!this.map || nameColumn < 1 || !this.#text.startsWith(name, this.#getIndex(line, nameColumn))) return undefined;
    return this.map.findName(line, nameColumn);
  }

  /** Whether the text has a function of this name at this position, as it must if V8 compiled this text. */
  hasFunction({ name, line, column }: JitFunction): boolean {
    // Top-level code starts anywhere, as do synthetic functions such as `<static_initializer>`.
    if (column === 0 || (line === 1 && column === 1) || name.startsWith("<")) return true;
    const index = this.#getIndex(line, column);
    if (this.#text[index] !== "(") {
      OTHER_FUNCTION_START.lastIndex = index;
      const preceding = this.#text.slice(Math.max(index - MAX_NAME_LENGTH, 0), index);
      // The function that initializes a class's fields starts at the first of them.
      return (
        this.hasToken(line, column) && (OTHER_FUNCTION_START.test(this.#text) || BEFORE_CLASS_MEMBER.test(preceding))
      );
    }
    PRECEDING_WORD.lastIndex = index;
    const word = PRECEDING_WORD.exec(this.#text)?.[1];
    return word === undefined || KEYWORD.test(word) || name.endsWith(word);
  }

  hasToken(line: number, column: number): boolean {
    const text = this.#text;
    const index = this.#getIndex(line, column);
    if (!text[index]?.trim()) return false;
    return !(WORD_CHARACTER.test(text[index]!) && WORD_CHARACTER.test(text[index - 1] ?? ""));
  }

  /** Whether a token starts or ends at a position, as one does at each that V8 gives. */
  isTokenBoundary(line: number, column: number): boolean {
    const index = this.#getIndex(line, column);
    const isAtEnd = !this.#text[index]?.trim();
    // A script's implicit return is at its end.
    if (isAtEnd && line > 0 && index >= this.#text.length - 1) return true;
    return isAtEnd ? !!this.#text[index - 1]?.trim() : this.hasToken(line, column);
  }

  /** Whether a position lies in the source of `func`, and not in that of a function inside it. */
  isInFunction(func: JitFunction, line: number, column: number): boolean {
    const start = this.#getIndex(func.line, Math.max(func.column, 1));
    const index = this.#getIndex(line, column);
    const ranges = this.#ownRanges.getOrInsertComputed(start, () => findOwnRanges(this.#text, start));
    return lastAtOrBelow(ranges, index) % 2 === 0;
  }

  /** The end of the text if there is no such position. */
  #getIndex(line: number, column: number): number {
    const text = this.#text;
    this.#lineStarts ??= findLineStarts(text);
    const index = (this.#lineStarts[line - 1] ?? Infinity) + column - 1;
    return index < (this.#lineStarts[line] ?? text.length) ? index : text.length;
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  while (LINE_BREAK.test(text)) starts.push(LINE_BREAK.lastIndex);
  return starts;
}
