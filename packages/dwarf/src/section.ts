import { ByteReader, type ByteStore, decodeText, readAll } from "@perfloom/bytes";
import type { Budget } from "./budget.ts";
import { createParseError, hex } from "./errors.ts";

const PAGE_SIZE = 32 * 1024;
/** Pages overlap by this much, so that a small record never straddles two. */
const PAGE_OVERLAP = 512;
const MAX_STRING_LENGTH = 2 ** 20;

/** A section that is read in pieces, so that memory follows what is looked up and not the size of the file. */
export class Section {
  readonly length: number;
  readonly #name: string;
  readonly #store: ByteStore;
  readonly #littleEndian: boolean;
  readonly #budget: Budget;
  readonly #pages = new Map<number, ByteReader>();
  #lastPageNumber = -1;
  #lastPage: ByteReader | undefined;
  #whole: ByteReader | undefined;

  constructor(name: string, store: ByteStore, littleEndian: boolean, budget: Budget) {
    this.length = store.byteLength;
    this.#name = name;
    this.#store = store;
    this.#littleEndian = littleEndian;
    this.#budget = budget;
  }

  /** Reads exactly `length` bytes. Positions count from `offset`. `target` is as in `ByteStore.read`. */
  slice(offset: number, length: number, target?: Uint8Array): ByteReader {
    this.#check(offset + length);
    // A read from a file costs much the same up to the size of a page, and its neighbours are often next.
    const inOnePage = (offset % PAGE_SIZE) + length <= PAGE_SIZE + PAGE_OVERLAP;
    return new ByteReader(
      inOnePage ? this.at(offset).subarray(length) : this.#store.read(offset, length, target),
      this.#littleEndian,
    );
  }

  /** Reads `length` bytes, or as many as there are. */
  sliceUpTo(offset: number, length: number): ByteReader {
    this.#check(offset);
    return this.slice(offset, Math.min(length, this.length - offset));
  }

  /** A reader of its own for everything from `offset` on. The whole section is read once and kept. */
  from(offset: number): ByteReader {
    this.#whole ??= new ByteReader(readAll(this.#store), this.#littleEndian);
    return this.#whole.seek(offset).take(this.length - offset);
  }

  /** A shared reader that stands at `offset`, good for one small record and until the next call. */
  at(offset: number): ByteReader {
    this.#check(offset);
    const number = Math.floor(offset / PAGE_SIZE);
    if (number !== this.#lastPageNumber) {
      this.#lastPage = this.#pages.get(number) ?? this.#readPage(number);
      this.#lastPageNumber = number;
    }
    const page = this.#lastPage!;
    page.position = offset - number * PAGE_SIZE;
    return page;
  }

  string(offset: number): string {
    let reader = this.at(offset);
    let end = reader.bytes.indexOf(0, reader.position);
    for (let length = PAGE_SIZE * 2; end < 0; length *= 4) {
      if (length > MAX_STRING_LENGTH)
        throw createParseError(`the string at ${hex(offset)} of .debug_${this.#name} has no end`);
      reader = this.sliceUpTo(offset, length);
      end = reader.bytes.indexOf(0);
    }
    return decodeText(reader.bytes.subarray(reader.position, end));
  }

  #readPage(number: number): ByteReader {
    const start = number * PAGE_SIZE;
    const bytes = this.#store.read(start, Math.min(PAGE_SIZE + PAGE_OVERLAP, this.length - start));
    const page = new ByteReader(bytes, this.#littleEndian);
    this.#pages.set(number, page);
    this.#budget.keep(PAGE_SIZE, () => this.#pages.delete(number));
    return page;
  }

  #check(offset: number): void {
    if (offset >= 0 && offset <= this.length) return;
    throw createParseError(
      this.length ? `${hex(offset)} lies outside .debug_${this.#name}` : `.debug_${this.#name} is missing`,
    );
  }
}
