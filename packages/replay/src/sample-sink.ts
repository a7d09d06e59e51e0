import { withRoom } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import type { ProfileBuilder } from "@perfloom/profile";
import type { AddressSpace } from "./machine/address-space.ts";
import type { Machine } from "./machine/machine.ts";
import { Locator } from "./stacks/locator.ts";
import type { StackReader } from "./stacks/stack-reader.ts";

/** The entries that each frame takes in `ReplayedSample.frames`. */
export const FRAME_WORDS = 3;

/** One cost of one sample. The object and all that it refers to are reused for the next. */
export interface ReplayedSample {
  /** At the sample's record. */
  readonly cursor: RecordCursor;
  /** An index into the recording's `header.events`. */
  readonly event: number;
  readonly weight: number;
  /** Its row of `samples` in the profile that `replay` will return. */
  readonly row: number;
  /** For each frame that has a run-time address, leaf first: its location, and the address's high and low halves. */
  readonly frames: Int32Array;
  readonly frameCount: number;
  /** Whether its user frames come from a callchain, so that the callers' addresses are return addresses. */
  readonly isChained: boolean;
}

export type SampleSink = (sample: ReplayedSample) => void;

/** Keeps the run-time addresses that locations lose, and passes them to a sink. A replay without one pays nothing. */
export class SinkLocator extends Locator {
  readonly #sink: SampleSink;
  #frames = new Int32Array(1024);
  #length = 0;

  constructor(builder: ProfileBuilder, machine: Machine, sink: SampleSink) {
    super(builder, machine);
    this.#sink = sink;
  }

  startSample(): void {
    this.#length = 0;
  }

  override locate(space: AddressSpace, high: number, low: number, stepBack: number): number {
    const location = super.locate(space, high, low, stepBack);
    if (this.#length + FRAME_WORDS > this.#frames.length) this.#frames = withRoom(this.#frames, 2 * this.#length);
    this.#frames[this.#length++] = location;
    this.#frames[this.#length++] = high;
    this.#frames[this.#length++] = low;
    return location;
  }

  emitSample(
    cursor: RecordCursor,
    { depth, isChained }: StackReader,
    event: number,
    weight: number,
    row: number,
  ): void {
    // The ends of branch records are located after the stack.
    const frameCount = Math.min(this.#length / FRAME_WORDS, depth);
    this.#sink({ cursor, event, weight, row, frames: this.#frames, frameCount, isChained });
  }
}
