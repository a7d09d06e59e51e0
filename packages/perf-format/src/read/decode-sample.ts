import { ByteReader } from "@perfloom/bytes";
import {
  BRANCH_ENTRY_SIZE,
  type BranchEntry,
  BranchFlag,
  Misc,
  type Registers,
  SampleField,
  type SampleRecord,
} from "@perfloom/records";
import { remainingWords } from "../format/codec.ts";
import { readCounters } from "../format/counter-reading.ts";
import { type SampleLayout, WORDS_AFTER_STACK, WORDS_BEFORE_AUX, type WordOffsets } from "../format/sample-layout.ts";
import type { RecordCursor } from "../types.ts";
import type { CounterDeltas } from "./counter-deltas.ts";
import type { HeaderState } from "./header-state.ts";
import type { SampleParts } from "./sample-parts.ts";

type Cursor = RecordCursor & SampleParts;

/** Builds the object for the cursor's sample, whose parts are known to fit. */
export function decodeSample(
  cursor: Cursor,
  offsets: WordOffsets,
  state: HeaderState,
  deltas: CounterDeltas,
): SampleRecord {
  const { view, bytes, littleEndian, start, misc } = cursor;
  const layout = state.layouts[cursor.event]!;
  const { fields, sample: recorded } = layout;
  const sample: SampleRecord = {
    kind: "sample",
    misc,
    cpuMode: misc & Misc.CPUMODE_MASK,
    event: state.header.events[cursor.event]!,
    period: offsets.period < 0 ? layout.defaultPeriod : view.getBigUint64(start + offsets.period, littleEndian),
    callchain: readWords(cursor, cursor.callchainAt, cursor.callchainLength),
  };
  if (offsets.ip >= 0) sample.ip = view.getBigUint64(start + offsets.ip, littleEndian);
  if (offsets.tid >= 0) {
    sample.pid = cursor.pid;
    sample.tid = cursor.tid;
  }
  // A placeholder stays, so that the sample keeps its position if it is written again.
  if (recorded.time >= 0) sample.time = view.getBigUint64(start + recorded.time, littleEndian);
  if (offsets.address >= 0) sample.address = view.getBigUint64(start + offsets.address, littleEndian);
  if (offsets.id >= 0) sample.id = view.getBigUint64(start + offsets.id, littleEndian);
  if (offsets.streamId >= 0) sample.streamId = view.getBigUint64(start + offsets.streamId, littleEndian);
  if (offsets.cpu >= 0) sample.cpu = cursor.cpu;

  if (fields & SampleField.READ) addReading(sample, createReader(cursor, cursor.readOffset), layout, state, deltas);
  if (fields & SampleField.RAW) {
    sample.raw = bytes.slice(cursor.rawOffset, cursor.rawOffset + cursor.rawSize);
    const decodeFields = state.fieldDecoders[cursor.event];
    if (decodeFields) sample.fields = decodeFields(sample.raw);
  }
  if (fields & SampleField.BRANCH_STACK) {
    sample.branches = [];
    for (let entry = 0; entry < cursor.branchCount; entry++) sample.branches.push(decodeBranchEntry(cursor, entry));
    if (cursor.branchIndexOffset >= 0) sample.branchIndex = view.getBigInt64(cursor.branchIndexOffset, littleEndian);
  }
  if (fields & SampleField.REGS_USER) {
    const values = readWords(cursor, cursor.registersAt, cursor.registerCount);
    sample.userRegisters = { abi: cursor.registersAbi, mask: layout.attr.sampleRegsUser, values };
  }
  if (fields & SampleField.STACK_USER)
    sample.userStack = bytes.slice(cursor.stackAt, cursor.stackAt + cursor.stackSize);
  if (cursor.tailOffset < cursor.end) addTail(sample, createReader(cursor, cursor.tailOffset), layout);
  return sample;
}

function readWords({ view, littleEndian }: Cursor, offset: number, count: number): bigint[] {
  const values = new Array<bigint>(count);
  for (let index = 0; index < count; index++) values[index] = view.getBigUint64(offset + 8 * index, littleEndian);
  return values;
}

