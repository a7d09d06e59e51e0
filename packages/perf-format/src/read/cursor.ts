import {
  createView,
  formatCount,
  highHalf,
  lowHalf,
  type ReportParseError,
  readU16,
  readU32,
  withRoom,
} from "@perfloom/bytes";
import { CpuMode, isOffCpuEvent, Misc, type PerfRecord, ReadFormat, RecordType, SampleField } from "@perfloom/records";
import { ActiveFilter } from "../filter.ts";
import {
  FIRST_USER_TYPE,
  getRecordLength,
  MISC_OFFSET,
  RECORD_HEADER_SIZE,
  readU64,
  SIZE_OFFSET,
} from "../format/framing.ts";
import { type SampleLayout, WordOffsets } from "../format/sample-layout.ts";
import type { ReadOptions, RecordCursor } from "../types.ts";
import type { Block } from "./block.ts";
import { CounterDeltas } from "./counter-deltas.ts";
import { decodeRecord, hasDecoder } from "./decode-record.ts";
import { decodeSample } from "./decode-sample.ts";
import { DeferredCallchains, endsInCookie, type HeldSample } from "./deferred-callchains.ts";
import type { HeaderState } from "./header-state.ts";
import { OffCpuSamples } from "./off-cpu.ts";
import type { RunMerger } from "./run-merger.ts";
import { SampleParts } from "./sample-parts.ts";

const NO_WORDS = new WordOffsets([], 0, 0);

export class Cursor extends SampleParts implements RecordCursor {
  type = 0;
  misc = 0;
  event = 0;

  costCount = 0;
  costEvents = new Int32Array(8);
  costPeriods = new Float64Array(8);
  timeEnabled = 0;
  timeRunning = 0;

  /** Where the record's one-word fields lie, from `#wordsOffset` on. They are read when they are asked for. */
  #words = NO_WORDS;
  #wordsOffset = 0;

  readonly #merger: RunMerger<Block>;
  readonly #state: HeaderState;
  readonly #report: ReportParseError;
  readonly #filter: ActiveFilter | undefined;
  readonly #filterAllRecords: boolean;
  readonly #deltas: CounterDeltas;
  readonly #deferred: DeferredCallchains | undefined;
  /** The index of the event of `perf record --off-cpu`, or -1. */
  readonly #offCpuEvent: number;
  readonly #offCpuSamples = new OffCpuSamples();

  constructor(merger: RunMerger<Block>, state: HeaderState, report: ReportParseError, options: ReadOptions) {
    super(state.header.littleEndian);
    this.#merger = merger;
    this.#state = state;
    this.#report = report;
    this.#filter = ActiveFilter.of(options.filter, state.header);
    this.#filterAllRecords = options.filterAllRecords ?? false;
    this.#deltas = new CounterDeltas(state);
    this.#offCpuEvent = state.header.events.findIndex(isOffCpuEvent);
    this.#deferred = options.joinCallchains === false ? undefined : new DeferredCallchains(this.littleEndian);
  }

