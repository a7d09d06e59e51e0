/** These stay whatever their size, as lookups can go back and forth between a few huge units. */
const MIN_KEPT = 4;

/** Bounds the memory of things that can be made again, by dropping the oldest. */
export class Budget {
  readonly #kept: { size: number; drop: () => void }[] = [];
  readonly #maxSize: number;
  #size = 0;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  /** Accounts for something new. `drop` is called when it is evicted. */
  keep(size: number, drop: () => void): void {
    this.#kept.push({ size, drop });
    this.#size += size;
    while (this.#size > this.#maxSize && this.#kept.length > MIN_KEPT) {
      const oldest = this.#kept.shift()!;
      this.#size -= oldest.size;
      oldest.drop();
    }
  }
}