function createReader({ bytes, littleEndian, view, end }: Cursor, offset: number): ByteReader {
  const reader = new ByteReader(bytes, littleEndian, view);
  reader.end = end;
  return reader.seek(offset);
}

function addReading(
  sample: SampleRecord,
  reader: ByteReader,
  layout: SampleLayout,
  state: HeaderState,
  deltas: CounterDeltas,
): void {
  sample.read = readCounters(reader, layout.readFormat);
  sample.period = 0n;
  for (const [member, counter] of sample.read.values.entries()) {
    const event = state.header.events[deltas.events[member]!];
    if (!event) continue;
    counter.event = event;
    counter.period = BigInt(deltas.periods[member]!);
    if (event === sample.event) sample.period = counter.period;
  }
}

function decodeBranchEntry(cursor: Cursor, index: number): BranchEntry {
  const { view, littleEndian } = cursor;
  const offset = cursor.branchesAt + index * BRANCH_ENTRY_SIZE;
  const flags = cursor.branchFlags(index);
  // The three bits of the privilege level straddle the halves of the word.
  const [first, second] = [view.getUint32(offset + 16, littleEndian), view.getUint32(offset + 20, littleEndian)];
  const entry: BranchEntry = {
    from: view.getBigUint64(offset, littleEndian),
    to: view.getBigUint64(offset + 8, littleEndian),
    mispredicted: (flags & BranchFlag.MISPREDICTED) !== 0,
    predicted: (flags & BranchFlag.PREDICTED) !== 0,
    inTransaction: (flags & BranchFlag.IN_TRANSACTION) !== 0,
    abort: (flags & BranchFlag.ABORT) !== 0,
    cycles: (flags >> BranchFlag.CYCLES_SHIFT) & BranchFlag.CYCLES_MASK,
    type: (flags >> BranchFlag.TYPE_SHIFT) & BranchFlag.TYPE_MASK,
    speculation: (flags >> BranchFlag.SPECULATION_SHIFT) & BranchFlag.SPECULATION_MASK,
    newType: (flags >> BranchFlag.NEW_TYPE_SHIFT) & BranchFlag.NEW_TYPE_MASK,
    privilege: littleEndian ? (first >>> 30) | ((second & 1) << 2) : ((first & 3) << 1) | (second >>> 31),
  };
  if (cursor.branchCountersOffset >= 0)
    entry.counters = view.getBigUint64(cursor.branchCountersOffset + 8 * index, littleEndian);
  return entry;
}

function addTail(sample: SampleRecord, reader: ByteReader, layout: SampleLayout): void {
  const { fields } = layout;
  if (fields & SampleField.WEIGHT_STRUCT) {
    const word = reader.u64();
    sample.weight = BigInt.asUintN(32, word);
    sample.weight2 = Number(BigInt.asUintN(16, word >> 32n));
    sample.weight3 = Number(word >> 48n);
  } else if (fields & SampleField.WEIGHT) {
    sample.weight = reader.u64();
  }
  for (const [field, name] of WORDS_AFTER_STACK) if (fields & field) sample[name] = reader.u64();
  if (fields & SampleField.REGS_INTR) sample.interruptRegisters = readInterruptRegisters(reader, layout);
  for (const [field, name] of WORDS_BEFORE_AUX) if (fields & field) sample[name] = reader.u64();
  if (fields & SampleField.AUX) sample.aux = reader.subarray(reader.u64Number()).slice();
  if (reader.remaining > 0) sample.extra = reader.subarray(reader.remaining).slice();
}

function readInterruptRegisters(reader: ByteReader, layout: SampleLayout): Registers {
  const abi = reader.u64Number();
  const values = remainingWords.read(reader.take(abi === 0 ? 0 : 8 * layout.interruptRegisterCount));
  return { abi, mask: layout.attr.sampleRegsIntr, values };
}

/** One sample for each counter of a group read with a non-zero delta, which reads as if the others had not. */
export function splitGroupSample(sample: SampleRecord): SampleRecord[] {
  const { read } = sample;
  if (!read) return [sample];
  return read.values.flatMap((member) => {
    if (!member.event || !member.period) return [];
    const values = read.values.map((other) => (other === member ? other : { ...other, period: 0n }));
    return { ...sample, event: member.event, period: member.period, read: { ...read, values } };
  });
}
