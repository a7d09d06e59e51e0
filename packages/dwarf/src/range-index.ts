import { type Address, orderBy } from "@perfloom/bytes";

// A range is four consecutive numbers, so that an index holds no objects, and is stored as it is.
const START = 0;
const END = 1;
const VALUE = 2;
/** The position of the nearest earlier range that ends later, or a negative number. */
const OUTER = 3;
const STRIDE = 4;

/** Finds what covers an address, among ranges that may nest, overlap or coincide. Values are offsets in a section. */
export class RangeIndex {
  #ranges: number[] | Float64Array;
  #isLinked = true;
  #isAscending = true;

  /** Given the result of `toColumn`, it is complete, and takes no more ranges. */
  constructor(column?: Float64Array) {
    this.#ranges = column ?? [];
  }

  add(start: Address, end: Address, value: number): void {
    const ranges = this.#ranges as number[];
    if (ranges.length > 0 && start < ranges[ranges.length - STRIDE + START]!) this.#isAscending = false;
    this.#isLinked = false;
    ranges.push(start, end, value, -1);
  }

  toColumn(): Float64Array {
    if (!this.#isLinked) this.#link();
    return new Float64Array(this.#ranges);
  }

  /** The value whose range starts nearest, and of several such the one that was added last. */
  find(address: Address): number | undefined {
    const position = this.#findCovering(this.#findLastStarting(address), address);
    return position < 0 ? undefined : this.#ranges[position + VALUE];
  }

  /** As `find`, but of several the one that was added first. */
  findFirst(address: Address): number | undefined {
    let found = this.#findCovering(this.#findLastStarting(address), address);
    if (found < 0) return undefined;
    const ranges = this.#ranges;
    for (let position = found; position >= 0 && ranges[position + START] === ranges[found + START];) {
      found = position;
      position = this.#findCovering(position - STRIDE, address);
    }
    return ranges[found + VALUE];
  }

  /** Every value that covers an address, in the order of their starts and then of their adding. */
  findAll(address: Address): number[] {
    const values: number[] = [];
    let position = this.#findCovering(this.#findLastStarting(address), address);
    for (; position >= 0; position = this.#findCovering(position - STRIDE, address))
      values.push(this.#ranges[position + VALUE]!);
    return values.length > 1 ? values.reverse() : values;
  }

  visit(visit: (start: Address, end: Address, value: number) => void): void {
    const ranges = this.#ranges;
    for (let position = 0; position < ranges.length; position += STRIDE)
      visit(ranges[position + START]!, ranges[position + END]!, ranges[position + VALUE]!);
  }

  #findLastStarting(address: Address): number {
    if (!this.#isLinked) this.#link();
    const ranges = this.#ranges;
    let low = 0;
    for (let high = (ranges.length / STRIDE) | 0; low < high;) {
      const middle = (low + high) >>> 1;
      if (ranges[middle * STRIDE + START]! <= address) low = middle + 1;
      else high = middle;
    }
    return (low - 1) * STRIDE;
  }

  /** The position of the last range up to `from` that reaches past `address`, or a negative number. */
  #findCovering(from: number, address: Address): number {
    const ranges = this.#ranges;
    let position = from;
    while (position >= 0 && ranges[position + END]! <= address) position = ranges[position + OUTER]! | 0;
    return position;
  }

  #link(): void {
    if (!this.#isAscending) this.#ranges = sortRanges(this.#ranges);
    const ranges = this.#ranges;
    for (let position = 0; position < ranges.length; position += STRIDE)
      ranges[position + OUTER] = this.#findCovering(position - STRIDE, ranges[position + END]!);
    this.#isLinked = this.#isAscending = true;
  }
}

function sortRanges(ranges: ArrayLike<number>): number[] {
  const starts: Address[] = [];
  for (let position = 0; position < ranges.length; position += STRIDE) starts.push(ranges[position + START]!);
  const order = orderBy(starts);
  const sorted: number[] = [];
  for (let index = 0; index < order.length; index++) {
    const position = order[index]! * STRIDE;
    sorted.push(ranges[position + START]!, ranges[position + END]!, ranges[position + VALUE]!, -1);
  }
  return sorted;
}
