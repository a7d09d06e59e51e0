import { alignUp, type ByteReader, type ByteWriter } from "@perfloom/bytes";
import { Misc, type PerfRecord, type RecordOf, RecordType } from "@perfloom/records";
import { decodeAttr, encodeAttr, FIRST_ATTR_SIZE } from "./attr.ts";
import { buildIdField, buildIdSize, readBuildId, writeBuildId } from "./build-ids.ts";
import {
  f64,
  finalText,
  fixedText,
  hex,
  i32,
  i64,
  list,
  padded,
  remainingBytes,
  remainingWords,
  struct,
  u16,
  u32,
  u64,
  u64Number,
} from "./codec.ts";
import { readCounters, writeCounters } from "./counter-reading.ts";
import { cpuMap } from "./cpu-map.ts";

interface BodyContext {
  /** Writing a body may change it. */
  misc: number;
  /** That of the record's event. */
  readFormat: number;
}

/** What lies between a record's header and its trailer. */
export interface Body<Fields> {
  type: number;
  /** Booleans that are bits of misc. */
  flags?: Record<string, number>;
  /** Whether the record has a `cpuMode`. */
  located?: boolean;
  /** Whether `data` follows the record, outside its size. */
  trailingData?: boolean;
  read(reader: ByteReader, context: BodyContext): Partial<Fields>;
  write(writer: ByteWriter, fields: Fields, context: BodyContext): void;
}

export type BodyKind = Exclude<PerfRecord["kind"], "sample" | "unknown">;

const empty = struct({});
const thread = struct({ pid: i32, tid: i32 });
const task = struct({ pid: i32, parentPid: i32, tid: i32, parentTid: i32, ownTime: u64 });
const throttle = struct({ ownTime: u64, eventId: u64, eventStreamId: u64 });
const mappedRange = { pid: i32, tid: i32, start: u64, length: u64, fileOffset: u64 };
const switchFlags = { out: Misc.SWITCH_OUT, preempted: Misc.SWITCH_OUT_PREEMPT };

const mmap2Range = struct(mappedRange);
const mmap2Inode = struct({ major: u32, minor: u32, inode: u64, inodeGeneration: u64 });
const mmap2End = struct({ prot: u32, flags: u32, path: finalText });
const PROT_READ = 1;
const PROT_EXEC = 4;
const MAP_PRIVATE = 2;

const mmap2: Body<RecordOf<"mmap2">> = {
  type: RecordType.MMAP2,
  flags: { data: Misc.MMAP_DATA },
  located: true,
  read(reader, { misc }) {
    const range = mmap2Range.read(reader);
    const file = misc & Misc.MMAP_BUILD_ID ? readMappedBuildId(reader) : mmap2Inode.read(reader);
    // Before Linux 3.16 the path came next. Of the bytes of prot, the first or the third is zero.
    const short = reader.bytes[reader.position] !== 0 && reader.bytes[reader.position + 2] !== 0;
    const end = short ? { ...usualAccess(misc), path: finalText.read(reader) } : mmap2End.read(reader);
    return Object.assign(range, file, end);
  },
  write(writer, record, context) {
    mmap2Range.write(writer, record);
    if (record.buildId === undefined) {
      context.misc &= ~Misc.MMAP_BUILD_ID;
      mmap2Inode.write(writer, record as Required<typeof record>);
    } else {
      context.misc |= Misc.MMAP_BUILD_ID;
      buildIdField.write(writer.u8(buildIdSize(record.buildId)).zeros(3), record.buildId);
    }
    mmap2End.write(writer, { ...usualAccess(context.misc), ...record });
  },
};

function readMappedBuildId(reader: ByteReader): { buildId?: string } {
  const size = reader.take(4).u8();
  const buildId = buildIdField.read(reader).slice(0, 2 * size);
  return buildId ? { buildId } : {};
}

function usualAccess(misc: number): { prot: number; flags: number } {
  return { prot: misc & Misc.MMAP_DATA ? PROT_READ : PROT_READ | PROT_EXEC, flags: MAP_PRIVATE };
}

const read: Body<RecordOf<"read">> = {
  type: RecordType.READ,
  read: (reader, { readFormat }) => ({ ...thread.read(reader), read: readCounters(reader, readFormat) }),
  write(writer, record, { readFormat }) {
    thread.write(writer, record);
    writeCounters(writer, readFormat, record.read);
  },
};

