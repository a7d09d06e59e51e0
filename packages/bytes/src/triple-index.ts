import { zeros } from "./columns.ts";

/**
 * Numbers distinct triples of 32-bit integers 0, 1, 2… in order of first appearance, without
 * allocating. It stands in for a `Map` with a compound key wherever one would be hit per sample.
 */
export class TripleIndex {
  /** How many distinct triples there are. A triple is new if `intern` returns the size from before. */
  size = 0;
  #keys = new Int32Array(3 * 256);
  /**
   * Open addressing, at most half full. A slot is 0, or holds a row plus one under the bits of its hash
   * that did not choose the slot. Those tell most other triples apart without a trip to `#keys`.
   */
  #slots = new Int32Array(512);

  intern(first: number, second: number, third: number): number {
    const keys = this.#keys;
    const slots = this.#slots;
    const mask = slots.length - 1;
    const hashed = hash(first, second, third);
    for (let slot = hashed & mask; ; slot = (slot + 1) & mask) {
      const entry = slots[slot]!;
      if (entry === 0) {
        slots[slot] = (hashed & ~mask) | (this.size + 1);
        return this.#add(first, second, third);
      }
      if ((entry ^ hashed) & ~mask) continue;
      const row = (entry & mask) - 1;
      if (keys[3 * row] === first && keys[3 * row + 1] === second && keys[3 * row + 2] === third) return row;
    }
  }

  /** One member (0, 1 or 2) of the triple in `row`. */
  key(row: number, member: number): number {
    return this.#keys[3 * row + member]!;
  }

  /** One member (0, 1 or 2) of every triple. */
  column(member: number): Int32Array {
    const column = new Int32Array(this.size);
    for (let row = 0; row < column.length; row++) column[row] = this.#keys[3 * row + member]!;
    return column;
  }

  #add(first: number, second: number, third: number): number {
    const row = this.size++;
    this.#keys[3 * row] = first;
    this.#keys[3 * row + 1] = second;
    this.#keys[3 * row + 2] = third;
    if (3 * this.size === this.#keys.length) this.#grow();
    return row;
  }

  #grow(): void {
    const keys = new Int32Array(this.#keys.length * 2);
    keys.set(this.#keys);
    const slots = zeros(Int32Array, this.#slots.length * 2);
    const mask = slots.length - 1;
    for (let row = 0; row < this.size; row++) {
      const hashed = hash(keys[3 * row]!, keys[3 * row + 1]!, keys[3 * row + 2]!);
      let slot = hashed & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = (hashed & ~mask) | (row + 1);
    }
    this.#keys = keys;
    this.#slots = slots;
  }
}

function hash(first: number, second: number, third: number): number {
  const mixed = Math.imul(first, 0x9e3779b1) + Math.imul(second, 0x85ebca6b) + Math.imul(third, 0xc2b2ae35);
  const spread = Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
  return spread ^ (spread >>> 13);
}
