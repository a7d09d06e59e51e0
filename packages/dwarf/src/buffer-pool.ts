/** A buffer is this much larger than its first use, so that it fits the next unit of about that size. */
const HEADROOM = 1.25;
const MAX_FREE_COUNT = 2;

/** Recycles large buffers. Left to the garbage collector they pile up, and each new one takes a page fault per 4 KiB. */
export class BufferPool {
  /** False once a store has ignored a buffer, as one in memory does. */
  isUseful = true;
  readonly #free: ArrayBufferLike[] = [];

  acquire(length: number): Uint8Array {
    const index = this.#free.findIndex(({ byteLength }) => byteLength >= length && byteLength <= 2 * length);
    const buffer = index < 0 ? new ArrayBuffer(Math.ceil(length * HEADROOM)) : this.#free.splice(index, 1)[0]!;
    return new Uint8Array(buffer, 0, length);
  }

  release({ buffer }: Uint8Array): void {
    if (this.#free.push(buffer) > MAX_FREE_COUNT) this.#free.shift();
  }
}
