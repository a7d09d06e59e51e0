import { withRoom } from "@perfloom/bytes";
import type { ThreadStateTable } from "@perfloom/records";

/** Builds `Profile.threadStates`, an interval at a time. */
export class ThreadStateBuilder {
  #length = 0;
  #threads = new Int32Array(0);
  #starts = new Float64Array(0);
  #ends = new Float64Array(0);
  #states = new Int32Array(0);

  add(thread: number, start: number, end: number, state: number): void {
    const row = this.#length++;
    if (row === this.#threads.length) this.#grow();
    this.#threads[row] = thread;
    this.#starts[row] = start;
    this.#ends[row] = end;
    this.#states[row] = state;
  }

  /** `origin` is subtracted from every time. */
  finish(origin: number): ThreadStateTable {
    const length = this.#length;
    const [start, end] = [this.#starts.subarray(0, length), this.#ends.subarray(0, length)];
    for (let row = 0; row < length; row++) {
      start[row]! -= origin;
      end[row]! -= origin;
    }
    return { length, thread: this.#threads.subarray(0, length), start, end, state: this.#states.subarray(0, length) };
  }

  /** Fourfold, as the part that is not used yet takes no memory, and each copy does. */
  #grow(): void {
    const capacity = 4 * this.#length;
    this.#threads = withRoom(this.#threads, capacity);
    this.#starts = withRoom(this.#starts, capacity);
    this.#ends = withRoom(this.#ends, capacity);
    this.#states = withRoom(this.#states, capacity);
  }
}
