import { ByteReader, decodePaddedText, highHalf, lowHalf, PerfloomError } from "@perfloom/bytes";
import type { JitInlining } from "@perfloom/records";
import { readInlining, startsInlining } from "./inlining.ts";

/** An entry's address, line and discriminator; its file name follows. */
const FIXED_SIZE = 16;
/** Writers pad a record to a multiple of 8 bytes at most. */
const MAX_PADDING = 7;
const MAX_CODE_SIZE = 2 ** 32;
/** A file name of this one byte stands for the previous entry's. */
const SAME_FILE = 0xff;

/** The entries of a debug record, each decoded when it is asked for. */
export class DebugEntries {
  readonly length: number;
  readonly #reader: ByteReader;
  /** The halves of the code's address. */
  readonly #codeHigh: number;
  readonly #codeLow: number;
  /** Where the first entry starts. */
  readonly #position: number;
  /** The size of each entry; 0 if sizes differ. */
  readonly #entrySize: number;
  /** If sizes differ: where each entry starts, and where the last one ends. */
  readonly #starts: number[] | undefined;
  readonly #hasCorruptNames: boolean;
  /** The last result of `file`. */
  #fileEntry = -1;
  #fileStart = -1;
  #fileName = "";

  /** `reader` holds the record's payload. */
  constructor(reader: ByteReader) {
    this.#reader = reader;
    const addressOffset = reader.skip(8);
    this.#codeHigh = highHalf(reader.view, addressOffset, reader.littleEndian) | 0;
    this.#codeLow = lowHalf(reader.view, addressOffset, reader.littleEndian);
    this.length = reader.u64Number();
    this.#position = reader.position;
    if (this.length * (FIXED_SIZE + 1) > reader.remaining) throw createTableError();

    // Most tables repeat one file name, and names are most of their bytes: this skips them unread.
    const firstSize = this.length > 0 ? this.#findEntryEnd(reader.position) - reader.position : 0;
    const isUniform =
      firstSize > 0 && this.#isPadding(reader.position + firstSize * this.length) && this.#hasEntrySize(firstSize);
    const starts = isUniform ? undefined : this.#findTerminatedEntries();
    // Some writers put freed memory, NULs and all, in a file name. It has the right length, and the same for all.
    const corruptSize = isUniform || (starts && this.#fillsRecord(starts)) ? 0 : this.#findEqualEntrySize();
    this.#hasCorruptNames = corruptSize > 0;
    this.#entrySize = isUniform ? firstSize : corruptSize;
    this.#starts = starts;
    if (!starts && this.#entrySize === 0) throw createTableError();
  }

  address(entry: number): bigint {
    return this.#reader.view.getBigUint64(this.#getStart(entry), this.#reader.littleEndian);
  }

  /** How far its address is from the code's. */
  offset(entry: number): number {
    return this.#readOffset(this.#getStart(entry));
  }

  line(entry: number): number {
    return this.#reader.view.getInt32(this.#getStart(entry) + 8, this.#reader.littleEndian);
  }

  discriminator(entry: number): number {
    return this.#reader.view.getInt32(this.#getStart(entry) + 12, this.#reader.littleEndian);
  }

  /** Empty where the writer corrupted it. Cheapest in ascending order. */
  file(entry: number): string {
    if (this.#hasCorruptNames) return "";
    const { bytes } = this.#reader;
    let named = entry;
    while (named >= 0 && named !== this.#fileEntry && this.#repeatsFileName(named)) named--;
    if (named < 0) {
      this.#fileStart = -1;
      this.#fileName = "";
    } else if (named !== this.#fileEntry) {
      const start = this.#getStart(named) + FIXED_SIZE;
      if (this.#fileStart < 0 || !isSameString(bytes, this.#fileStart, start)) {
        this.#fileName = decodePaddedText(bytes.subarray(start, this.#getStart(named + 1)));
        this.#fileStart = start;
      }
    }
    this.#fileEntry = entry;
    return this.#fileName;
  }

  inlining(): JitInlining | undefined {
    return readInlining(this.#createTailReader(this.#getStart(this.length)));
  }

  #getStart(entry: number): number {
    return this.#entrySize > 0 ? this.#position + entry * this.#entrySize : this.#starts![entry]!;
  }

  #repeatsFileName(entry: number): boolean {
    const start = this.#getStart(entry) + FIXED_SIZE;
    return this.#reader.bytes[start] === SAME_FILE && this.#reader.bytes[start + 1] === 0;
  }

  /** Past the record's end if the file name has no terminator. */
  #findEntryEnd(start: number): number {
    const { bytes, end } = this.#reader;
    let at = start + FIXED_SIZE;
    while (at < end && bytes[at] !== 0) at++;
    return at + 1;
  }

  #findTerminatedEntries(): number[] | undefined {
    const starts = [this.#position];
    for (let at = this.#position; starts.length <= this.length; starts.push(at)) {
      at = this.#findEntryEnd(at);
      if (at > this.#reader.end) return undefined;
    }
    return starts;
  }

  /** 0 if there is none. */
  #findEqualEntrySize(): number {
    const { remaining } = this.#reader;
    if (this.length === 0) return 0;
    const minSize = Math.max(Math.ceil((remaining - MAX_PADDING) / this.length), FIXED_SIZE + 1);
    for (let size = minSize; size * this.length <= remaining; size++) if (this.#hasEntrySize(size)) return size;
    return 0;
  }

  #hasEntrySize(size: number): boolean {
    const { bytes } = this.#reader;
    const end = this.#position + size * this.length;
    for (let at = this.#position; at < end; at += size) {
      if (bytes[at + size - 1] !== 0 || !this.#isEntry(at)) return false;
    }
    return true;
  }

  #fillsRecord(starts: number[]): boolean {
    const end = starts[this.length]!;
    if (startsInlining(this.#createTailReader(end))) return true;
    return this.#isPadding(end) && (this.length === 0 || this.#isEntry(starts[this.length - 1]!));
  }

  /** Whether the record's bytes from `start` on are padding. */
  #isPadding(start: number): boolean {
    const { bytes, end } = this.#reader;
    if (start > end || end - start > MAX_PADDING) return false;
    for (let at = start; at < end; at++) if (bytes[at] !== 0) return false;
    return true;
  }

  #createTailReader(start: number): ByteReader {
    const { bytes, littleEndian, view, end } = this.#reader;
    const tail = new ByteReader(bytes, littleEndian, view).seek(start);
    tail.end = end;
    return tail;
  }

  #isEntry(at: number): boolean {
    const offset = this.#readOffset(at);
    return offset >= 0 && offset < MAX_CODE_SIZE;
  }

  #readOffset(at: number): number {
    const { view, littleEndian } = this.#reader;
    const high = view.getInt32(littleEndian ? at + 4 : at, littleEndian) - this.#codeHigh;
    const low = lowHalf(view, at, littleEndian) - this.#codeLow;
    return high === 0 ? low : high * 2 ** 32 + low;
  }
}

function isSameString(bytes: Uint8Array, first: number, second: number): boolean {
  for (let at = 0; bytes[first + at] === bytes[second + at]; at++) if (bytes[first + at] === 0) return true;
  return false;
}

function createTableError(): PerfloomError {
  return new PerfloomError("bad-line-table", "its entries do not fit in the record");
}
