import { TripleIndex, withRoom } from "@perfloom/bytes";

/** Rows keyed by three integers, each with `width` running sums. */
export class SumTable {
  readonly keys = new TripleIndex();
  readonly #width: number;
  #sums = new Float64Array(16);

  constructor(width: number) {
    this.#width = width;
  }

  get length(): number {
    return this.keys.size;
  }

  row(first: number, second: number, third: number): number {
    const row = this.keys.intern(first, second, third);
    if ((row + 1) * this.#width > this.#sums.length) this.#sums = withRoom(this.#sums, (row + 1) * this.#width);
    return row;
  }

  add(row: number, column: number, weight: number): void {
    this.#sums[row * this.#width + column]! += weight;
  }

  sum(row: number, column: number): number {
    return this.#sums[row * this.#width + column]!;
  }

  /** One sum of every row. */
  column(column: number): Float64Array {
    const sums = new Float64Array(this.length);
    for (let row = 0; row < sums.length; row++) sums[row] = this.sum(row, column);
    return sums;
  }
}
