import { ByteReader, type ByteStore } from "@perfloom/bytes";

/** Reading this much more costs about as much as another read. */
const CHEAP_GAP = 2 ** 14;
const MIN_READ_AHEAD = 2 ** 11;
const MAX_READ_AHEAD = 2 ** 18;

/** Reads a store through a window that grows while reads follow each other closely, and shrinks when they jump. */
export class StoreWindow {
  readonly #store: ByteStore;
  #reader: ByteReader;
  #start = 0;
  #readAhead = MIN_READ_AHEAD;

  constructor(store: ByteStore, littleEndian: boolean) {
    this.#store = store;
    this.#reader = new ByteReader(new Uint8Array(0), littleEndian);
  }

  /** A reader that stands at `position`, with at least `length` bytes left. The next call moves it. */
  seek(position: number, length: number): ByteReader {
    if (position < this.#start || position + length > this.#start + this.#reader.end) this.#move(position, length);
    return this.#reader.seek(position - this.#start);
  }

  /** A reader of its own for exactly these bytes. */
  take(position: number, length: number): ByteReader {
    return this.seek(position, length).take(length);
  }

  #move(position: number, length: number): void {
    const follows = position >= this.#start && position < this.#start + this.#reader.end + CHEAP_GAP;
    this.#readAhead = follows ? Math.min(2 * this.#readAhead, MAX_READ_AHEAD) : MIN_READ_AHEAD;
    const size = Math.max(length, Math.min(this.#readAhead, this.#store.byteLength - position));
    // A read that fails may have overwritten a reused buffer.
    this.#reader.end = 0;
    this.#reader = new ByteReader(this.#store.read(position, size), this.#reader.littleEndian);
    this.#start = position;
  }
}
