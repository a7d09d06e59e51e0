import { ByteReader, orError, PerfloomError } from "@perfloom/bytes";
import { Misc, type PerfEvent, type PerfRecord, type RecordBase, type UnknownRecord } from "@perfloom/records";
import { FIRST_USER_TYPE, MISC_OFFSET, RECORD_HEADER_SIZE, SIZE_OFFSET } from "../format/framing.ts";
import { BODIES, type Body } from "../format/record-bodies.ts";
import type { SampleLayout, WordOffsets } from "../format/sample-layout.ts";
import type { HeaderState } from "./header-state.ts";

const bodyByType = new Map(
  Object.entries(BODIES).map(([kind, body]) => [body.type, { kind, body: body as Body<object> }]),
);

export function hasDecoder(type: number): boolean {
  return bodyByType.has(type);
}

/** Decodes any record but a sample, from `start` to `end` of `bytes`. One that cannot be decoded is `unknown`. */
export function decodeRecord(
  bytes: Uint8Array,
  view: DataView,
  start: number,
  end: number,
  state: HeaderState,
  eventIndex: number,
): PerfRecord {
  const { littleEndian, events } = state.header;
  const type = view.getUint32(start, littleEndian);
  const misc = view.getUint16(start + MISC_OFFSET, littleEndian);
  const known = bodyByType.get(type);
  const event = events[eventIndex];
  if (known) {
    const reader = new ByteReader(bytes, littleEndian, view);
    reader.position = start + RECORD_HEADER_SIZE;
    reader.end = start + view.getUint16(start + SIZE_OFFSET, littleEndian);
    const record: RecordBase<string> = { kind: known.kind, misc, event };
    const layout = type < FIRST_USER_TYPE ? state.layouts[eventIndex] : undefined;
    if (!(orError(() => fill(record, reader, known.body, layout)) instanceof PerfloomError)) {
      if (known.body.trailingData && !("data" in record)) Object.assign(record, { data: bytes.slice(reader.end, end) });
      return record as PerfRecord;
    }
  }
  return createUnknownRecord(type, misc, event, bytes.slice(start + RECORD_HEADER_SIZE, end));
}

function createUnknownRecord(
  type: number,
  misc: number,
  event: PerfEvent | undefined,
  data: Uint8Array,
): UnknownRecord {
  return { kind: "unknown", type, misc, event, data };
}

function fill(
  record: RecordBase<string>,
  reader: ByteReader,
  body: Body<object>,
  layout: SampleLayout | undefined,
): void {
  const { misc } = record;
  const bodyStart = reader.position;
  // The body may run into the trailer: some writers leave the trailer out of records that they synthesize.
  Object.assign(record, body.read(reader, { misc, readFormat: layout?.readFormat ?? 0 }));
  const fields = record as unknown as Record<string, unknown>;
  if (body.located) fields.cpuMode = misc & Misc.CPUMODE_MASK;
  for (const name in body.flags) fields[name] = (misc & body.flags[name]!) !== 0;

  const trailerOffset = reader.end - (layout?.trailer.end ?? 0);
  if (reader.position < trailerOffset) record.extra = reader.bytes.slice(reader.position, trailerOffset);
  if (layout && trailerOffset >= bodyStart) addTrailer(record, reader, trailerOffset, layout.trailer);
}

function addTrailer(
  record: RecordBase<string>,
  { view, littleEndian }: ByteReader,
  offset: number,
  offsets: WordOffsets,
): void {
  if (offsets.tid >= 0) {
    const pid = view.getInt32(offset + offsets.pid, littleEndian);
    const tid = view.getInt32(offset + offsets.tid, littleEndian);
    record.pid ??= pid;
    record.tid ??= tid;
    if (record.pid !== pid || record.tid !== tid) {
      record.runningPid = pid;
      record.runningTid = tid;
    }
  }
  if (offsets.time >= 0) record.time = view.getBigUint64(offset + offsets.time, littleEndian);
  if (offsets.id >= 0) record.id = view.getBigUint64(offset + offsets.id, littleEndian);
  if (offsets.streamId >= 0) record.streamId = view.getBigUint64(offset + offsets.streamId, littleEndian);
  if (offsets.cpu >= 0) record.cpu = view.getInt32(offset + offsets.cpu, littleEndian);
}
