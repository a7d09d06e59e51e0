import { ByteWriter, createView, PerfloomError } from "@perfloom/bytes";
import { type BuildIdEntry, Feature, type PerfEvent, RecordType } from "@perfloom/records";
import { getBuildIdKey } from "../format/build-ids.ts";
import { PIPE_HEADER_SIZE } from "../format/framing.ts";
import { BODIES } from "../format/record-bodies.ts";
import { checkOption } from "../options.ts";
import { CHUNK_SIZE } from "../read/chunks.ts";
import { findSource } from "../record-source.ts";
import { completeBuildIds, EventTable, isComplete } from "./complete-header.ts";
import {
  createPipePrelude,
  encodeBuildIdSection,
  encodeFeatureSections,
  encodeFileHead,
  MAGIC,
  withOneAttrSize,
  writeFileTail,
} from "./header-bytes.ts";
import { canCompress, isCompressible, RecordCompressor } from "./record-compressor.ts";
import { RecordEncoder } from "./record-encoder.ts";
import type { HeaderInit, RecordInit, WritableRecord, WriteOptions } from "./types.ts";

export type Records<Record = WritableRecord> = Iterable<Record> | AsyncIterable<Record>;

/** What these say is written from the header. */
const HEADER_TYPES: number[] = [RecordType.ATTR, RecordType.FEATURE, RecordType.TRACING_DATA];

/** Encodes a recording piece by piece, for callers that do their own output. */
export class PerfDataWriter {
  readonly #header: HeaderInit;
  readonly #isPipe: boolean;
  readonly #events: PerfEvent[];
  readonly #encoder: RecordEncoder;
  readonly #output: ByteWriter;
  readonly #compressor: RecordCompressor | undefined;
  /** Those that came as records. A file keeps them in its table. */
  readonly #buildIds: BuildIdEntry[] = [];
  readonly #dataOffset: number;
  #taken = 0;

