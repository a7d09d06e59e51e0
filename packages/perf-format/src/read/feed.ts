import { type Block, UNTIMED } from "./block.ts";
import { BlockStream, type Part, type StreamContext } from "./block-stream.ts";

/** A block still to be read. No record from it on has a key below `minKey`. */
interface Planned {
  /** Its number in the file. */
  number: number;
  position: number;
  minKey: number;
}

/**
 * One file's blocks, and how far in time they are complete. The rounds tell that, until `plan` is
 * called: then an index of the blocks does, at the price of reading the file twice.
 */
export class Feed {
  readonly stream: BlockStream;
  ended = false;
  /** The number in the file of the last block. */
  blockNumber = -1;
  readonly #context: StreamContext;
  /** The next block is the last. */
  #plan: Planned[] | undefined;
  #jumps = false;
  /** How far it had come when it was planned, and by how much each planned block is taken to advance that. */
  #plannedPosition = 0;
  #step = 0;

  constructor(part: Part, context: StreamContext) {
    this.stream = new BlockStream(part, context);
    this.#context = context;
  }

  /** Every record with a key up to this has been read. */
  get complete(): number {
    if (this.ended) return Number.POSITIVE_INFINITY;
    if (!this.#plan) return this.stream.scanner.complete;
    return (this.#plan.at(-1)?.minKey ?? Number.POSITIVE_INFINITY) - 1;
  }

  get bytesRead(): number {
    return this.#jumps ? Math.round(this.#plannedPosition) : this.stream.position;
  }

  get canPlan(): boolean {
    return !this.ended && !this.#plan && this.stream.part.seekable;
  }

  async read(): Promise<Block | undefined> {
    const planned = this.#plan?.pop();
    if (planned && this.#jumps) this.stream.seek(planned.position);
    const block = planned || !this.#plan ? await this.stream.read() : undefined;
    this.blockNumber = planned?.number ?? this.blockNumber + 1;
    this.#plannedPosition += block ? this.#step : 0;
    this.ended = !block;
    return block;
  }

  async plan(): Promise<void> {
    const survey = new BlockStream(this.stream.part, this.#context);
    const blocks: Planned[] = [];
    try {
      for (let number = 0, block = await survey.read(); block; number++, block = await survey.read()) {
        const minKey = block.minKey === Number.POSITIVE_INFINITY ? (blocks.at(-1)?.minKey ?? UNTIMED) : block.minKey;
        if (number > this.blockNumber) blocks.push({ number, position: survey.blockPosition, minKey });
        survey.recycle(block);
      }
    } finally {
      await survey.close();
    }

    this.#plannedPosition = this.stream.position;
    this.#step = (survey.position - this.stream.position) / blocks.length;
    this.#jumps = survey.canSeek;
    if (this.#jumps) blocks.sort((a, b) => a.minKey - b.minKey || a.number - b.number);
    this.#plan = blocks.reverse();
    // Where blocks must be read in file order, a later one may hold an earlier time.
    let min = Number.POSITIVE_INFINITY;
    for (const block of this.#plan) min = block.minKey = Math.min(min, block.minKey);
  }
}
