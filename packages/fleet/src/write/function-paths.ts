import { TripleIndex } from "@perfloom/bytes";
import type { Keys } from "@perfloom/profile";
import { NONE, type StackTable } from "@perfloom/records";

/** Stacks as sequences of functions. Stacks that differ only in their lines, or in what is inlined, are one path. */
export class FunctionPaths {
  readonly #stacks: StackTable;
  readonly #sites: Keys;
  readonly #ids: BigInt64Array;
  /** Of each stack's path. Interning every stack in place of this would take ten times the memory. */
  readonly #hashes: Int32Array;
  readonly #depths: Int32Array;
  /** Keyed by hash, depth and the number of earlier paths that collide with it. */
  readonly #paths = new TripleIndex();
  readonly #canonicalStacks: number[] = [];
  /** The last path that was listed, aligned to the end, and at each depth the stack that it has there, if any. */
  readonly #listedIds: BigInt64Array;
  readonly #listedStacks: Int32Array;
  #listedDepth = 0;

  /** `ids` has the id of each key of `sites`. */
  constructor(stacks: StackTable, sites: Keys, ids: BigInt64Array) {
    const { length, parent: parents, location: locations } = stacks;
    const { first, key } = sites;
    const [hashes, depths] = [new Int32Array(length), new Int32Array(length)];
    let maxDepth = 0;
    for (let stack = 0; stack < length; stack++) {
      const parent = parents[stack]!;
      const start = first[locations[stack]!]!;
      const end = first[locations[stack]! + 1]!;
      let hash = parent === NONE ? 0 : hashes[parent]!;
      for (let site = start; site < end; site++) hash = Math.imul((hash ^ (hash >>> 15)) + key[site]! + 1, 0x9e3779b1);
      hashes[stack] = hash;
      depths[stack] = (parent === NONE ? 0 : depths[parent]!) + end - start;
      maxDepth = Math.max(maxDepth, depths[stack]!);
    }
    [this.#stacks, this.#sites, this.#ids, this.#hashes, this.#depths] = [stacks, sites, ids, hashes, depths];
    this.#listedIds = new BigInt64Array(maxDepth);
    this.#listedStacks = new Int32Array(maxDepth + 1);
  }

  /** The first stack that was given here and has the path of `stack`. */
  getCanonicalStack(stack: number): number {
    for (let collisionCount = 0; ; collisionCount++) {
      const path = this.#paths.intern(this.#hashes[stack]!, this.#depths[stack]!, collisionCount);
      if (path === this.#canonicalStacks.length) this.#canonicalStacks.push(stack);
      if (this.#isSamePath(stack, this.#canonicalStacks[path]!)) return this.#canonicalStacks[path]!;
    }
  }

  /** Leaf first, and valid until the next call, which rewrites only the frames that differ. */
  listIds(leaf: number): BigInt64Array {
    const { parent: parents, location: locations } = this.#stacks;
    const { first, key } = this.#sites;
    const ids = this.#ids;
    const listedIds = this.#listedIds;
    const listedStacks = this.#listedStacks;
    let depth = this.#depths[leaf]!;
    for (let stack = leaf; stack !== NONE; stack = parents[stack]!) {
      if (depth <= this.#listedDepth && listedStacks[depth] === stack) break;
      const location = locations[stack]!;
      for (let site = first[location + 1]! - 1, owner = stack; site >= first[location]!; site--, owner = NONE) {
        listedIds[listedIds.length - depth] = ids[key[site]!]!;
        listedStacks[depth--] = owner;
      }
    }
    this.#listedDepth = this.#depths[leaf]!;
    return listedIds.subarray(listedIds.length - this.#listedDepth);
  }

  /** Compares two stacks of equal depth, from their leaves to their common ancestor. */
  #isSamePath(left: number, right: number): boolean {
    const { parent: parents, location: locations } = this.#stacks;
    const { first, key } = this.#sites;
    let leftSite = first[locations[left]! + 1]!;
    let rightSite = first[locations[right]! + 1]!;
    while (left !== right) {
      if (key[--leftSite] !== key[--rightSite]) return false;
      if (leftSite === first[locations[left]!]) {
        left = parents[left]!;
        if (left !== NONE) leftSite = first[locations[left]! + 1]!;
      }
      if (rightSite === first[locations[right]!]) {
        right = parents[right]!;
        if (right !== NONE) rightSite = first[locations[right]! + 1]!;
      }
    }
    return true;
  }
}
