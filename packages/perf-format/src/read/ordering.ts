import { type Block, UNTIMED } from "./block.ts";
import type { Part, StreamContext } from "./block-stream.ts";
import { Feed } from "./feed.ts";
import { RunMerger } from "./run-merger.ts";

/** Bytes held back, above which a file is indexed: if it has shown no rounds, and if it has. */
const PLAN_WITHOUT_ROUNDS = 24 * 2 ** 20;
const PLAN_WITH_ROUNDS = 160 * 2 ** 20;
/** Above this, the oldest records are emitted although earlier ones may still come. */
const MAX_HELD = 256 * 2 ** 20;
/** Bytes that it takes to keep track of a record, of a run and of a block. */
const RECORD_OVERHEAD = 14;
const RUN_OVERHEAD = 100;
const BLOCK_OVERHEAD = 1000;

/** A run's rank is its file, then its block, then its index there. */
const RANKS_PER_BLOCK = 2 ** 17;
const RANKS_PER_FILE = 2 ** 41;

/** Reads the files of a recording, and lets `merger` give out each record as soon as no earlier one can come. */
export class Ordering {
  readonly merger = new RunMerger<Block>();
  readonly feeds: Feed[];
  readonly #byTime: boolean;
  /** The blocks with records still to give, the oldest first. */
  readonly #held = new Map<Block, { feed: Feed; runs: number; bytes: number }>();
  #heldBytes = 0;
  /** Up to which key records had to be emitted early. */
  #forced = UNTIMED;

  constructor(parts: readonly Part[], context: StreamContext, byTime: boolean) {
    this.feeds = parts.map((part) => new Feed(part, context));
    this.#byTime = byTime;
  }

  /** Reads until the merger has a record to give, and returns false if none is left. Records given before become invalid. */
  async advance(): Promise<boolean> {
    this.#recycle();
    while (!this.merger.ready) {
      const feed = this.#findSlowestFeed();
      if (!feed) return false;
      const block = await feed.read();
      if (block) this.#hold(feed, block);
      if (this.#byTime) await this.#planIfNeeded();
      this.merger.limit = this.#limit();
    }
    return true;
  }

  async close(): Promise<void> {
    await Promise.all(this.feeds.map((feed) => feed.stream.close()));
  }

  #findSlowestFeed(): Feed | undefined {
    let behind: Feed | undefined;
    for (const feed of this.feeds) {
      if (!feed.ended && (!behind || (this.#byTime && feed.complete < behind.complete))) behind = feed;
    }
    return behind;
  }

  #hold(feed: Feed, block: Block): void {
    const runs = this.#byTime ? block.runs : [0, block.starts.length];
    const rank = this.feeds.indexOf(feed) * RANKS_PER_FILE + feed.blockNumber * RANKS_PER_BLOCK;
    for (let run = 1; run < runs.length; run++) this.merger.add(block, runs[run - 1]!, runs[run]!, rank + run - 1);

    const bytes =
      block.bytes.buffer.byteLength +
      BLOCK_OVERHEAD +
      RECORD_OVERHEAD * block.starts.length +
      RUN_OVERHEAD * runs.length;
    this.#held.set(block, { feed, runs: runs.length - 1, bytes });
    this.#heldBytes += bytes;
    if (block.minKey < this.#forced) {
      const limit = `${MAX_HELD / 2 ** 20} MB`;
      feed.stream.report(
        "out-of-order",
        () =>
          `some records lie more than ${limit} from their position in time order and were read late; read it from a plain file`,
      );
    }
  }

  #recycle(): void {
    for (const block of this.merger.finishedRuns.splice(0)) {
      const held = this.#held.get(block)!;
      if (--held.runs > 0) continue;
      this.#held.delete(block);
      this.#heldBytes -= held.bytes;
      held.feed.stream.recycle(block);
    }
  }

  async #planIfNeeded(): Promise<void> {
    if (this.#heldBytes < PLAN_WITHOUT_ROUNDS) return;
    for (const feed of this.feeds) {
      if (feed.canPlan && (feed.stream.scanner.rounds === 0 || this.#heldBytes > PLAN_WITH_ROUNDS)) await feed.plan();
    }
  }

  #limit(): number {
    const complete = (this.#byTime ? this.#findSlowestFeed()?.complete : undefined) ?? Number.POSITIVE_INFINITY;
    if (this.#heldBytes <= MAX_HELD) return complete;
    const [oldest] = this.#held.keys();
    if (oldest!.maxKey > complete) this.#forced = oldest!.maxKey;
    return Math.max(complete, oldest!.maxKey);
  }
}
