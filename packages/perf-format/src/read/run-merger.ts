// Each CPU's buffer is written in time order, so a recording is a row of sorted runs:
//
//   file order    1 4 7 | 2 3 9 | 8 12 | 10 11
//   time order    1 2 3 4 7 8 9 10 11 12
//
// Merging runs costs a comparison or two for each record, and moves no bytes. Invariant: every run
// in the heap has a record left, whose key is the run's `key`, and no run precedes its parent.

/** Items in a row, with a key for each. */
export interface Keyed {
  readonly keys: Float64Array;
}

class Run<Block extends Keyed> {
  readonly block: Block;
  readonly keys: Float64Array;
  /** Settles ties, which keeps the merge stable. */
  readonly rank: number = Number.NaN;
  readonly end: number = 0;
  next = 0;
  /** It starts as a float, so that V8 updates it in place rather than allocating each new value. */
  key = Number.NEGATIVE_INFINITY;

  constructor(block: Block, start: number, end: number, rank: number) {
    this.block = block;
    this.keys = block.keys;
    this.rank = rank;
    this.end = end;
    this.next = start;
    this.key = block.keys[start]!;
  }
}

export class RunMerger<Block extends Keyed> {
  /** Items with greater keys are held back. */
  limit = Number.NEGATIVE_INFINITY;
  /** The block of the item that `take` gave last. */
  block: Block | undefined;
  /** The block of each run that has been used up. The caller empties it. */
  readonly finishedRuns: Block[] = [];
  readonly #heap: Run<Block>[] = [];

  get ready(): boolean {
    return this.#heap.length > 0 && this.#heap[0]!.key <= this.limit;
  }

  /** Adds the items of `block` from `start` up to `end`. Of equal keys, the one of the lower rank goes first. */
  add(block: Block, start: number, end: number, rank: number): void {
    const heap = this.#heap;
    const run = new Run(block, start, end, rank);
    let offset = heap.length;
    for (; offset > 0 && precedes(run, heap[(offset - 1) >> 1]!); offset = (offset - 1) >> 1)
      heap[offset] = heap[(offset - 1) >> 1]!;
    heap[offset] = run;
  }

  /** The index in `block` of the item with the least key, or -1 if none is within the limit. */
  take(): number {
    const heap = this.#heap;
    if (heap.length === 0) return -1;
    const run = heap[0]!;
    if (run.key > this.limit) return -1;
    this.block = run.block;
    const index = run.next++;
    if (run.next < run.end) {
      run.key = run.keys[run.next]!;
      this.#sink(run);
    } else {
      this.finishedRuns.push(run.block);
      const last = heap.pop()!;
      if (last !== run) this.#sink(last);
    }
    return index;
  }

  /** Puts `run` at the top, and lets it sift down. */
  #sink(run: Run<Block>): void {
    const heap = this.#heap;
    let offset = 0;
    for (let child = 1; child < heap.length; child = 2 * offset + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1]!, heap[child]!)) child++;
      const first = heap[child]!;
      if (precedes(run, first)) break;
      heap[offset] = first;
      offset = child;
    }
    heap[offset] = run;
  }
}

function precedes(a: Run<Keyed>, b: Run<Keyed>): boolean {
  // Ties are rare, so code that only they run would deoptimize its callers at the first one.
  const winsTie = a.rank < b.rank;
  return a.key < b.key || (a.key === b.key && winsTie);
}