const textPoke: Body<RecordOf<"text-poke">> = {
  type: RecordType.TEXT_POKE,
  read(reader) {
    const [address, oldLength, newLength] = [reader.u64(), reader.u16(), reader.u16()];
    const fields = {
      address,
      oldBytes: reader.subarray(oldLength).slice(),
      newBytes: reader.subarray(newLength).slice(),
    };
    reader.skip(reader.remaining);
    return fields;
  },
  write(writer, { address = 0n, oldBytes = new Uint8Array(), newBytes = new Uint8Array() }) {
    writer.u64(address).u16(oldBytes.length).u16(newBytes.length).bytes(oldBytes).bytes(newBytes);
  },
};

const attr: Body<RecordOf<"attr">> = {
  type: RecordType.ATTR,
  read(reader) {
    const start = reader.skip(4);
    const size = Math.max(reader.u32(), FIRST_ATTR_SIZE);
    return {
      attr: decodeAttr(reader.seek(start).subarray(size), reader.littleEndian),
      ids: remainingWords.read(reader),
    };
  },
  write: (writer, record) =>
    remainingWords.write(writer.bytes(encodeAttr(record.attr, writer.littleEndian)), record.ids),
};

const tracingData: Body<RecordOf<"tracing-data">> = {
  type: RecordType.TRACING_DATA,
  trailingData: true,
  read(reader) {
    const inside = reader.remaining > 8 ? { data: reader.subarray(reader.u32()).slice() } : {};
    reader.skip(reader.remaining);
    return inside;
  },
  write: (writer, { data }) => writer.u32(alignUp(data.length, 8)),
};

const auxtraceFields = struct({ offset: u64, reference: u64, index: u32, tid: i32, cpu: padded(i32, 4) });
const auxtrace: Body<RecordOf<"auxtrace">> = {
  type: RecordType.AUXTRACE,
  trailingData: true,
  read: (reader) => auxtraceFields.read(reader.seek(reader.position + 8)),
  write: (writer, record) => auxtraceFields.write(writer.u64(alignUp(record.data.length, 8)), record),
};

const errorFields = struct({ errorType: u32, code: u32, cpu: i32, pid: i32, tid: i32, format: u32, ip: u64 });
const errorMessage = fixedText(64);
const auxtraceError: Body<RecordOf<"auxtrace-error">> = {
  type: RecordType.AUXTRACE_ERROR,
  read(reader) {
    const fields = errorFields.read(reader);
    const time = fields.format > 0 ? { time: reader.u64() } : {};
    return { ...fields, ...time, message: reader.paddedString(Math.min(reader.remaining, 64)) };
  },
  write(writer, record) {
    errorFields.write(writer, record);
    if (record.format > 0) u64.write(writer, record.time);
    errorMessage.write(writer, record.message);
  },
};

/** The forms of an update, by their number. */
const updates = [
  struct({ unit: finalText }),
  struct({ scale: f64 }),
  struct({ name: finalText }),
  struct({ cpus: cpuMap }),
];
const eventUpdate: Body<RecordOf<"event-update">> = {
  type: RecordType.EVENT_UPDATE,
  read(reader) {
    const update = updates[reader.u64Number()];
    return { eventId: reader.u64(), ...update?.read(reader) };
  },
  write(writer, record) {
    const form = [record.unit, record.scale, record.name, record.cpus].findIndex((value) => value !== undefined);
    u64.write(writer.u64(form), record.eventId);
    updates[form]?.write(writer, record as Required<typeof record>);
  },
};

const firstConversion = struct({ timeShift: u64, timeMult: u64, timeZero: u64 });
const timeConv: Body<RecordOf<"time-conv">> = {
  type: RecordType.TIME_CONV,
  read(reader) {
    const fields = firstConversion.read(reader);
    if (reader.remaining < 24) return fields;
    const [timeCycles, timeMask, capabilities] = [reader.u64(), reader.u64(), reader.subarray(8)];
    return { ...fields, timeCycles, timeMask, capUserTimeZero: !!capabilities[0], capUserTimeShort: !!capabilities[1] };
  },
  write(writer, record) {
    firstConversion.write(writer, record);
    if (record.timeCycles === undefined && record.capUserTimeZero === undefined) return;
    writer.u64(record.timeCycles ?? 0).u64(record.timeMask ?? 0);
    writer
      .u8(record.capUserTimeZero ? 1 : 0)
      .u8(record.capUserTimeShort ? 1 : 0)
      .zeros(6);
  },
};

