import type { LineEntries } from "../code-list.ts";

/** A number that orders the positions in a script. */
export function encodePosition(line: number, column: number): number {
  return line * 2 ** 32 + column;
}

const SLAB_LENGTH = 2 ** 13;
/** A typed array with a buffer of its own costs more to create than a small table does to read. */
let slab = new Float64Array(0);
let slabUsed = 0;

/** The lines and columns in a table, as `encodePosition` gives them. */
export class PositionSet {
  readonly first: number;
  readonly last: number;
  readonly #slab: Float64Array;
  readonly #start: number;
  readonly #end: number;
  /** Most sets are only ever asked for positions outside their range. */
  #isSorted = false;

  constructor(entries: LineEntries | undefined) {
    const length = entries?.length ?? 0;
    if (slabUsed + length > slab.length) [slab, slabUsed] = [new Float64Array(Math.max(length, SLAB_LENGTH)), 0];
    const positions = slab;
    const start = slabUsed;
    let first = Infinity;
    let last = -Infinity;
    for (let entry = 0; entry < length; entry++) {
      const position = encodePosition(entries!.line(entry), entries!.discriminator(entry));
      positions[start + entry] = position;
      if (position < first) first = position;
      if (position > last) last = position;
    }
    slabUsed += length;
    this.first = first;
    this.last = last;
    this.#slab = positions;
    this.#start = start;
    this.#end = start + length;
  }

  has(position: number): boolean {
    if (position < this.first || position > this.last) return false;
    if (!this.#isSorted) this.#sort();
    const positions = this.#slab;
    let low = this.#start;
    for (let high = this.#end - 1; low < high;) {
      const middle = (low + high) >>> 1;
      if (positions[middle]! < position) low = middle + 1;
      else high = middle;
    }
    return positions[low] === position;
  }

  /** Ascending and distinct. */
  toArray(): number[] {
    const sorted = this.#sort();
    const distinct = [];
    for (let index = 0; index < sorted.length; index++)
      if (sorted[index] !== sorted[index - 1]) distinct.push(sorted[index]!);
    return distinct;
  }

  #sort(): Float64Array {
    this.#isSorted = true;
    return this.#slab.subarray(this.#start, this.#end).sort();
  }
}
