/** The key of a record without a time. It goes before all others. */
export const UNTIMED = Number.NEGATIVE_INFINITY;

/** The whole records of one chunk. */
export interface Block {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  /** For each record: its offset, its event's index, and its time less a fixed origin. */
  readonly starts: Int32Array;
  readonly events: Uint16Array;
  readonly keys: Float64Array;
  /** Where each run of rising keys starts, and then the number of records. */
  readonly runs: readonly number[];
  /** The least key that is a time, and the greatest key. */
  readonly minKey: number;
  readonly maxKey: number;
}

const MAX_BLOCK_RECORDS = 2 ** 17;

/** Columns for the block being built. A block is built without a pause, so all builders share them. */
const starts = new Int32Array(MAX_BLOCK_RECORDS);
const events = new Uint16Array(MAX_BLOCK_RECORDS);
const keys = new Float64Array(MAX_BLOCK_RECORDS);

/** Collects the records of one block after another. */
export class BlockBuilder {
  count = 0;
  /** The key of the last record, even if that was in an earlier block. */
  lastKey = UNTIMED;
  /** Where each run but the first starts. */
  #breaks: number[] = [];

  get isFull(): boolean {
    return this.count === MAX_BLOCK_RECORDS;
  }

  /** Where the last record starts. */
  get lastStart(): number | undefined {
    return starts[this.count - 1];
  }

  add(start: number, event: number, key: number): void {
    const index = this.count++;
    if (key < this.lastKey && index > 0) this.#breaks.push(index);
    starts[index] = start;
    events[index] = event;
    keys[index] = this.lastKey = key;
  }

  dropLast(): void {
    if (this.#breaks.at(-1) === --this.count) this.#breaks.pop();
    this.lastKey = keys[this.count - 1] ?? UNTIMED;
  }

  /** The greatest key of the records from number `from` on, which one of their runs ends in. */
  maxKeyFrom(from: number): number {
    let max = from < this.count ? this.lastKey : UNTIMED;
    for (let run = this.#breaks.length - 1; run >= 0 && this.#breaks[run]! > from; run--) {
      max = Math.max(max, keys[this.#breaks[run]! - 1]!);
    }
    return max;
  }

  finish(bytes: Uint8Array, view: DataView): Block {
    const { count } = this;
    const runs = count > 0 ? [0, ...this.#breaks, count] : [0];
    let minKey = Number.POSITIVE_INFINITY;
    for (let run = 1; run < runs.length; run++) {
      let first = runs[run - 1]!;
      while (first < runs[run]! && keys[first] === UNTIMED) first++;
      if (first < runs[run]!) minKey = Math.min(minKey, keys[first]!);
    }
    const maxKey = this.maxKeyFrom(0);
    this.count = 0;
    this.#breaks = [];
    return {
      bytes,
      view,
      starts: starts.slice(0, count),
      events: events.slice(0, count),
      keys: keys.slice(0, count),
      runs,
      minKey,
      maxKey,
    };
  }
}
