import { type Address, type ByteReader, decodeText } from "@perfloom/bytes";
import { JitRecordType, NONE } from "@perfloom/records";
import { findDebugRecordSize } from "./debug-record-size.ts";
import type { DumpErrorLog } from "./error-log.ts";
import { RecordFramer } from "./framing.ts";
import { DEBUG_FIXED_SIZE, LOAD_FIXED_SIZE, MOVE_SIZE } from "./layout.ts";
import { LoadTable, PlacementTable } from "./tables.ts";
import type { StoreWindow } from "./window.ts";

const SMALL_LOAD_SIZE = 256;
const MAX_FIRST_CAPACITY = 2 ** 20;
/** In loads; more than a stdio buffer holds. */
const MAX_DUPLICATE_DISTANCE = 1024;
/** Longer names are truncated. */
const MAX_NAME_SIZE = 2 ** 16;

/** Debug records by the address of the load that they wait for. Only LLVM lets more than one wait. */
class WaitingDebugRecords {
  #latestAddress: Address = 0;
  #latestOffset = NONE;
  readonly #earlier = new Map<Address, number>();

  add(address: Address, position: number): void {
    if (this.#latestOffset !== NONE) this.#earlier.set(this.#latestAddress, this.#latestOffset);
    this.#latestAddress = address;
    this.#latestOffset = position;
  }

  take(address: Address): number {
    let position = NONE;
    if (this.#earlier.size > 0) {
      position = this.#earlier.get(address) ?? NONE;
      this.#earlier.delete(address);
    }
    if (this.#latestOffset !== NONE && this.#latestAddress === address) {
      position = this.#latestOffset;
      this.#latestOffset = NONE;
    }
    return position;
  }
}

/** One pass over a dump that reads no more of each record than its fixed fields and name. */
export class Scan {
  readonly loads: LoadTable;
  readonly placements: PlacementTable;
  /** The true sizes of the records that claim another, by their positions. */
  readonly correctedSizes = new Map<number, number>();
  /** The positions of the debug records for address 0, which hold method tables. */
  readonly methodTableOffsets: number[] = [];
  readonly #window: StoreWindow;
  readonly #waitingDebug = new WaitingDebugRecords();
  #waitingUnwinding = NONE;
  /** Each code index's latest placement. Few dumps have moves, so it is filled only as far as one needs. */
  readonly #placementOfIndex = new Map<number, number>();
  #indexedPlacements = 0;

  constructor(
    window: StoreWindow,
    firstRecordOffset: number,
    byteLength: number,
    errors: DumpErrorLog,
    verifiesDebugSizes: boolean,
  ) {
    // Growing costs a copy, and memory that is never touched costs nothing.
    const capacity = Math.min(Math.ceil(byteLength / SMALL_LOAD_SIZE), MAX_FIRST_CAPACITY);
    this.loads = new LoadTable(capacity);
    this.placements = new PlacementTable(capacity);
    this.#window = window;
    const framer = new RecordFramer((position, length) => window.seek(position, length), byteLength, errors);
    for (let expected = firstRecordOffset; ;) {
      const position = framer.findRecord(expected);
      if (position === undefined) break;
      if (position !== expected) this.#dropInterruptedLoad(expected);
      const reader = window.seek(position, Math.min(MOVE_SIZE, byteLength - position));
      const type = reader.u32();
      const size = reader.u32();
      if (!this.#add(type, position, size, reader)) errors.addCorruptRecord(position);
      const hasUnreliableSize = verifiesDebugSizes && type === JitRecordType.CODE_DEBUG_INFO;
      expected = position + (hasUnreliableSize ? this.#correctSize(position, size, byteLength) : size);
    }
  }

  #correctSize(position: number, claimed: number, byteLength: number): number {
    const seekReader = (offset: number, length: number) => this.#window.seek(position + offset, length);
    const size = findDebugRecordSize(claimed, byteLength - position, seekReader);
    if (size !== claimed) this.correctedSizes.set(position, size);
    return size;
  }

  /** Returns false if the record is too short for what it claims to hold. */
  #add(type: number, position: number, size: number, reader: ByteReader): boolean {
    const time = reader.u64Number();
    switch (type) {
      case JitRecordType.CODE_LOAD:
        return size >= LOAD_FIXED_SIZE && this.#addLoad(position, size, time, reader);
      case JitRecordType.CODE_MOVE:
        if (size >= MOVE_SIZE) this.#addMove(time, reader);
        return size >= MOVE_SIZE;
      case JitRecordType.CODE_DEBUG_INFO:
        if (size >= DEBUG_FIXED_SIZE) this.#addDebugRecord(reader.address(8), position);
        return size >= DEBUG_FIXED_SIZE;
      case JitRecordType.CODE_UNWINDING_INFO:
        this.#waitingUnwinding = position;
        return true;
      default:
        return true;
    }
  }

