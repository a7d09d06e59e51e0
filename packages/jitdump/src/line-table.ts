import type { JitInlining } from "@perfloom/records";
import type { DebugEntries } from "./debug-entries.ts";

export interface SourceLine {
  /** Where its code starts, from the start of the function. */
  readonly offset: number;
  /** Empty if the writer corrupted it. */
  readonly file: string;
  readonly line: number;
  /** V8 writes the column here, counting from 1. */
  readonly discriminator: number;
}

/** A function's lines by offset in its code, in ascending order, with the writer's address shift taken out. */
export class LineTable {
  readonly #entries: DebugEntries;
  readonly #shift: number;
  /** The entries that lie in the code, ordered by offset; undefined if they are the first `length` entries. */
  readonly #order: number[] | undefined;
  readonly length: number;

  constructor(entries: DebugEntries, shift: number, codeSize: number) {
    this.#entries = entries;
    this.#shift = shift;
    let length = 0;
    let isInOrder = true;
    for (let entry = 0, previous = 0; entry < entries.length; entry++) {
      const offset = entries.offset(entry) - shift;
      if (offset < 0 || offset >= codeSize) continue;
      if (offset < previous || length++ < entry) isInOrder = false;
      previous = offset;
    }
    this.#order = isInOrder ? undefined : sortEntries(entries, shift, codeSize);
    this.length = this.#order?.length ?? length;
  }

  /** The row that covers an offset in the code, or -1 before the first. */
  rowAt(offset: number): number {
    let low = 0;
    for (let high = this.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.offset(middle) <= offset) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  offset(row: number): number {
    return this.#entries.offset(this.#getEntry(row)) - this.#shift;
  }

  line(row: number): number {
    return Math.max(this.#entries.line(this.#getEntry(row)), 0);
  }

  discriminator(row: number): number {
    return this.#entries.discriminator(this.#getEntry(row));
  }

  file(row: number): string {
    return this.#entries.file(this.#getEntry(row));
  }

  /** The line that covers an offset in the code. */
  at(offset: number): SourceLine | undefined {
    const row = this.rowAt(offset);
    if (row < 0) return undefined;
    return {
      offset: this.offset(row),
      file: this.file(row),
      line: this.line(row),
      discriminator: this.discriminator(row),
    };
  }

  inlining(): JitInlining | undefined {
    return this.#entries.inlining();
  }

  #getEntry(row: number): number {
    return this.#order ? this.#order[row]! : row;
  }
}

function sortEntries(entries: DebugEntries, shift: number, codeSize: number): number[] {
  const offsets = Array.from({ length: entries.length }, (_, entry) => entries.offset(entry) - shift);
  const order = [...offsets.keys()].filter((entry) => offsets[entry]! >= 0 && offsets[entry]! < codeSize);
  return order.sort((a, b) => offsets[a]! - offsets[b]!);
}
