import { alignUp, type ByteWriter, PerfloomError } from "@perfloom/bytes";
import { type BranchEntry, type CounterReading, RegisterAbi, SampleField } from "@perfloom/records";
import { bitFields } from "../format/codec.ts";
import { writeCounters } from "../format/counter-reading.ts";
import {
  ANY_WEIGHT,
  BRANCH_FLAG_WIDTHS,
  FIXED_FIELDS,
  type SampleLayout,
  WORDS_AFTER_STACK,
  WORDS_BEFORE_AUX,
} from "../format/sample-layout.ts";
import type { SampleInit } from "./types.ts";

/** The property that shows each field to be present. */
const PROPERTIES: (readonly [number, keyof SampleInit])[] = [
  [SampleField.ADDR, "address"],
  [SampleField.ID, "id"],
  [SampleField.STREAM_ID, "streamId"],
  [SampleField.CPU, "cpu"],
  [SampleField.READ, "read"],
  [SampleField.RAW, "raw"],
  [SampleField.BRANCH_STACK, "branches"],
  [SampleField.REGS_USER, "userRegisters"],
  [SampleField.STACK_USER, "userStack"],
  [SampleField.REGS_INTR, "interruptRegisters"],
  [SampleField.AUX, "aux"],
  ...WORDS_AFTER_STACK,
  ...WORDS_BEFORE_AUX,
];

/** The `SampleField` bits that a sample needs, beyond its ip, thread, time and period. */
export function getSampleFields(sample: SampleInit): number {
  let fields = sample.callchain?.length ? SampleField.CALLCHAIN : 0;
  for (const [field, name] of PROPERTIES) if (sample[name] !== undefined) fields |= field;
  if (sample.weight2 !== undefined || sample.weight3 !== undefined) return fields | SampleField.WEIGHT_STRUCT;
  return sample.weight === undefined ? fields : fields | SampleField.WEIGHT;
}

type Words = Pick<SampleInit, "ip" | "pid" | "tid" | "time" | "address" | "streamId" | "cpu" | "period">;

/** Writes those of the one-word fields in `order` that are in `fields`. */
export function writeWords(
  writer: ByteWriter,
  order: readonly number[],
  fields: number,
  record: Words,
  id: bigint,
): void {
  for (const field of order) {
    switch (field & fields) {
      case SampleField.IDENTIFIER:
      case SampleField.ID:
        writer.u64(id);
        break;
      case SampleField.IP:
        writer.u64(record.ip ?? 0n);
        break;
      case SampleField.TID:
        writer.u32(record.pid ?? record.tid ?? 0).u32(record.tid ?? record.pid ?? 0);
        break;
      case SampleField.TIME:
        writer.u64(record.time ?? 0n);
        break;
      case SampleField.ADDR:
        writer.u64(record.address ?? 0n);
        break;
      case SampleField.STREAM_ID:
        writer.u64(record.streamId ?? id);
        break;
      case SampleField.CPU:
        writer.u32(record.cpu ?? 0).u32(0);
        break;
      case SampleField.PERIOD:
        writer.u64(record.period ?? 1n);
    }
  }
}

export function writeSample(
  writer: ByteWriter,
  sample: SampleInit,
  layout: SampleLayout,
  id: bigint,
  reading: CounterReading | undefined,
): void {
  const { fields, attr } = layout;
  const period = sample.period ?? (attr.freq ? 1n : attr.samplePeriod);
  writeWords(writer, FIXED_FIELDS, fields, period === sample.period ? sample : { ...sample, period }, id);
  if (fields & SampleField.READ) writeCounters(writer, layout.readFormat, reading);
  if (fields & SampleField.CALLCHAIN) {
    writer.u64(sample.callchain?.length ?? 0);
    for (const address of sample.callchain ?? []) writer.u64(address);
  }
  if (fields & SampleField.RAW) {
    const raw = sample.raw ?? new Uint8Array();
    writer
      .u32(alignUp(raw.length + 4, 8) - 4)
      .bytes(raw)
      .align(8);
  }
  if (fields & SampleField.BRANCH_STACK) writeBranches(writer, sample, layout);
  if (fields & SampleField.REGS_USER)
    writeRegisters(writer, sample.userRegisters, attr.sampleRegsUser, layout.userRegisterCount);
  if (fields & SampleField.STACK_USER) {
    const stack = sample.userStack;
    if (stack?.length) writeBlob(writer, stack).u64(stack.length);
    else writer.u64(0);
  }
  if (fields & ANY_WEIGHT) {
    const upper = (BigInt(sample.weight2 ?? 0) << 32n) | (BigInt(sample.weight3 ?? 0) << 48n);
    writer.u64((sample.weight ?? 0n) | (fields & SampleField.WEIGHT_STRUCT ? upper : 0n));
  }
  for (const [field, name] of WORDS_AFTER_STACK) if (fields & field) writer.u64(sample[name] ?? 0n);
  if (fields & SampleField.REGS_INTR)
    writeRegisters(writer, sample.interruptRegisters, attr.sampleRegsIntr, layout.interruptRegisterCount);
  for (const [field, name] of WORDS_BEFORE_AUX) if (fields & field) writer.u64(sample[name] ?? 0n);
  if (fields & SampleField.AUX) writeBlob(writer, sample.aux ?? new Uint8Array());
  if (sample.extra) writer.bytes(sample.extra);
}

function writeBlob(writer: ByteWriter, bytes: Uint8Array): ByteWriter {
  return writer.u64(alignUp(bytes.length, 8)).bytes(bytes).align(8);
}

const branchFlags = bitFields<Partial<Pick<BranchEntry, keyof typeof BRANCH_FLAG_WIDTHS>>>(BRANCH_FLAG_WIDTHS);

function writeBranches(
  writer: ByteWriter,
  { branches = [], branchIndex = -1n }: SampleInit,
  layout: SampleLayout,
): void {
  writer.u64(branches.length);
  if (layout.hasBranchIndex) writer.u64(branchIndex);
  for (const entry of branches) branchFlags.write(writer.u64(entry.from ?? 0n).u64(entry.to ?? 0n), entry);
  if (!layout.hasBranchCounters && branches[0]?.counters === undefined) return;
  for (const entry of branches) writer.u64(entry.counters ?? 0n);
}

function writeRegisters(writer: ByteWriter, registers: SampleInit["userRegisters"], mask: bigint, count: number): void {
  const abi = registers ? (registers.abi ?? RegisterAbi.BITS_64) : RegisterAbi.NONE;
  writer.u64(abi);
  if (!registers || abi === RegisterAbi.NONE) return;
  if (registers.mask !== mask || registers.values.length !== count) {
    throw new PerfloomError(
      "bad-registers",
      `a sample needs one value for each bit of its event's register mask, 0x${mask.toString(16)}`,
    );
  }
  for (const value of registers.values) writer.u64(value);
}
