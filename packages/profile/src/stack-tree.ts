import { withRoom, zeros } from "@perfloom/bytes";
import type { StackTable } from "@perfloom/records";

/** Small, so that V8 has seen the tree grow before it optimizes `intern`. */
const INITIAL_ROWS = 16;
// The two words of a slot.
const HASH = 0;
/** 0 in an empty slot, as the first row is never hashed. */
const ROW = 1;

/**
 * Interns stacks. A new path is appended row after row, and found again by reading those rows in turn.
 * Only a row that does not follow its parent's is hashed.
 */
export class StackTree {
  #length = 0;
  #parents = new Int32Array(INITIAL_ROWS);
  #locations = new Int32Array(INITIAL_ROWS);
  /** Open addressing, at most half full. A hit is verified in the rows, which the next step of the path reads anyway. */
  #slots = new Int32Array(2 * INITIAL_ROWS);
  #hashedCount = 0;

  /** `parent` is `NONE` for a root. */
  intern(parent: number, location: number): number {
    const next = parent + 1;
    if (next === this.#length) return this.#append(parent, location);
    if (this.#parents[next] === parent && this.#locations[next] === location) return next;

    const slots = this.#slots;
    const mask = slots.length - 2;
    const hash = hashStep(parent, location);
    let slot = hash & mask;
    for (let row = slots[slot + ROW]!; row !== 0; row = slots[slot + ROW]!) {
      if (slots[slot + HASH] === hash && this.#parents[row] === parent && this.#locations[row] === location) return row;
      slot = (slot + 2) & mask;
    }
    slots[slot + HASH] = hash;
    slots[slot + ROW] = this.#length;
    if (4 * ++this.#hashedCount === slots.length) this.#rehash();
    return this.#append(parent, location);
  }

  /** Rows never change once written, so the table can share them. */
  table(): StackTable {
    const length = this.#length;
    return { length, parent: this.#parents.subarray(0, length), location: this.#locations.subarray(0, length) };
  }

  #append(parent: number, location: number): number {
    const row = this.#length++;
    if (row === this.#parents.length) this.#grow();
    this.#parents[row] = parent;
    this.#locations[row] = location;
    return row;
  }

  /** Fourfold, as the part that is not used yet takes no memory, and each copy does. */
  #grow(): void {
    const rows = 4 * this.#parents.length;
    this.#parents = withRoom(this.#parents, rows);
    this.#locations = withRoom(this.#locations, rows);
  }

  #rehash(): void {
    const previous = this.#slots;
    const slots = zeros(Int32Array, 2 * previous.length);
    const mask = slots.length - 2;
    this.#slots = slots;
    for (let from = 0; from < previous.length; from += 2) {
      if (previous[from + ROW] === 0) continue;
      let slot = previous[from + HASH]! & mask;
      while (slots[slot + ROW] !== 0) slot = (slot + 2) & mask;
      slots[slot + HASH] = previous[from + HASH]!;
      slots[slot + ROW] = previous[from + ROW]!;
    }
  }
}

function hashStep(parent: number, location: number): number {
  const mixed = Math.imul(Math.imul(parent, 0x9e3779b1) ^ location, 0x2c1b3c6d);
  return mixed ^ (mixed >>> 15);
}