  #addDebugRecord(address: Address, position: number): void {
    if (address === 0) this.methodTableOffsets.push(position);
    this.#waitingDebug.add(address, position);
  }

  #addLoad(position: number, recordSize: number, time: number, reader: ByteReader): boolean {
    const pid = reader.u32();
    reader.skip(4 + 8); // tid and vma
    const address = reader.address(8);
    const size = reader.u64Number();
    const debugOffset = this.#waitingDebug.take(address);
    const unwindingOffset = this.#waitingUnwinding;
    this.#waitingUnwinding = NONE;
    if (size > recordSize - LOAD_FIXED_SIZE) return false;

    const codeIndex = reader.address(8);
    if (this.#isDuplicate(address, time, codeIndex)) return true;

    const { loads } = this;
    this.placements.add(loads.length, address, time, pid, codeIndex);
    const nameSize = Math.min(recordSize - LOAD_FIXED_SIZE - size, MAX_NAME_SIZE);
    const load = loads.add(this.#window.seek(position + LOAD_FIXED_SIZE, nameSize).subarray(nameSize));
    loads.recordOffset[load] = position;
    loads.placement[load] = this.placements.length - 1;
    loads.codeOffset[load] = position + recordSize - size;
    loads.size[load] = size;
    loads.debugOffset[load] = debugOffset;
    loads.unwindingOffset[load] = unwindingOffset;
    return true;
  }

  /** No record starts at `end`, so other bytes may have been written into the name of a load that ends there. */
  #dropInterruptedLoad(end: number): void {
    const { loads } = this;
    const load = loads.length - 1;
    if (load < 0 || loads.codeOffset[load]! + loads.size[load]! !== end) return;
    const nameOffset = loads.recordOffset[load]! + LOAD_FIXED_SIZE;
    const nameSize = Math.min(loads.codeOffset[load]! - nameOffset, MAX_NAME_SIZE);
    if (/^[^\p{Cc}\ufffd]+\0$/u.test(decodeText(this.#window.seek(nameOffset, nameSize).subarray(nameSize)))) return;
    loads.removeLast();
    this.placements.length--;
  }

  /** Whether a buffer that was flushed twice repeats this load, perhaps without the records that describe it. */
  #isDuplicate(address: Address, time: number, codeIndex: number): boolean {
    const { placements } = this;
    const minRow = Math.max(placements.length - MAX_DUPLICATE_DISTANCE, 0);
    for (let row = placements.length - 1; row >= minRow && placements.time[row]! >= time; row--) {
      if (placements.codeIndex[row]! < codeIndex) break;
      if (
        placements.time[row] === time &&
        placements.address[row] === address &&
        placements.codeIndex[row] === codeIndex
      )
        return true;
    }
    return false;
  }

  #addMove(time: number, reader: ByteReader): void {
    const pid = reader.u32();
    reader.skip(4 + 8 + 8); // tid, vma and the old address
    const address = reader.address(8);
    reader.skip(8); // the size, which a move cannot change
    const index = reader.address(8);
    const { placements } = this;
    for (; this.#indexedPlacements < placements.length; this.#indexedPlacements++) {
      this.#placementOfIndex.set(placements.codeIndex[this.#indexedPlacements]!, this.#indexedPlacements);
    }
    const from = this.#placementOfIndex.get(index);
    if (from === undefined) return;
    placements.vacatedAt.set(from, time);
    placements.add(placements.load[from]!, address, time, pid, index);
  }
}