  /** What the header leaves open is inferred from `firstRecords`, which are not written yet. */
  constructor(options: WriteOptions = {}, firstRecords: readonly WritableRecord[] = []) {
    checkOption("layout", options.layout, ["file", "pipe"]);
    checkOption("littleEndian", options.littleEndian, [true, false]);
    checkOption("compress", options.compress, [true, false]);
    this.#header = options.header ?? findSource(firstRecords)?.header ?? {};
    this.#isPipe = options.layout === "pipe";
    const littleEndian = options.littleEndian ?? this.#header.littleEndian ?? true;
    const table = new EventTable(this.#header.events, firstRecords);
    this.#events = withOneAttrSize(table.events);
    this.#encoder = new RecordEncoder(table, littleEndian);
    this.#output = new ByteWriter(littleEndian);
    const compress = options.compress ?? (this.#header.features?.compression !== undefined && canCompress());
    this.#compressor = compress ? new RecordCompressor(this.#output) : undefined;

    if (this.#isPipe) {
      this.#output.u64(MAGIC).u64(PIPE_HEADER_SIZE);
      const sections = encodeFeatureSections(this.#header, this.#events, littleEndian, this.#compressor?.feature);
      for (const record of createPipePrelude(this.#events, sections, completeBuildIds(this.#header)))
        this.#encoder.encode(record, this.#output);
    } else {
      this.#output.bytes(encodeFileHead(this.#events, 0, [], littleEndian));
    }
    this.#dataOffset = this.#output.length;
  }

  /** How many bytes `take` would give, at most: it may yet compress them. */
  get pendingBytes(): number {
    return this.#output.length + (this.#compressor?.batch.length ?? 0);
  }

  write(record: WritableRecord): void {
    const { littleEndian } = this.#output;
    const isRaw = record instanceof Uint8Array;
    if (isRaw && littleEndian !== (this.#header.littleEndian ?? littleEndian)) {
      throw new PerfloomError("byte-order", "raw records cannot change their byte order; write them as objects");
    }
    const type = isRaw ? createView(record).getUint32(0, littleEndian) : getRecordType(record);
    if (HEADER_TYPES.includes(type) && (isRaw || record.kind !== "unknown")) return;
    const compressor = this.#compressor;
    const isBatched = compressor !== undefined && isCompressible(type);
    if (!isBatched || compressor.isFull) compressor?.flush();
    const output = isBatched ? compressor.batch : this.#output;
    if (isRaw) output.bytes(record);
    else if (record.kind === "build-id" && record.entry && !this.#isPipe) this.#buildIds.push(record.entry);
    else this.#encoder.encode(record, output);
  }

  /** The bytes encoded since the last call. */
  take(): Uint8Array<ArrayBuffer> {
    this.#compressor?.flush();
    const bytes = this.#output.written().slice();
    this.#taken += bytes.length;
    this.#output.length = 0;
    return bytes;
  }

  /** Ends the recording. `rest` is to be appended, and then `head` written over the start; a pipe's is empty. */
  finish(): { rest: Uint8Array<ArrayBuffer>; head: Uint8Array<ArrayBuffer> } {
    if (this.#isPipe) return { rest: this.take(), head: new Uint8Array() };
    const { littleEndian } = this.#output;
    this.#compressor?.flush();
    const end = this.#taken + this.#output.length;
    const all = [...completeBuildIds(this.#header), ...this.#buildIds];
    const buildIds = [...new Map(all.map((entry) => [getBuildIdKey(entry), entry])).values()];
    const features = encodeFeatureSections(this.#header, this.#events, littleEndian, this.#compressor?.feature).set(
      Feature.BUILD_ID,
      encodeBuildIdSection(buildIds, littleEndian),
    );
    if (buildIds.length === 0) features.delete(Feature.BUILD_ID);
    const sections = new Map([...features].sort(([a], [b]) => a - b));
    writeFileTail(this.#output, end, sections);
    return {
      rest: this.take(),
      head: encodeFileHead(this.#events, end - this.#dataOffset, sections.keys(), littleEndian),
    };
  }
}

function getRecordType(record: RecordInit): number {
  if (record.kind === "sample") return RecordType.SAMPLE;
  return record.kind === "unknown" ? (record.type ?? 0) : BODIES[record.kind]?.type;
}

/** A whole recording, in memory. */
export function encodePerfData(records: Iterable<WritableRecord>, options: WriteOptions = {}): Uint8Array<ArrayBuffer> {
  const all = [...records];
  const writer = new PerfDataWriter(options, all);
  for (const record of all) writer.write(record);
  const { rest, head } = writer.finish();
  rest.set(head);
  return rest;
}

/** A recording in the pipe layout, a chunk at a time. */
export async function* streamPerfData(
  records: Records,
  options: Omit<WriteOptions, "layout"> = {},
): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
  yield* encodeChunks(records, { ...options, layout: "pipe" }, () => {});
}

/** Gives the bytes in order, and last tells `onHead` what to write over their start. */
export async function* encodeChunks(
  records: Records,
  options: WriteOptions,
  onHead: (head: Uint8Array) => void,
): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
  const { first, all } = await lookAhead(records, options.header);
  const writer = new PerfDataWriter(options, first);
  for await (const record of all) {
    writer.write(record);
    if (writer.pendingBytes >= CHUNK_SIZE) yield writer.take();
  }
  const { rest, head } = writer.finish();
  yield rest;
  onHead(head);
}

/** From a stream, at most this many records are seen before the header is fixed. */
const MAX_LOOK_AHEAD = 10_000;

/** Reads as many records as it takes to complete `header`. `all` starts with them again. */
export async function lookAhead<Record extends WritableRecord>(
  records: Records<Record>,
  header: HeaderInit | undefined,
): Promise<{ first: readonly Record[]; all: Records<Record> }> {
  if (Array.isArray(records)) return { first: records, all: records };
  if (isComplete(header)) return { first: [], all: records };
  const rest = (async function* () {
    yield* records;
  })();
  const first: Record[] = [];
  while (first.length < MAX_LOOK_AHEAD) {
    const { done, value } = await rest.next();
    if (done) break;
    // Raw bytes are a view that the next record may overwrite.
    first.push(value instanceof Uint8Array ? (new Uint8Array(value) as Record) : value);
    if (!header && findSource([value])) break;
  }
  async function* all() {
    try {
      yield* first;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
  return { first, all: all() };
}
