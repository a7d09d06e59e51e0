// A process that forks with part of its dump in a stdio buffer writes that part twice, as the child flushes its copy
// too. CPython does. The second copy starts wherever the buffer did, which is usually inside a record.
import type { ByteReader } from "@perfloom/bytes";
import { JitRecordType } from "@perfloom/records";
import { MAX_SIZE_OVERRUN } from "./debug-record-size.ts";
import type { DumpErrorLog } from "./error-log.ts";
import { DEBUG_FIXED_SIZE, LOAD_FIXED_SIZE, MOVE_SIZE, PREFIX_SIZE, UNWINDING_FIXED_SIZE } from "./layout.ts";

/** How far the next record is searched for, and so how far before and after a position the framer reads. */
export const MAX_RESYNC_DISTANCE = 2 ** 17;
/** 30 days in nanoseconds. */
const MAX_TIME_GAP = 30 * 86_400e9;
/** A debug entry's address, line and discriminator, and an empty file name. */
const MIN_DEBUG_ENTRY_SIZE = 17;

/** Gives a reader at `position` in the dump, with at least `length` bytes left. The next call may move it. */
export type SeekReader = (position: number, length: number) => ByteReader;

/** Finds where each record of a dump starts. */
export class RecordFramer {
  readonly #seek: SeekReader;
  readonly #byteLength: number;
  readonly #errors: DumpErrorLog;
  #minTime = Infinity;
  #maxTime = -Infinity;
  /** Where the last search ended, so that no byte is searched twice. */
  #searchOffset = 0;
  /** Of the last valid record. */
  #lastSize = 0;

  constructor(seek: SeekReader, byteLength: number, errors: DumpErrorLog) {
    this.#seek = seek;
    this.#byteLength = byteLength;
    this.#errors = errors;
  }

  /** The offset of the first record at or after `position` that lies wholly in the file; undefined if there is none. */
  findRecord(position: number): number | undefined {
    if (position === this.#byteLength) return undefined;
    let time = this.#readValidTime(position);
    if (time === undefined) {
      const size = this.#readSize(position);
      const next = this.#resynchronize(position, size < PREFIX_SIZE ? Infinity : size);
      if (next === undefined) return this.#errors.checkRecordSize(position, size) ? position : undefined;
      position = next;
      time = this.#readValidTime(position)!;
    }
    this.#lastSize = this.#readSize(position);
    if (time < this.#minTime) this.#minTime = time;
    if (time > this.#maxTime) this.#maxTime = time;
    return position;
  }

  #readSize(position: number): number {
    return position + PREFIX_SIZE <= this.#byteLength ? this.#seek(position + 4, 4).u32() : PREFIX_SIZE;
  }

  /** The next valid record, if it shows that no record of `claimedSize` bytes starts at `position`. */
  #resynchronize(position: number, claimedSize: number): number | undefined {
    const end = Math.min(position + MAX_RESYNC_DISTANCE, this.#byteLength);
    let next = Math.max(position + 1, this.#searchOffset);
    // Without an earlier time to compare with, runs of zeros would pass for records.
    while (next < end && !((this.#readValidTime(next) || -1) >= this.#minTime)) next++;
    this.#searchOffset = next;
    if (next >= end) return undefined;

    const isInside = next < position + claimedSize;
    const time = this.#readValidTime(next)!;
    const isDuplicate = time < this.#maxTime || (time === this.#maxTime && this.#readSize(next) === this.#lastSize);
    if (isDuplicate || this.#repeatsPrecedingBytes(position, next)) return next;
    if (isInside) this.#errors.addCorruptRecord(position);
    // A record of an unknown type holds no valid one.
    return isInside ? next : undefined;
  }

  /** Whether the bytes from `start` to `end` are one or more copies of those just before them. */
  #repeatsPrecedingBytes(start: number, end: number): boolean {
    const length = end - start;
    const maxPeriod = Math.min(length, start);
    const bytes = this.#seek(start - maxPeriod, maxPeriod + length).subarray(maxPeriod + length);
    const skipped = bytes.subarray(maxPeriod);
    for (let period = maxPeriod; period > 0; period--) {
      if (length % period === 0 && skipped.every((byte, index) => byte === bytes[maxPeriod + index - period]))
        return true;
    }
    return false;
  }

  /** The time of the record at `position`, if its type is known and its fields agree with its size and the dump's times. */
  #readValidTime(position: number): number | undefined {
    const remaining = this.#byteLength - position;
    if (remaining < PREFIX_SIZE) return undefined;
    const reader = this.#seek(position, Math.min(LOAD_FIXED_SIZE, remaining));
    const type = reader.u32();
    const size = reader.u32();
    if (type > JitRecordType.CODE_UNWINDING_INFO || size > remaining) return undefined;
    const time = reader.u64Number();
    // Threads may write their records slightly out of order.
    const isTimely = this.#maxTime < 0 || (time >= this.#minTime / 2 && time <= this.#maxTime + MAX_TIME_GAP);
    return isTimely && isConsistent(type, size, reader) ? time : undefined;
  }
}

/** `reader` stands after the record's prefix. */
function isConsistent(type: number, size: number, reader: ByteReader): boolean {
  switch (type) {
    case JitRecordType.CODE_LOAD: {
      if (size <= LOAD_FIXED_SIZE) return false;
      reader.skip(4 + 4); // pid and tid
      const vma = reader.address(8);
      const address = reader.address(8);
      const codeSize = reader.u64Number();
      return (vma === address || vma === 0) && codeSize > 0 && codeSize < size - LOAD_FIXED_SIZE;
    }
    case JitRecordType.CODE_MOVE:
      return size === MOVE_SIZE;
    case JitRecordType.CODE_DEBUG_INFO:
      if (size < DEBUG_FIXED_SIZE) return false;
      reader.skip(8); // the code's address
      return reader.u64Number() * MIN_DEBUG_ENTRY_SIZE <= size + MAX_SIZE_OVERRUN;
    case JitRecordType.CODE_UNWINDING_INFO:
      return size >= UNWINDING_FIXED_SIZE && reader.u64Number() <= size - UNWINDING_FIXED_SIZE;
    default:
      return size === PREFIX_SIZE;
  }
}
