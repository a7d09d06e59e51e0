import { createView, formatCount, highHalf, lowHalf, type ReportParseError, readU16 } from "@perfloom/bytes";
import { Feature, RecordType } from "@perfloom/records";
import {
  FIRST_USER_TYPE,
  getRecordLength,
  isCompressed,
  RECORD_HEADER_SIZE,
  readU64,
  SIZE_OFFSET,
} from "../format/framing.ts";
import { type Block, BlockBuilder, UNTIMED } from "./block.ts";
import { decodeRecord } from "./decode-record.ts";
import type { HeaderState } from "./header-state.ts";
import { findRecords, isTorn, RESYNC_WINDOW } from "./resync.ts";

/**
 * Turns times into keys. A number holds 104 days of nanoseconds exactly, but a clock may count
 * from long before. So keys count from near the first time, which all files of a recording share.
 */
export class TimeOrigin {
  #high = -1;

  key(view: DataView, position: number, littleEndian: boolean): number {
    const high = highHalf(view, position, littleEndian);
    const low = lowHalf(view, position, littleEndian);
    if ((high | low) === 0 || (high & low) === -1) return UNTIMED;
    if (this.#high < 0) this.#high = high;
    return (high - this.#high) * 2 ** 32 + low;
  }
}

/** One early variant of perf sent its features through a pipe as records of these types, less this. */
const OLD_FEATURE_TYPE_OFFSET = 66;

/**
 * The first pass over each chunk of one file: it finds the records, their events and their times,
 * follows the rounds, and tells the header what perf's own records say.
 */
export class Scanner {
  /** How many bytes of the last chunk were used up, and how many must come after those to go on. */
  consumed = 0;
  needed = RECORD_HEADER_SIZE;
  /** Whether the last scan stopped at a compressed record. */
  atCompressed = false;
  /** Whether what a pipe sends up front is over. */
  started = false;
  /** Whether a corrupt range is being skipped, and whether one ever was. */
  isResyncing = false;
  hasResynced = false;
  /** Going by the rounds, every record with a key up to this has been seen. */
  complete = UNTIMED;
  rounds = 0;

  readonly #state: HeaderState;
  readonly #origin: TimeOrigin;
  readonly #report: ReportParseError;
  readonly #littleEndian: boolean;
  readonly #block = new BlockBuilder();
  /** The number in this block of the round's first record, and the round's greatest key in earlier blocks. */
  #roundStart = 0;
  #roundMax = UNTIMED;
  #previousRoundMax = UNTIMED;
  #attrCount = 0;
  #oldFeatures: boolean | undefined;

  constructor(state: HeaderState, origin: TimeOrigin, report: ReportParseError) {
    this.#state = state;
    this.#origin = origin;
    this.#report = report;
    this.#littleEndian = state.header.littleEndian;
  }

  /** `last` says that no more bytes will come. */
  scan(bytes: Uint8Array, last: boolean): Block {
    const view = createView(bytes);
    const block = this.#block;
    this.needed = RECORD_HEADER_SIZE;
    this.atCompressed = false;

    let position = this.isResyncing ? this.#resync(view, 0, last) : 0;
    while (!this.isResyncing) {
      position = this.#scanKernelRecords(view, position, bytes.length);
      if (block.isFull || position + RECORD_HEADER_SIZE > bytes.length) break;
      const type = view.getUint32(position, this.#littleEndian);
      const length = this.#measureRecord(view, position, type);
      if (length < 0) {
        position = this.#skipCorruptRange(view, position, last);
      } else if (isCompressed(type)) {
        this.atCompressed = this.started = true;
        break;
      } else if (length > bytes.length - position) {
        this.needed = length;
        break;
      } else {
        // perf's own records have no time, and stay behind the record before them.
        if (this.#noteUserRecord(bytes, view, position, length, type)) block.add(position, 0, block.lastKey);
        position += length;
      }
    }

    this.consumed = position;
    this.#roundMax = Math.max(this.#roundMax, block.maxKeyFrom(this.#roundStart));
    this.#roundStart = 0;
    return block.finish(bytes, view);
  }

  /** Adds records for as long as they are whole and the kernel's, and returns where that ends. This is the hot loop. */
  #scanKernelRecords(view: DataView, from: number, end: number): number {
    const { layouts } = this.#state;
    const littleEndian = this.#littleEndian;
    const block = this.#block;
    const origin = this.#origin;
    let position = from;
    while (position + RECORD_HEADER_SIZE <= end && !block.isFull) {
      const type = view.getInt32(position, littleEndian);
      const size = readU16(view, position + SIZE_OFFSET, littleEndian);
      if (type <= 0 || type >= FIRST_USER_TYPE || size < RECORD_HEADER_SIZE || position + size > end) break;
      const isSample = type === RecordType.SAMPLE;
      if (isSample) this.started = true;
      const event = layouts.length === 1 ? 0 : this.#findEvent(view, position, size, isSample);
      if (event >= 0) {
        const layout = layouts[event];
        const timeOffset = layout === undefined ? -1 : isSample ? layout.sample.time : size - layout.timeFromEnd;
        const timed = timeOffset >= RECORD_HEADER_SIZE && timeOffset + 8 <= size;
        block.add(position, event, timed ? origin.key(view, position + timeOffset, littleEndian) : UNTIMED);
      }
      position += size;
    }
    return position;
  }

  /** The index of a kernel record's event, or -1 for a sample that belongs to none. */
  #findEvent(view: DataView, position: number, size: number, isSample: boolean): number {
    const { layouts, eventIndexById } = this.#state;
    // All events must keep their ids at one offset.
    const offsets = isSample ? layouts[0]?.sample : layouts[0]?.trailer;
    if (offsets && offsets.id >= 0) {
      const idOffset = isSample ? offsets.id : size - offsets.end + offsets.id;
      if (idOffset >= RECORD_HEADER_SIZE && idOffset + 8 <= size) {
        const id = readU64(view, position + idOffset, this.#littleEndian);
        // What perf synthesizes has the id 0.
        const event = eventIndexById.get(id) ?? (id === 0 ? 0 : undefined);
        if (event !== undefined) return event;
      }
    }
    if (!isSample) return 0;
    this.#report(
      "unknown-event",
      (count) => `skipped ${formatCount(count, "sample")} of no event that the header lists`,
    );
    return -1;
  }

  /**
   * In each round perf empties every CPU's buffer in turn, while the others go on filling. So a
   * round overlaps the next one in time, but not the one after that.
   */
  #endRound(): void {
    const roundMax = Math.max(this.#roundMax, this.#block.maxKeyFrom(this.#roundStart));
    this.started = true;
    this.rounds++;
    this.complete = this.#previousRoundMax;
    if (roundMax !== UNTIMED) this.#previousRoundMax = roundMax;
    this.#roundMax = UNTIMED;
    this.#roundStart = this.#block.count + 1;
  }

  #measureRecord(view: DataView, position: number, type: number): number {
    // No other perf opens a pipe with what is now ID_INDEX.
    this.#oldFeatures ??=
      this.#state.header.layout === "pipe" && !this.started && type === OLD_FEATURE_TYPE_OFFSET + Feature.HOSTNAME;
    if (!this.#isOldFeature(type)) return getRecordLength(view, position, this.#littleEndian);
    const size = view.getUint16(position + SIZE_OFFSET, this.#littleEndian);
    return size < RECORD_HEADER_SIZE ? -1 : size;
  }

  #isOldFeature(type: number): boolean {
    const feature = type - OLD_FEATURE_TYPE_OFFSET;
    return this.#oldFeatures === true && feature >= Feature.HOSTNAME && feature <= Feature.NUMA_TOPOLOGY;
  }

  /** Returns whether the record is to be emitted. */
  #noteUserRecord(bytes: Uint8Array, view: DataView, position: number, length: number, type: number): boolean {
    const state = this.#state;
    if (this.#isOldFeature(type)) {
      state.addFeature(type - OLD_FEATURE_TYPE_OFFSET, bytes.slice(position + RECORD_HEADER_SIZE, position + length));
      return false;
    }
    if (type === RecordType.FINISHED_ROUND) this.#endRound();
    else if (type === RecordType.FINISHED_INIT) this.started = true;
    else if (type === RecordType.SIMPLEPERF_TRACING_DATA) {
      // After a 32-bit size.
      state.addFeature(Feature.TRACING_DATA, bytes.slice(position + RECORD_HEADER_SIZE + 4, position + length));
    } else if (type === RecordType.SIMPLEPERF_EVENT_ID) {
      // A count, then pairs of an event's index and an id.
      for (let pair = position + 16; pair + 16 <= position + length; pair += 16) {
        state.addId(readU64(view, pair, this.#littleEndian), view.getBigUint64(pair + 8, this.#littleEndian));
      }
    } else if (HEADER_RECORDS.includes(type)) {
      const record = decodeRecord(bytes, view, position, position + length, state, 0);
      if (record.kind !== "attr") state.addRecord(record);
      // A pipe that is read again sends its events again.
      else if (state.header.layout === "pipe" && this.#attrCount++ === state.layouts.length)
        state.addEvent(record.attr, record.ids);
    }
    return true;
  }

  #skipCorruptRange(view: DataView, position: number, last: boolean): number {
    const { lastStart } = this.#block;
    if (lastStart !== undefined && isTorn(view, lastStart, position, this.#littleEndian)) this.#block.dropLast();
    this.hasResynced = true;
    this.#report(
      "bad-record",
      (count) => `skipped ${formatCount(count, "corrupt range")} with no readable records; the rest was read`,
    );
    return this.#resync(view, position + 1, last);
  }

  /** Returns where records start again, or else from where on the bytes must be seen again with more. */
  #resync(view: DataView, from: number, last: boolean): number {
    const { position, found } = findRecords(view, from, this.#littleEndian, last);
    this.isResyncing = !found;
    if (!found) this.needed = 2 * RESYNC_WINDOW;
    return position;
  }
}

const HEADER_RECORDS: number[] = [
  RecordType.ATTR,
  RecordType.EVENT_TYPE,
  RecordType.TRACING_DATA,
  RecordType.BUILD_ID,
  RecordType.EVENT_UPDATE,
  RecordType.TIME_CONV,
  RecordType.FEATURE,
];