export const BODIES: { [Kind in BodyKind]: Body<RecordOf<Kind>> } = {
  mmap: {
    type: RecordType.MMAP,
    flags: { data: Misc.MMAP_DATA },
    located: true,
    ...struct({ ...mappedRange, path: finalText }),
  },
  lost: { type: RecordType.LOST, ...struct({ eventId: u64, lost: u64 }) },
  comm: { type: RecordType.COMM, flags: { exec: Misc.COMM_EXEC }, ...struct({ pid: i32, tid: i32, comm: finalText }) },
  exit: { type: RecordType.EXIT, ...task },
  throttle: { type: RecordType.THROTTLE, ...throttle },
  unthrottle: { type: RecordType.UNTHROTTLE, ...throttle },
  fork: { type: RecordType.FORK, flags: { synthesized: Misc.FORK_EXEC }, ...task },
  read,
  mmap2,
  aux: { type: RecordType.AUX, ...struct({ offset: u64, size: u64, flags: u64 }) },
  "itrace-start": { type: RecordType.ITRACE_START, ...thread },
  "lost-samples": { type: RecordType.LOST_SAMPLES, ...struct({ lost: u64 }) },
  switch: { type: RecordType.SWITCH, flags: switchFlags, ...empty },
  "switch-cpu-wide": {
    type: RecordType.SWITCH_CPU_WIDE,
    flags: switchFlags,
    ...struct({ otherPid: i32, otherTid: i32 }),
  },
  namespaces: {
    type: RecordType.NAMESPACES,
    ...struct({ pid: i32, tid: i32, namespaces: list(u64Number, struct({ device: u64, inode: u64 })) }),
  },
  ksymbol: {
    type: RecordType.KSYMBOL,
    ...struct({ start: u64, length: u32, symbolType: u16, flags: u16, name: finalText }),
  },
  "bpf-event": { type: RecordType.BPF_EVENT, ...struct({ action: u16, flags: u16, programId: u32, tag: hex(8) }) },
  cgroup: { type: RecordType.CGROUP, ...struct({ cgroupId: u64, path: finalText }) },
  "text-poke": textPoke,
  "aux-output-hw-id": { type: RecordType.AUX_OUTPUT_HW_ID, ...struct({ hardwareId: u64 }) },
  "callchain-deferred": {
    type: RecordType.CALLCHAIN_DEFERRED,
    ...struct({ cookie: u64, callchain: list(u64Number, u64) }),
  },

  attr,
  "event-type": { type: RecordType.EVENT_TYPE, ...struct({ config: u64, name: finalText }) },
  "tracing-data": tracingData,
  "build-id": {
    type: RecordType.BUILD_ID,
    read: (reader, { misc }) => ({ entry: readBuildId(reader, misc) }),
    write(writer, { entry }, context) {
      context.misc = writeBuildId(writer, entry);
    },
  },
  "finished-round": { type: RecordType.FINISHED_ROUND, ...empty },
  "id-index": {
    type: RecordType.ID_INDEX,
    ...struct({ entries: list(u64Number, struct({ id: u64, index: u64, cpu: i64, tid: i64 })) }),
  },
  "auxtrace-info": { type: RecordType.AUXTRACE_INFO, ...struct({ traceType: padded(u32, 4), data: remainingBytes }) },
  auxtrace,
  "auxtrace-error": auxtraceError,
  "thread-map": {
    type: RecordType.THREAD_MAP,
    ...struct({ threads: list(u64Number, struct({ tid: i64, comm: fixedText(16) })) }),
  },
  "cpu-map": { type: RecordType.CPU_MAP, ...struct({ cpus: cpuMap }) },
  "stat-config": {
    type: RecordType.STAT_CONFIG,
    ...struct({ terms: list(u64Number, struct({ tag: u64, value: u64 })) }),
  },
  stat: {
    type: RecordType.STAT,
    ...struct({ eventId: u64, cpuIndex: u32, threadIndex: u32, value: u64, timeEnabled: u64, timeRunning: u64 }),
  },
  "stat-round": { type: RecordType.STAT_ROUND, ...struct({ roundType: u64, elapsed: u64 }) },
  "event-update": eventUpdate,
  "time-conv": timeConv,
  feature: { type: RecordType.FEATURE, ...struct({ feature: u64Number, data: remainingBytes }) },
  "finished-init": { type: RecordType.FINISHED_INIT, ...empty },
};
