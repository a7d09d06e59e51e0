// The one walk over the stacks by which every inclusive cost counts a sample once, however often it recurses.
import { withRoom } from "@perfloom/bytes";
import { NONE, type StackTable } from "@perfloom/records";

/** The key, such as a function or a binary, of each site. A site is one function at one location. */
export interface Keys {
  /** Keys run from 0 to below this. */
  readonly count: number;
  /** The sites of location `l` are `first[l]` up to `first[l + 1]`, outermost first. */
  readonly first: Int32Array;
  /** For each site. */
  readonly key: Int32Array;
}

/**
 * The stacks in depth-first order, so that those which one stack leads to follow it in a run:
 * `stack[position]` is followed by its descendants up to `end[position]`.
 */
export interface Preorder {
  readonly stack: Int32Array;
  readonly end: Int32Array;
}

export function preorder({ length, parent }: StackTable): Preorder {
  const size = new Int32Array(length).fill(1);
  for (let row = length - 1; row >= 0; row--) {
    if (parent[row] !== NONE) size[parent[row]!]! += size[row]!;
  }
  const stack = new Int32Array(length);
  const end = new Int32Array(length);
  // Where each stack's next child goes. Slot 0 is for the roots.
  const next = new Int32Array(length + 1);
  for (let row = 0; row < length; row++) {
    const position = next[parent[row]! + 1]!;
    stack[position] = row;
    end[position] = next[parent[row]! + 1] = position + size[row]!;
    next[row + 1] = position + 1;
  }
  return { stack, end };
}

/** Counts how often each key is on the stack, while stacks are visited in preorder. */
export class RecursionTracker {
  #depths: Int32Array;
  /** The open entries, outermost first: a key, and the position where it leaves the stack. */
  #entries = new Int32Array(512);
  #size = 0;

  constructor(keyCount: number) {
    this.#depths = new Int32Array(keyCount);
  }

  /** Closes the entries of the stacks that do not lead to `position`. */
  moveTo(position: number): void {
    const entries = this.#entries;
    for (; this.#size > 0 && entries[this.#size - 1]! <= position; this.#size -= 2) {
      this.#depths[entries[this.#size - 2]!]!--;
    }
  }

  /** Puts `key` on the stack until position `end`. Returns 1 unless it is there already. */
  enter(key: number, end: number): number {
    if (this.#size === this.#entries.length) this.#entries = withRoom(this.#entries, this.#size + 2);
    if (key >= this.#depths.length) this.#depths = withRoom(this.#depths, key + 1);
    this.#entries[this.#size++] = key;
    this.#entries[this.#size++] = end;
    return ++this.#depths[key]!;
  }
}

/**
 * Called for each site entered on the way to `stack`'s location, inlined ones included.
 * `caller` is the site that called it, or `NONE` at the bottom of a stack. `depth` is 1 unless its
 * key is on the stack already: an inclusive cost that counts each sample once sums depth 1 only.
 */
export type CallVisitor = (stack: number, caller: number, site: number, depth: number) => void;

/** Visits the stacks in preorder. With `totals`, it skips the subtrees whose total is 0. */
export function walkSites(
  stacks: StackTable,
  order: Preorder,
  keys: Keys,
  visit: CallVisitor,
  totals?: Float64Array,
): void {
  const { parent: parents, location: locations } = stacks;
  const { first, key } = keys;
  const tracker = new RecursionTracker(keys.count);
  for (let position = 0; position < stacks.length;) {
    const stack = order.stack[position]!;
    const end = order.end[position]!;
    if (totals?.[stack] === 0) {
      position = end;
      continue;
    }
    tracker.moveTo(position++);
    const parent = parents[stack]!;
    const location = locations[stack]!;
    let caller = parent === NONE ? NONE : first[locations[parent]! + 1]! - 1;
    for (let site = first[location]!; site < first[location + 1]!; caller = site++) {
      visit(stack, caller, site, tracker.enter(key[site]!, end));
    }
  }
}
