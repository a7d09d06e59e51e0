import { type ByteReader, ByteWriter, PerfloomError } from "@perfloom/bytes";
import { type JitDebugInfo, type JitLoad, type JitRecord, JitRecordType } from "@perfloom/records";
import { DebugEntries } from "./debug-entries.ts";
import { writeInlining } from "./inlining.ts";
import { getRecordType } from "./layout.ts";

/** `payload` holds what follows the record's prefix. Bytes in the result are views of it. */
export function decodeRecord(type: number, time: bigint, payload: ByteReader): JitRecord {
  switch (type) {
    case JitRecordType.CODE_LOAD:
      return decodeLoad(time, payload);
    case JitRecordType.CODE_MOVE:
      return {
        kind: "move",
        time,
        pid: payload.u32(),
        tid: payload.u32(),
        vma: payload.u64(),
        from: payload.u64(),
        to: payload.u64(),
        size: payload.u64(),
        index: payload.u64(),
      };
    case JitRecordType.CODE_DEBUG_INFO:
      return decodeDebugInfo(time, payload);
    case JitRecordType.CODE_CLOSE:
      return { kind: "close", time };
    case JitRecordType.CODE_UNWINDING_INFO:
      return { kind: "unwindingInfo", time, ...decodeUnwinding(payload) };
    default:
      return { kind: "unknown", time, type, payload: payload.subarray(payload.remaining) };
  }
}

function decodeLoad(time: bigint, payload: ByteReader): JitLoad {
  const pid = payload.u32();
  const tid = payload.u32();
  const vma = payload.u64();
  const address = payload.u64();
  const size = payload.u64Number();
  const index = payload.u64();
  // The code is the record's last bytes: some writers pad the name.
  const name = payload.paddedString(payload.remaining - size);
  return { kind: "load", time, pid, tid, vma, address, index, name, code: payload.subarray(size) };
}

function decodeDebugInfo(time: bigint, payload: ByteReader): JitDebugInfo {
  const start = payload.position;
  const address = payload.u64();
  const table = new DebugEntries(payload.seek(start));
  const entries = Array.from({ length: table.length }, (_, entry) => ({
    address: table.address(entry),
    line: table.line(entry),
    discriminator: table.discriminator(entry),
    file: table.file(entry),
  }));
  const inlining = table.inlining();
  return { kind: "debugInfo", time, address, entries, ...(inlining && { inlining }) };
}

export function decodeUnwinding(payload: ByteReader): { data: Uint8Array; headerSize: number; mappedSize: number } {
  const size = payload.u64Number();
  const headerSize = payload.u64Number();
  const mappedSize = payload.u64Number();
  if (headerSize > size) throw new PerfloomError("bad-unwinding", "its header is larger than its data");
  return { data: payload.subarray(size), headerSize, mappedSize };
}

/** One record's bytes, to follow those of `encodeJitHeader` in the same byte order. */
export function encodeJitRecord(record: JitRecord, littleEndian = true): Uint8Array {
  const writer = new ByteWriter(littleEndian).u32(getRecordType(record)).u32(0).u64(record.time);
  writePayload(writer, record);
  return writer.setU32(4, writer.length).written();
}

function writePayload(writer: ByteWriter, record: JitRecord): void {
  switch (record.kind) {
    case "load":
      writer.u32(record.pid).u32(record.tid).u64(record.vma).u64(record.address).u64(record.code.length);
      writer.u64(record.index).cString(requireNoNul(record.name)).bytes(record.code);
      break;
    case "move":
      writer.u32(record.pid).u32(record.tid).u64(record.vma).u64(record.from).u64(record.to);
      writer.u64(record.size).u64(record.index);
      break;
    case "debugInfo":
      writer.u64(record.address).u64(record.entries.length);
      for (const { address, line, discriminator, file } of record.entries) {
        writer.u64(address).u32(line).u32(discriminator).cString(requireNoNul(file));
      }
      if (record.inlining) writeInlining(writer, record.inlining);
      break;
    case "unwindingInfo":
      writer.u64(record.data.length).u64(record.headerSize).u64(record.mappedSize).bytes(record.data).align(8);
      break;
    case "unknown":
      writer.bytes(record.payload);
      break;
    case "close":
      break;
  }
}

function requireNoNul(text: string): string {
  if (!text.includes("\0")) return text;
  throw new PerfloomError("bad-name", `cannot write ${JSON.stringify(text)} to a jitdump: a NUL would end it early`);
}
