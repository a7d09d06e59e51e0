import { type ByteStore, decodePaddedText, decodeText } from "@perfloom/bytes";

const PAGE_SIZE = 32 * 1024;
/** Nested templates give names of tens of kilobytes. */
const MAX_NAME_LENGTH = 1024 * 1024;

/** NUL-terminated names by offset. A large program has hundreds of megabytes of them, so pages are read on use. */
export class StringTable {
  readonly #store: ByteStore;
  readonly #pages: Uint8Array[] = [];

  constructor(store: ByteStore) {
    this.#store = store;
  }

  /** The empty string if no whole name is there. */
  at(offset: number, longest = MAX_NAME_LENGTH): string {
    if (offset >= this.#store.byteLength) return "";
    const start = offset % PAGE_SIZE;
    const page = this.#page(Math.floor(offset / PAGE_SIZE));
    const end = page.indexOf(0, start);
    if (end >= 0) return end - start < longest ? decodeText(page.subarray(start, end)) : "";
    // The name goes on past its page.
    for (const maxLength of [Math.min(PAGE_SIZE, longest), longest]) {
      const bytes = this.#readFrom(offset, maxLength);
      if (bytes.includes(0)) return decodePaddedText(bytes);
    }
    return "";
  }

  /** 0 past the end. */
  getByte(offset: number): number {
    return offset < this.#store.byteLength ? this.#page(Math.floor(offset / PAGE_SIZE))[offset % PAGE_SIZE]! : 0;
  }

  #page(index: number): Uint8Array {
    this.#pages[index] ??= this.#readFrom(index * PAGE_SIZE, PAGE_SIZE);
    return this.#pages[index];
  }

  #readFrom(offset: number, maxLength: number): Uint8Array {
    return this.#store.read(offset, Math.min(maxLength, this.#store.byteLength - offset));
  }
}
