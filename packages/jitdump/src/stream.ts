import { ByteReader, type ByteSource, orError, PerfloomError } from "@perfloom/bytes";
import { type JitHeader, type JitRecord, JitRecordType } from "@perfloom/records";
import { findDumpQuirks } from "@perfloom/runtimes";
import { findDebugRecordSize } from "./debug-record-size.ts";
import { DumpErrorLog } from "./error-log.ts";
import { MAX_RESYNC_DISTANCE, RecordFramer } from "./framing.ts";
import { decodeHeader, HEADER_SIZE, LOAD_FIXED_SIZE, PREFIX_SIZE } from "./layout.ts";
import { decodeRecord } from "./records.ts";

const CHUNK_SIZE = 2 ** 21;
/** What a chunk holds on each side of a record, for finding the next one. */
const MARGIN = MAX_RESYNC_DISTANCE + LOAD_FIXED_SIZE;

export interface JitDumpReader {
  readonly header: JitHeader;
  /** In file order, up to the last whole record. A corrupt one comes as `unknown`. Records may be kept. */
  records(): AsyncGenerator<JitRecord, void>;
  /** A line for each thing that the latest `records()` could not read, so far. */
  readonly damage: readonly string[];
}

/** Reads a dump's header, and then its records a chunk at a time. */
export async function readJitDump(source: ByteSource): Promise<JitDumpReader> {
  const start = new Uint8Array(HEADER_SIZE);
  const { header, firstRecordOffset } = decodeHeader(start.subarray(0, await source.readInto(start, 0)), source.name);
  const { byteLength } = source;
  let errors = new DumpErrorLog(source.name, byteLength);

  async function* records(): AsyncGenerator<JitRecord, void> {
    errors = new DumpErrorLog(source.name, byteLength);
    let chunk = new ByteReader(new Uint8Array(0));
    let chunkStart = 0;
    const seek = (position: number) => chunk.seek(position - chunkStart);
    const isBuffered = (end: number) => Math.min(end + MARGIN, byteLength) <= chunkStart + chunk.end;

    async function readChunk(position: number, size: number): Promise<void> {
      chunkStart = Math.max(position - MARGIN, 0);
      const bytes = new Uint8Array(Math.min(position + size + CHUNK_SIZE, byteLength) - chunkStart);
      if ((await source.readInto(bytes, chunkStart)) !== bytes.length) {
        throw new PerfloomError("file-changed", `${source.name} changed while it was being read; try again`);
      }
      chunk = new ByteReader(bytes, header.littleEndian);
    }

    const framer = new RecordFramer(seek, byteLength, errors);
    for (let expected = firstRecordOffset; ;) {
      if (expected < byteLength && !isBuffered(expected)) await readChunk(expected, 0);
      const position = framer.findRecord(expected);
      if (position === undefined) return;
      const type = seek(position).u32();
      let size = chunk.u32();
      if (!isBuffered(position + size)) await readChunk(position, size);
      if (type === JitRecordType.CODE_DEBUG_INFO && findDumpQuirks(header)?.miscountsDebugRecords) {
        size = findDebugRecordSize(size, byteLength - position, (offset) => seek(position + offset));
      }
      const time = seek(position + 8).u64();
      const payload = chunk.take(size - PREFIX_SIZE);
      const payloadOffset = payload.position;
      const record = orError(() => decodeRecord(type, time, payload));
      if (record instanceof PerfloomError) {
        errors.addCorruptRecord(position);
        yield { kind: "unknown", time, type, payload: chunk.bytes.subarray(payloadOffset, payload.end) };
      } else yield record;
      expected = position + size;
    }
  }

  return {
    header,
    records,
    get damage() {
      return errors.entries.map(({ message }) => message);
    },
  };
}
