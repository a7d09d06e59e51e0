import { ByteReader, ByteWriter, PerfloomError } from "@perfloom/bytes";
import { type JitHeader, type JitRecord, JitRecordType } from "@perfloom/records";

/** "JiTD", in the writer's byte order. */
const MAGIC = 0x4a695444;
export const HEADER_SIZE = 40;
/** Every record starts with its type, its total size and its time. */
export const PREFIX_SIZE = 16;
/** The fields of a load before its name. */
export const LOAD_FIXED_SIZE = PREFIX_SIZE + 40;
export const MOVE_SIZE = PREFIX_SIZE + 48;
export const DEBUG_FIXED_SIZE = PREFIX_SIZE + 16;
export const UNWINDING_FIXED_SIZE = PREFIX_SIZE + 24;

/** Whether a file that starts with these bytes is a jitdump. Four are enough. */
export function isJitDump(start: Uint8Array): boolean {
  return start.length >= 4 && [true, false].some((order) => new ByteReader(start, order).u32() === MAGIC);
}

export function decodeHeader(start: Uint8Array, name: string): { header: JitHeader; firstRecordOffset: number } {
  if (start.length === 0) {
    throw new PerfloomError("empty", `${name} is empty; let the program exit normally, so that it writes its dump out`);
  }
  if (!isJitDump(start)) throw new PerfloomError("not-jitdump", `${name} is not a jitdump; name a jit-PID.dump file`);
  if (start.length < HEADER_SIZE) {
    throw new PerfloomError("truncated-header", `${name} ends inside its header; copy or record it again`);
  }
  const littleEndian = new ByteReader(start).u32() === MAGIC;
  const reader = new ByteReader(start, littleEndian).seek(4);
  const version = reader.u32();
  const firstRecordOffset = reader.u32();
  // The specification calls itself version 2, though perf and most writers say 1. The layout is the same.
  if (version !== 1 && version !== 2) {
    throw new PerfloomError("unsupported-version", `${name} is jitdump version ${version}; perfloom reads 1 and 2`);
  }
  if (firstRecordOffset < HEADER_SIZE) {
    throw new PerfloomError("bad-header", `${name} has a header of only ${firstRecordOffset} bytes; record it again`);
  }
  const header = {
    littleEndian,
    version,
    elfMachine: reader.u32(),
    reserved: reader.u32(),
    pid: reader.u32(),
    time: reader.u64(),
    flags: reader.u64(),
  };
  return { header, firstRecordOffset };
}

/** The bytes that start a dump. What is left out is 0, but for version 1 and little-endian order. */
export function encodeJitHeader(header: Pick<JitHeader, "elfMachine" | "pid"> & Partial<JitHeader>): Uint8Array {
  const { littleEndian = true, version = 1, elfMachine, reserved = 0, pid, time = 0n, flags = 0n } = header;
  const writer = new ByteWriter(littleEndian, HEADER_SIZE).u32(MAGIC).u32(version).u32(HEADER_SIZE);
  return writer.u32(elfMachine).u32(reserved).u32(pid).u64(time).u64(flags).written();
}

const TYPE_OF_KIND = {
  load: JitRecordType.CODE_LOAD,
  move: JitRecordType.CODE_MOVE,
  debugInfo: JitRecordType.CODE_DEBUG_INFO,
  close: JitRecordType.CODE_CLOSE,
  unwindingInfo: JitRecordType.CODE_UNWINDING_INFO,
};

export function getRecordType(record: JitRecord): number {
  return record.kind === "unknown" ? record.type : TYPE_OF_KIND[record.kind];
}

const TYPE_NAMES = new Map<number, string>(Object.entries(JitRecordType).map(([name, type]) => [type, name]));

/** perf's name for a record's type, such as `CODE_LOAD`. */
export function jitTypeName(record: JitRecord): string {
  const type = getRecordType(record);
  return TYPE_NAMES.get(type) ?? `UNKNOWN_${type}`;
}
