import { BranchSample, isClockEvent, type PerfEventAttr, ReadFormat, SampleField } from "@perfloom/records";
import { countBits } from "./codec.ts";
import { RECORD_HEADER_SIZE } from "./framing.ts";

const { IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD } = SampleField;

/** The words that open a sample, in their order. Fields of varying size follow. */
export const FIXED_FIELDS = [IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD];
/** The words that end the kernel's other records, in their order. */
export const TRAILER_FIELDS = [TID, TIME, ID, STREAM_ID, CPU, IDENTIFIER];

/** The one-word fields between the user stack and the interrupt registers. */
export const WORDS_AFTER_STACK = [
  [SampleField.DATA_SRC, "dataSource"],
  [SampleField.TRANSACTION, "transaction"],
] as const;
/** The one-word fields between the interrupt registers and the trace. */
export const WORDS_BEFORE_AUX = [
  [SampleField.PHYS_ADDR, "physicalAddress"],
  [SampleField.CGROUP, "cgroupId"],
  [SampleField.DATA_PAGE_SIZE, "dataPageSize"],
  [SampleField.CODE_PAGE_SIZE, "codePageSize"],
] as const;

export const ANY_WEIGHT = SampleField.WEIGHT | SampleField.WEIGHT_STRUCT;

/** The widths of a branch entry's flags, in their order. */
export const BRANCH_FLAG_WIDTHS = {
  mispredicted: 1,
  predicted: 1,
  inTransaction: 1,
  abort: 1,
  cycles: 16,
  type: 4,
  speculation: 2,
  newType: 4,
  privilege: 3,
};

/** Offsets of a run of optional words; -1 for each that is absent. */
export class WordOffsets {
  readonly ip: number;
  /** These two are the halves of one word. */
  readonly pid: number;
  readonly tid: number;
  readonly time: number;
  readonly address: number;
  readonly id: number;
  readonly streamId: number;
  readonly cpu: number;
  readonly period: number;
  /** The offset after the last word. */
  readonly end: number;

  constructor(order: readonly number[], sampleType: number, start: number) {
    const present = order.filter((field) => sampleType & field);
    const offset = (field: number) => (present.includes(field) ? start + 8 * present.indexOf(field) : -1);
    this.ip = offset(IP);
    this.pid = offset(TID);
    this.tid = this.pid < 0 ? -1 : this.pid + 4;
    this.time = offset(TIME);
    this.address = offset(ADDR);
    this.id = offset(sampleType & IDENTIFIER ? IDENTIFIER : ID);
    this.streamId = offset(STREAM_ID);
    this.cpu = offset(CPU);
    this.period = offset(PERIOD);
    this.end = start + 8 * present.length;
  }
}

const NANOSECONDS_PER_SECOND = 1_000_000_000n;

/**
 * With `freq`, `samplePeriod` is a frequency, which perf mistakes for the period. The kernel turns a clock's
 * frequency into a fixed period (`perf_swevent_init_hrtimer`). Any other event's period varies and is
 * not recorded, so each sample counts as 1.
 */
function getDefaultPeriod(attr: PerfEventAttr): bigint {
  if (!attr.freq || attr.samplePeriod === 0n) return attr.samplePeriod;
  return isClockEvent(attr) ? NANOSECONDS_PER_SECOND / attr.samplePeriod : 1n;
}

/** Where an event's records keep their fields, worked out once from its attr. */
export class SampleLayout {
  readonly attr: PerfEventAttr;
  /** `SampleField` bits. */
  readonly fields: number;
  /** From the start of a sample. */
  readonly sample: WordOffsets;
  /** From the start of the trailer, which is the last `trailer.end` bytes of a record. */
  readonly trailer: WordOffsets;
  /** How far before its end a record other than a sample has its time; 0 if it has none. */
  readonly timeFromEnd: number;
  /** The period of a sample without the PERIOD field, also as a number for the cursor. */
  readonly defaultPeriod: bigint;
  readonly period: number;

  readonly readFormat: number;
  /** Bytes of times in a reading, and bytes for each of its counters. */
  readonly readTimesSize: number;
  readonly readValueSize: number;

  readonly hasBranchIndex: boolean;
  readonly hasBranchCounters: boolean;
  readonly userRegisterCount: number;
  readonly interruptRegisterCount: number;
  readonly bytesAfterStack: number;
  readonly bytesBeforeAux: number;

  constructor(attr: PerfEventAttr) {
    const fields = attr.sampleType | 0;
    const readFormat = attr.readFormat | 0;
    const countBytes = (set: number, bits: number[]) => 8 * bits.filter((bit) => set & bit).length;
    this.attr = attr;
    this.fields = fields;
    this.sample = new WordOffsets(FIXED_FIELDS, fields, RECORD_HEADER_SIZE);
    this.trailer = new WordOffsets(TRAILER_FIELDS, attr.sampleIdAll ? fields : 0, 0);
    this.timeFromEnd = this.trailer.time < 0 ? 0 : this.trailer.end - this.trailer.time;
    this.defaultPeriod = getDefaultPeriod(attr);
    this.period = Number(this.defaultPeriod);
    this.readFormat = readFormat;
    this.readTimesSize = countBytes(readFormat, [ReadFormat.TOTAL_TIME_ENABLED, ReadFormat.TOTAL_TIME_RUNNING]);
    this.readValueSize = 8 + countBytes(readFormat, [ReadFormat.ID, ReadFormat.LOST]);
    this.hasBranchIndex = (attr.branchSampleType & BranchSample.HW_INDEX) !== 0;
    this.hasBranchCounters = (attr.branchSampleType & BranchSample.COUNTERS) !== 0;
    this.userRegisterCount = countBits(attr.sampleRegsUser);
    this.interruptRegisterCount = countBits(attr.sampleRegsIntr);
    this.bytesAfterStack = countBytes(fields, [ANY_WEIGHT, ...WORDS_AFTER_STACK.map(([bit]) => bit)]);
    this.bytesBeforeAux = countBytes(
      fields,
      WORDS_BEFORE_AUX.map(([bit]) => bit),
    );
  }
}
