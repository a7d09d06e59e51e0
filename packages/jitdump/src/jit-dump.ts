import {
  type Address,
  addressFromBigInt,
  type ByteReader,
  type ByteStore,
  lastAtOrBelow,
  orError,
  PerfloomError,
} from "@perfloom/bytes";
import { type JitHeader, type JitLoad, JitRecordType, NONE } from "@perfloom/records";
import { type CodeList, findDumpQuirks, identifyFunction, type JitFunction } from "@perfloom/runtimes";
import { DebugEntries } from "./debug-entries.ts";
import { DumpErrorLog, type DumpParseError } from "./error-log.ts";
import { decodeHeader, HEADER_SIZE, PREFIX_SIZE } from "./layout.ts";
import { LineTable } from "./line-table.ts";
import { MethodTable } from "./method-table.ts";
import { decodeRecord, decodeUnwinding } from "./records.ts";
import { Scan } from "./scan.ts";
import type { LoadTable, PlacementTable } from "./tables.ts";
import { CodeTimeline } from "./timeline.ts";
import { StoreWindow } from "./window.ts";

/** V8 and LLVM add the size of an ELF header to each line's address, to make up for a fault in old versions of perf. */
const LINE_SHIFT = 0x40;
/** How many line tables are looked at to tell whether a dump's writer does so. */
const SHIFT_SAMPLE_COUNT = 64;
/** i386 and 32-bit Arm. */
const MACHINES_32_BIT = [3, 40];

/** Call-frame information, made to lie `offset` bytes after the start of its code. */
export interface JitUnwinding {
  readonly offset: number;
  readonly ehFrame: Uint8Array;
  /** It follows `ehFrame` directly. */
  readonly ehFrameHeader: Uint8Array;
}

/**
 * An index of a jitdump. It keeps a few numbers and the name's bytes for each load, which it numbers
 * from 0 in file order. Code, lines and unwind data stay in the store until they are asked for, and
 * are cheapest when asked for in that order.
 */
export class JitDump {
  readonly header: JitHeader;
  readonly parseErrors: readonly DumpParseError[];
  /** The message of each parse error. */
  readonly damage: readonly string[];
  /** The loads, as `@perfloom/runtimes` takes them. */
  readonly code: CodeList;
  readonly #window: StoreWindow;
  readonly #loads: LoadTable;
  readonly #placements: PlacementTable;
  readonly #correctedSizes: ReadonlyMap<number, number>;
  readonly #rowsByPid: Map<number, Int32Array>;
  readonly #methodTableOffsets: readonly number[];
  #methodTable: MethodTable | undefined;
  #timeline: CodeTimeline | undefined;
  #lineShift: number | undefined;

  /**
   * `path` says where the store's bytes come from. `createReusingStore` gives a store of the same bytes
   * that may reuse its buffer for each read.
   */
  constructor(
    store: ByteStore,
    readonly path = "the jitdump",
    createReusingStore = () => store,
  ) {
    const { header, firstRecordOffset } = decodeHeader(store.read(0, Math.min(HEADER_SIZE, store.byteLength)), path);
    const errors = new DumpErrorLog(path, store.byteLength);
    this.header = header;
    this.#window = new StoreWindow(store, header.littleEndian);
    // Callers alternate between `getLines` and `getLineEntries`, each in roughly ascending order.
    const lineWindow = new StoreWindow(createReusingStore(), header.littleEndian);
    const entryWindow = new StoreWindow(createReusingStore(), header.littleEndian);
    const { loads, placements, correctedSizes, methodTableOffsets } = new Scan(
      lineWindow,
      firstRecordOffset,
      store.byteLength,
      errors,
      findDumpQuirks(header)?.miscountsDebugRecords ?? false,
    );
    this.#correctedSizes = correctedSizes;
    this.#methodTableOffsets = methodTableOffsets;
    this.#loads = loads;
    this.#placements = placements;
    this.#rowsByPid = placements.byPid();
    this.parseErrors = errors.entries;
    this.damage = errors.entries.map(({ message }) => message);
    this.code = {
      length: loads.length,
      getName: (load) => loads.name(load),
      getCode: (load) => ({
        name: loads.name(load),
        address: placements.address[loads.placement[load]!]!,
        size: this.size(load),
      }),
      header,
      getLoadTime: (load) => placements.time[loads.placement[load]!]! - placements.time[0]!,
      getLineEntries: (load) => this.#debugEntries(load, entryWindow),
      getLines: (load) => this.#readLines(load, lineWindow),
    };
  }

  get loadCount(): number {
    return this.#loads.length;
  }

