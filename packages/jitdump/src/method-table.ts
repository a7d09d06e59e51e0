// The method tables that name a JVM's interpreted frames. docs/jitdump-inlining.md has their format.
import { type Address, type ByteReader, orError, PerfloomError } from "@perfloom/bytes";
import { readInlining } from "./inlining.ts";

const MAGIC = "PLMT";
const VERSION = 1;
/** A method's address, its bytecode's address and size, and its row count. */
const ENTRY_HEADER_SIZE = 24;
/** A bytecode index and a line. */
const ROW_SIZE = 4;

/** A method's entry. A frame's location is the file offset of a row, or of the entry if the line is unknown. */
export class InterpretedMethod {
  /** The address of HotSpot's `Method`. */
  readonly address: Address;
  /** In the form of a load's name. */
  readonly name: string;
  readonly #bytecodeAddress: Address;
  readonly #bytecodeSize: number;
  readonly #rowCount: number;
  readonly #reader: ByteReader;
  readonly #rowsPosition: number;

  /** Reads the entry at `reader`, which is at `fileOffset` in the dump. `time` is on the dump's clock. */
  constructor(
    reader: ByteReader,
    readonly fileOffset: number,
    readonly time: number,
    classSignature: string,
    readonly file: string,
  ) {
    this.address = reader.address(8);
    this.#bytecodeAddress = reader.address(8);
    this.#bytecodeSize = reader.u32();
    this.#rowCount = reader.u32();
    this.#reader = reader;
    this.#rowsPosition = reader.skip(ROW_SIZE * this.#rowCount);
    this.name = classSignature + reader.cString();
  }

  /** The size of the part of the entry that locations refer to. */
  get size(): number {
    return ENTRY_HEADER_SIZE + ROW_SIZE * this.#rowCount;
  }

  get firstLine(): number {
    return this.#getLine(this.#findRowOffset(0));
  }

  /** The location of the bytecode at `pointer`; undefined if that is outside this method. */
  locateBytecode(pointer: Address): number | undefined {
    const index = pointer - this.#bytecodeAddress;
    // A native method has no bytecode.
    if (this.#bytecodeSize === 0) return index === 0 || pointer === 0 ? this.fileOffset : undefined;
    return index >= 0 && index < this.#bytecodeSize ? this.fileOffset + this.#findRowOffset(index) : undefined;
  }

  /** The line of each row, with the row's offsets in the entry. */
  listRanges(): { start: number; end: number; line: number }[] {
    return Array.from({ length: this.#rowCount }, (_, row) => {
      const start = ENTRY_HEADER_SIZE + ROW_SIZE * row;
      return { start, end: start + ROW_SIZE, line: this.#getLine(start) };
    });
  }

  /** The line of the location `offset` bytes into the entry, or 0. */
  #getLine(offset: number): number {
    const row = Math.floor((offset - ENTRY_HEADER_SIZE) / ROW_SIZE);
    return row >= 0 && row < this.#rowCount ? this.#readRowField(row, 2) : 0;
  }

  /** Rows need not be sorted. */
  #findRowOffset(bytecodeIndex: number): number {
    let offset = 0;
    for (let row = 0, bestStart = -1; row < this.#rowCount && bestStart < bytecodeIndex; row++) {
      const start = this.#readRowField(row, 0);
      if (start > bytecodeIndex || start < bestStart) continue;
      bestStart = start;
      offset = ENTRY_HEADER_SIZE + ROW_SIZE * row;
    }
    return offset;
  }

  #readRowField(row: number, fieldOffset: number): number {
    return this.#reader.view.getUint16(this.#rowsPosition + ROW_SIZE * row + fieldOffset, this.#reader.littleEndian);
  }
}

/** All the methods of a dump's method tables. */
export class MethodTable {
  /** In file order. */
  readonly methods: InterpretedMethod[] = [];
  /** The JVM reuses the addresses of an unloaded class's methods. */
  readonly #methodsByAddress = new Map<Address, InterpretedMethod[]>();

  /**
   * Adds the methods of the debug record at `fileOffset`, which `record` holds and this table retains.
   * A table that is corrupt or of a later version adds none.
   */
  addRecord(record: ByteReader, fileOffset: number): void {
    const methods = orError(() => readMethods(record, fileOffset));
    if (methods instanceof PerfloomError) return;
    for (const method of methods) {
      this.methods.push(method);
      this.#methodsByAddress.getOrInsertComputed(method.address, () => []).push(method);
    }
  }

  /**
   * The method at `address` at `time` on the dump's clock. The first one also covers the time before it was
   * written, as the JVM runs methods before an agent can list them. Without `time`, it must be the only one.
   */
  findMethod(address: Address, time: number | undefined): InterpretedMethod | undefined {
    const methods = this.#methodsByAddress.get(address);
    if (!methods || methods.length === 1) return methods?.[0];
    if (time === undefined) return undefined;
    let low = 1;
    for (let high = methods.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (methods[middle]!.time <= time) low = middle + 1;
      else high = middle;
    }
    return methods[low - 1];
  }
}

function readMethods(record: ByteReader, fileOffset: number): InterpretedMethod[] {
  const recordPosition = record.skip(8); // type and size
  const time = record.u64Number();
  record.skip(8); // the code's address
  if (record.u64Number() !== 0 || !readInlining(record)) return [];
  if (String.fromCharCode(...record.subarray(MAGIC.length)) !== MAGIC || record.u32() !== VERSION) return [];
  const classSignature = record.cString();
  const file = record.cString();
  const methods = [];
  while (record.remaining > 0) {
    const entryOffset = fileOffset + record.position - recordPosition;
    methods.push(new InterpretedMethod(record, entryOffset, time, classSignature, file));
  }
  return methods;
}