  get pid(): number {
    const { pid } = this.#words;
    return pid < 0 ? -1 : this.view.getInt32(this.#wordsOffset + pid, this.littleEndian);
  }

  get tid(): number {
    const { tid } = this.#words;
    return tid < 0 ? -1 : this.view.getInt32(this.#wordsOffset + tid, this.littleEndian);
  }

  get cpu(): number {
    const { cpu } = this.#words;
    return cpu < 0 ? -1 : this.view.getInt32(this.#wordsOffset + cpu, this.littleEndian);
  }

  get time(): number {
    const { time } = this.#words;
    return time < 0 ? 0 : readU64(this.view, this.#wordsOffset + time, this.littleEndian);
  }

  get timeHigh(): number {
    const { time } = this.#words;
    return time < 0 ? 0 : highHalf(this.view, this.#wordsOffset + time, this.littleEndian);
  }

  get timeLow(): number {
    const { time } = this.#words;
    return time < 0 ? 0 : lowHalf(this.view, this.#wordsOffset + time, this.littleEndian);
  }

  get ipAt(): number {
    const { ip } = this.#words;
    return ip < 0 ? -1 : this.#wordsOffset + ip;
  }

  get ipHigh(): number {
    return this.ipAt < 0 ? 0 : highHalf(this.view, this.ipAt, this.littleEndian);
  }

  get ipLow(): number {
    return this.ipAt < 0 ? 0 : lowHalf(this.view, this.ipAt, this.littleEndian);
  }

  get registersMask(): bigint {
    return this.#state.layouts[this.event]?.attr.sampleRegsUser ?? 0n;
  }

  next(): boolean {
    const merger = this.#merger;
    const deferred = this.#deferred;
    for (;;) {
      if (deferred !== undefined && deferred.ready.length > 0) return this.#enterHeld(deferred.ready.pop()!);
      const index = merger.take();
      if (index < 0) return false;
      const block = merger.block!;
      if (block.view !== this.view) {
        this.view = block.view;
        this.bytes = block.bytes;
      }
      this.#enter(block.starts[index]!, block.events[index]!);
      if (this.type === RecordType.SAMPLE ? this.#acceptSample() : this.#acceptOther()) return true;
    }
  }

  record(): PerfRecord {
    if (this.type === RecordType.SAMPLE) return decodeSample(this, this.#words, this.#state, this.#deltas);
    const record = decodeRecord(this.bytes, this.view, this.start, this.end, this.#state, this.event);
    if (record.kind === "unknown" && hasDecoder(this.type)) this.#reportMalformed();
    return record;
  }

  raw(): Uint8Array {
    return this.bytes.subarray(this.start, this.end);
  }

  getKeptFraction(event: number): number {
    return this.#filter?.getKeptFraction(event) ?? 1;
  }

  /** Called when no records are left. Returns whether that readies samples whose callchains never came. */
  finish(): boolean {
    this.#deferred?.flushPending();
    return this.#deferred !== undefined && this.#deferred.ready.length > 0;
  }

  #enter(start: number, event: number): void {
    const { view, littleEndian } = this;
    this.start = start;
    this.end = start + readU16(view, start + SIZE_OFFSET, littleEndian);
    this.type = readU32(view, start, littleEndian);
    this.misc = readU16(view, start + MISC_OFFSET, littleEndian);
    this.event = event;
  }

  #acceptSample(): boolean {
    const layout = this.#state.layouts[this.event]!;
    if (!this.#loadSample(layout)) {
      this.#report("bad-sample", (count) => `skipped ${formatCount(count, "sample")} with fields that do not fit`);
      return false;
    }
    const reads = (layout.fields & SampleField.READ) !== 0;
    if (reads) this.#computeDeltas(layout);
    const filter = this.#filter;
    if (filter !== undefined) {
      if (!filter.keepsSample(this.event, this.pid, this.tid, this.time)) return false;
      if (filter.events !== undefined && (reads ? this.costCount === 0 : !filter.events[this.event])) return false;
    }
    if (this.#deferred === undefined || !endsInCookie(this)) return true;
    const { events, periods } = this.#deltas;
    this.#deferred.hold(this, reads ? { events: events.slice(), periods: periods.slice() } : undefined);
    return false;
  }

  #loadSample(layout: SampleLayout): boolean {
    if (!this.locate(layout)) return false;
    const sample = this.event === this.#offCpuEvent ? this.#locateOffCpuSample(layout) : layout.sample;
    if (sample === undefined) return false;
    this.#words = sample;
    this.#wordsOffset = this.start;
    this.costCount = 1;
    this.costEvents[0] = this.event;
    this.costPeriods[0] =
      sample.period < 0 ? layout.period : readU64(this.view, this.start + sample.period, this.littleEndian);
    this.timeEnabled = this.timeRunning = 0;
    return true;
  }

  #locateOffCpuSample(layout: SampleLayout): WordOffsets | undefined {
    this.misc = (this.misc & ~Misc.CPUMODE_MASK) | CpuMode.USER;
    return this.#offCpuSamples.locate(this, layout, (layout.fields & SampleField.RAW) !== 0);
  }

  #computeDeltas(layout: SampleLayout): void {
    const deltas = this.#deltas;
    deltas.measure(this, layout);
    const kept = this.#filter?.events;
    for (let member = 0; member < this.readCount; member++) {
      const event = deltas.events[member]!;
      if (event < 0 || (kept !== undefined && !kept[event])) deltas.periods[member] = 0;
    }
    this.#loadReading(layout);
  }

  #loadReading({ readFormat, readTimesSize }: SampleLayout): void {
    const { events, periods } = this.#deltas;
    this.costEvents = withRoom(this.costEvents, this.readCount);
    this.costPeriods = withRoom(this.costPeriods, this.readCount);
    this.costCount = 0;
    for (let member = 0; member < this.readCount; member++) {
      if (periods[member] === 0) continue;
      this.costEvents[this.costCount] = events[member]!;
      this.costPeriods[this.costCount++] = periods[member]!;
    }
    const { view, littleEndian, readOffset } = this;
    if (readFormat & ReadFormat.TOTAL_TIME_ENABLED) this.timeEnabled = readU64(view, readOffset + 8, littleEndian);
    if (readFormat & ReadFormat.TOTAL_TIME_RUNNING)
      this.timeRunning = readU64(view, readOffset + readTimesSize, littleEndian);
  }

  #enterHeld({ bytes, event, deltas }: HeldSample): true {
    const layout = this.#state.layouts[event]!;
    this.bytes = bytes;
    this.view = createView(bytes);
    this.#enter(0, event);
    this.end = bytes.length;
    this.#loadSample(layout);
    if (deltas) {
      this.#deltas.events.set(deltas.events);
      this.#deltas.periods.set(deltas.periods);
      this.#loadReading(layout);
    }
    return true;
  }

  #acceptOther(): boolean {
    const { type } = this;
    this.#words = NO_WORDS;
    this.costCount = this.callchainLength = this.branchCount = this.registersAbi = this.stackSize = 0;
    if (type >= FIRST_USER_TYPE) {
      this.end = this.start + getRecordLength(this.view, this.start, this.littleEndian);
      return true;
    }
    const trailer = this.#state.layouts[this.event]?.trailer;
    if (trailer && this.end - trailer.end >= this.start + RECORD_HEADER_SIZE) {
      this.#words = trailer;
      this.#wordsOffset = this.end - trailer.end;
    }

    if (type === RecordType.CALLCHAIN_DEFERRED && this.#deferred) {
      if (!this.#deferred.resolve(this)) this.#reportMalformed();
      return false;
    }
    if (this.#offCpuEvent >= 0) this.#offCpuSamples.follow(this, type);
    const filter = this.#filter;
    if (!filter) return true;
    if (filter.followsNames && (type === RecordType.COMM || type === RecordType.FORK)) filter.follow(this.#peek());
    return !this.#filterAllRecords || filter.keepsRecord(this.#peek());
  }

  #peek(): PerfRecord {
    return decodeRecord(this.bytes, this.view, this.start, this.end, this.#state, this.event);
  }

  #reportMalformed(): void {
    this.#report(
      "short-record",
      (count) => `could not decode ${formatCount(count, "record")} with fields that do not fit`,
    );
  }
}
