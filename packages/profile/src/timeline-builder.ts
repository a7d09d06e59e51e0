import { withRoom } from "@perfloom/bytes";
import type { TimelineTable } from "@perfloom/records";

const INITIAL_ROWS = 4096;

/** Builds a profile's timeline, a sample at a time. */
export class TimelineBuilder {
  #length = 0;
  #times = new Float64Array(INITIAL_ROWS);
  #cpus = new Int32Array(INITIAL_ROWS);
  #weights = new Float64Array(INITIAL_ROWS);
  #samples = new Int32Array(INITIAL_ROWS);

  /** `sample` is the row that `ProfileBuilder.addSamples` returned. */
  add(time: number, cpu: number, weight: number, sample: number): void {
    const row = this.#length++;
    if (row === this.#times.length) this.#grow();
    this.#times[row] = time;
    this.#cpus[row] = cpu;
    this.#weights[row] = weight;
    this.#samples[row] = sample;
  }

  finish(): TimelineTable {
    const length = this.#length;
    return {
      length,
      time: this.#times.subarray(0, length),
      cpu: this.#cpus.subarray(0, length),
      weight: this.#weights.subarray(0, length),
      sample: this.#samples.subarray(0, length),
    };
  }

  /** Fourfold, as the part that is not used yet takes no memory, and each copy does. */
  #grow(): void {
    const capacity = 4 * this.#times.length;
    this.#times = withRoom(this.#times, capacity);
    this.#cpus = withRoom(this.#cpus, capacity);
    this.#weights = withRoom(this.#weights, capacity);
    this.#samples = withRoom(this.#samples, capacity);
  }
}
