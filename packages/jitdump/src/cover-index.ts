import { type Address, lastAtOrBelow } from "@perfloom/bytes";
import { rank } from "./rank.ts";

/** Regions repeat every 4 GiB. */
const REGION_BITS = 20;
const REGION_SIZE = 2 ** REGION_BITS;
const REGION_COUNT = 2 ** (32 - REGION_BITS);

/**
 * Finds which of many numbered, overlapping ranges cover an address: a segment tree.
 *
 * The ranges' ends divide the address space into intervals, which are the leaves. A range is listed at the
 * few nodes that together span it, so those covering an address are listed on the way from its leaf
 * to the root. No search slows down however often an address or its neighbours were reused.
 */
export class CoverIndex {
  readonly #boundaries: Float64Array;
  /** Node `n` lists `#ranges[#listStarts[n]]` up to `#ranges[#listStarts[n + 1]]`, ascending. */
  readonly #listStarts: Int32Array;
  readonly #ranges: Int32Array;
  readonly #regions = new Uint8Array(REGION_COUNT);

  /** `bounds` holds each range's start and then its end, none of them negative. */
  constructor(bounds: Float64Array) {
    const { distinct: boundaries, ranks } = rank(bounds);
    const listStarts = new Int32Array(2 * boundaries.length + 1);
    forEachSpanningNode(ranks, boundaries.length, (node) => listStarts[node]!++);
    for (let node = 1; node < listStarts.length; node++) listStarts[node]! += listStarts[node - 1]!;
    // Each list is filled from its end, which leaves `listStarts` at its start.
    const ranges = new Int32Array(listStarts.at(-1)!);
    forEachSpanningNode(ranks, boundaries.length, (node, range) => {
      ranges[--listStarts[node]!] = range;
    });
    for (let index = 0; index < bounds.length; index += 2) {
      const end = Math.min(bounds[index + 1]!, bounds[index]! + REGION_COUNT * REGION_SIZE);
      for (let address = bounds[index]!; address < end; address += REGION_SIZE) this.#regions[getRegion(address)] = 1;
      this.#regions[getRegion(end)] = 1;
    }
    this.#boundaries = boundaries;
    this.#listStarts = listStarts;
    this.#ranges = ranges;
  }

  /** Whether any range lies in the same region as `address`. Most addresses that none covers are far from all. */
  reaches(address: Address): boolean {
    return this.#regions[getRegion(address)] === 1;
  }

  /** Of the ranges that cover `address`: the last numbered at most `limit`, and the first above it; or -1. */
  around(address: Address, limit: number): { last: number; next: number } {
    const ranges = this.#ranges;
    const piece = lastAtOrBelow(this.#boundaries, address);
    let last = -1;
    let next = -1;
    for (let node = piece < 0 ? 0 : this.#boundaries.length + piece; node > 0; node >>>= 1) {
      const start = this.#listStarts[node]!;
      const end = this.#listStarts[node + 1]!;
      let low = start;
      for (let high = end; low < high;) {
        const middle = (low + high) >>> 1;
        if (ranges[middle]! <= limit) low = middle + 1;
        else high = middle;
      }
      if (low > start) last = Math.max(last, ranges[low - 1]!);
      if (low < end && (next < 0 || ranges[low]! < next)) next = ranges[low]!;
    }
    return { last, next };
  }
}

function getRegion(address: Address): number {
  return address >>> REGION_BITS;
}

/** Goes from the last range to the first. */
function forEachSpanningNode(ranks: Int32Array, firstLeaf: number, visit: (node: number, range: number) => void): void {
  for (let range = ranks.length / 2 - 1; range >= 0; range--) {
    for (
      let low = firstLeaf + ranks[2 * range]!, high = firstLeaf + ranks[2 * range + 1]!;
      low < high;
      low >>>= 1, high >>>= 1
    ) {
      if (low & 1) visit(low++, range);
      if (high & 1) visit(--high, range);
    }
  }
}