  /** The methods that a JVM may have interpreted. It is read on first use. */
  get methodTable(): MethodTable {
    if (this.#methodTable) return this.#methodTable;
    const table = new MethodTable();
    for (const offset of this.#methodTableOffsets) {
      table.addRecord(this.#window.take(offset, this.#readRecordSize(this.#window, offset)), offset);
    }
    this.#methodTable = table;
    return table;
  }

  get addressSize(): number {
    return MACHINES_32_BIT.includes(this.header.elfMachine) ? 4 : 8;
  }

  /** Which load's code was at an address at a time on the dump's clock, and how far into it the address is. */
  codeAt(address: Address | bigint, time: number | bigint): { load: number; offset: number } | undefined {
    const target = typeof address === "bigint" ? addressFromBigInt(address) : address;
    const interval = this.timeline().at(target, Number(time));
    return interval.load !== NONE ? { load: interval.load, offset: target - interval.start } : undefined;
  }

  /** The code of the dump's own process. */
  timeline(): CodeTimeline {
    // Not every writer puts the same pid in its header and in its records.
    const allRows = () => new Int32Array(this.#placements.length).map((_, row) => row);
    this.#timeline ??= this.#createTimeline(this.#rowsByPid.get(this.header.pid) ?? allRows());
    return this.#timeline;
  }

  /** What a child that inherited the open dump has added to it, under its own pid. */
  childTimeline(pid: number): CodeTimeline | undefined {
    const rows = this.#rowsByPid.get(pid);
    return rows && pid !== this.header.pid && this.#rowsByPid.has(this.header.pid)
      ? this.#createTimeline(rows)
      : undefined;
  }

  /** The load whose code includes this byte of the file, or `NONE`. */
  loadAtFileOffset(fileOffset: number): number {
    const load = lastAtOrBelow(this.#loads.codeOffset, fileOffset, this.loadCount);
    return load >= 0 && fileOffset < this.fileOffset(load) + this.size(load) ? load : NONE;
  }

  /** Where a load's code starts in the file. */
  fileOffset(load: number): number {
    return this.#loads.codeOffset[load]!;
  }

  size(load: number): number {
    return this.#loads.size[load]!;
  }

  name(load: number): string {
    return this.#loads.name(load);
  }

  /** The function that a load's name stands for. */
  function(load: number): JitFunction {
    return identifyFunction(this.code, load);
  }

  /** The whole record, with its machine code. */
  record(load: number): JitLoad {
    const recordOffset = this.#loads.recordOffset[load]!;
    const record = this.#window.take(recordOffset, this.fileOffset(load) + this.size(load) - recordOffset);
    record.skip(8); // type and size
    return decodeRecord(JitRecordType.CODE_LOAD, record.u64(), record) as JitLoad;
  }

  /** Undefined if the load has no debug record, or a corrupt one. */
  lines(load: number): LineTable | undefined {
    return this.#readLines(load, this.#window);
  }

  /** Undefined if the load has no CFI. V8 writes a header alone for code that keeps frame pointers. */
  unwinding(load: number): JitUnwinding | undefined {
    const record = this.#decode(this.#window, this.#loads.unwindingOffset[load]!, decodeUnwinding);
    if (!record || record.data.length === record.headerSize) return undefined;
    const split = record.data.length - record.headerSize;
    // Copies, so that keeping them does not keep a whole window of the file.
    const data = Uint8Array.from(record.data);
    const offset = Math.ceil(this.size(load) / 8) * 8;
    return { offset, ehFrame: data.subarray(0, split), ehFrameHeader: data.subarray(split) };
  }

  #createTimeline(rows: Int32Array): CodeTimeline {
    return new CodeTimeline(this.#loads, this.#placements, rows);
  }

  #readLines(load: number, window: StoreWindow): LineTable | undefined {
    const entries = this.#debugEntries(load, window);
    if (!entries) return undefined;
    this.#lineShift ??= this.#detectLineShift();
    return new LineTable(entries, this.#lineShift, this.size(load));
  }

  #debugEntries(load: number, window = this.#window): DebugEntries | undefined {
    return this.#decode(window, this.#loads.debugOffset[load]!, decodeDebugEntries);
  }

  #decode<T>(window: StoreWindow, recordOffset: number, decode: (payload: ByteReader) => T): T | undefined {
    if (recordOffset === NONE) return undefined;
    const decoded = orError(() => decode(this.#payload(window, recordOffset)));
    return decoded instanceof PerfloomError ? undefined : decoded;
  }

  #payload(window: StoreWindow, recordOffset: number): ByteReader {
    return window.take(recordOffset + PREFIX_SIZE, this.#readRecordSize(window, recordOffset) - PREFIX_SIZE);
  }

  #readRecordSize(window: StoreWindow, recordOffset: number): number {
    return this.#correctedSizes.get(recordOffset) ?? window.seek(recordOffset + 4, 4).u32();
  }

  /** Few writers sign their dumps, so the tables have to tell: shifted ones start late, and may overrun their code. */
  #detectLineShift(): number {
    let tableCount = 0;
    let overruns = false;
    let allStartAtShift = true;
    for (let load = 0; load < this.loadCount && tableCount < SHIFT_SAMPLE_COUNT; load++) {
      const entries = this.#debugEntries(load);
      if (!entries?.length) continue;
      tableCount++;
      allStartAtShift &&= entries.offset(0) === LINE_SHIFT;
      for (let entry = 0; entry < entries.length; entry++) {
        if (entries.offset(entry) < LINE_SHIFT) return 0;
        overruns ||= entries.offset(entry) > this.size(load);
      }
    }
    return findDumpQuirks(this.header)?.shiftsLineAddresses || overruns || allStartAtShift ? LINE_SHIFT : 0;
  }
}

function decodeDebugEntries(payload: ByteReader): DebugEntries {
  return new DebugEntries(payload);
}
