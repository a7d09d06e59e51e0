import { ByteWriter, PerfloomError } from "@perfloom/bytes";
import { type PerfFeatures, RecordType } from "@perfloom/records";
import { FIRST_USER_TYPE, MAX_RECORD_SIZE, RECORD_HEADER_SIZE } from "../format/framing.ts";

/** Records are collected up to this size, and then compressed as one zstd frame. */
const BATCH_SIZE = 2 ** 19;
/** perf decompresses each record into a buffer of this size, which must hold a whole batch. */
const MMAP_LENGTH = 2 ** 20;
const MAX_PAYLOAD_SIZE = MAX_RECORD_SIZE - RECORD_HEADER_SIZE;
/** `PERF_COMP_ZSTD`, and zstd's default level. */
const ZSTD_TYPE = 1;
const ZSTD_LEVEL = 3;

/** Loaded at run time, as this module must also load in a browser, which has no zstd encoder. */
const loadZlib = () => globalThis.process?.getBuiltinModule?.("node:zlib");

export function canCompress(): boolean {
  return loadZlib() !== undefined;
}

/** perf reads the payloads that trail some of its own records straight from the file, so those stay plain. */
export function isCompressible(type: number): boolean {
  return type < FIRST_USER_TYPE || type === RecordType.FINISHED_ROUND;
}

/** Compresses records into COMPRESSED records, as `perf record -z` does. */
export class RecordCompressor {
  /** Append whole records to it. */
  readonly batch: ByteWriter;
  readonly #output: ByteWriter;
  #plainBytes = 0;
  #compressedBytes = 0;

  constructor(output: ByteWriter) {
    if (!canCompress()) throw new PerfloomError("bad-option", "the option compress needs Node's zlib; omit it here");
    this.#output = output;
    this.batch = new ByteWriter(output.littleEndian);
  }

  get isFull(): boolean {
    return this.batch.length >= BATCH_SIZE;
  }

  /** The header's COMPRESSED feature. */
  get feature(): NonNullable<PerfFeatures["compression"]> {
    const ratio = Math.round(this.#plainBytes / Math.max(this.#compressedBytes, 1));
    return { version: 0, type: ZSTD_TYPE, level: ZSTD_LEVEL, ratio, mmapLength: MMAP_LENGTH };
  }

  flush(): void {
    if (this.batch.length === 0) return;
    const frame = loadZlib().zstdCompressSync(this.batch.written());
    this.#plainBytes += this.batch.length;
    this.#compressedBytes += frame.length;
    this.batch.length = 0;
    for (let offset = 0; offset < frame.length; offset += MAX_PAYLOAD_SIZE) {
      const payload = frame.subarray(offset, offset + MAX_PAYLOAD_SIZE);
      this.#output
        .u32(RecordType.COMPRESSED)
        .u16(0)
        .u16(RECORD_HEADER_SIZE + payload.length)
        .bytes(payload);
    }
  }
}
