import { ByteWriter } from "@perfloom/bytes";
import {
  type BuildIdEntry,
  Feature,
  type PerfEvent,
  type PerfFeatures,
  RecordType,
  SampleField,
} from "@perfloom/records";
import { encodeAttr } from "../format/attr.ts";
import { writeBuildId } from "../format/build-ids.ts";
import type { Codec } from "../format/codec.ts";
import { eventDescriptions, FEATURE_COUNT, FEATURE_NAMES, FEATURES } from "../format/features.ts";
import {
  FILE_HEADER_SIZE,
  MAX_RECORD_SIZE,
  MISC_OFFSET,
  RECORD_HEADER_SIZE,
  SECTION_SIZE,
  SIZE_OFFSET,
} from "../format/framing.ts";
import type { HeaderInit, RecordInit } from "./types.ts";

/** "PERFILE2", as the number whose bytes show the byte order. */
export const MAGIC = 0x32454c4946524550n;

/** These describe how the source was stored, which is not how the copy is. */
const STORAGE_FEATURES: number[] = [Feature.COMPRESSED, Feature.DIR_FORMAT];
/** In a pipe, a feature that it does not know stops perf. Those from here on are newer than perf 6.1. */
const FIRST_RECENT_FEATURE = 32;

/** perf 6.1 rejects a larger attr in a file, and in a pipe looks for the ids after exactly this many bytes. */
const USUAL_ATTR_SIZE = 128;

/** The events with one attr size, as a file needs: the usual one, unless a setting lies beyond it. */
export function withOneAttrSize(events: readonly PerfEvent[]): PerfEvent[] {
  const size = events.reduce(
    (max, { attr }) => Math.max(max, encodeAttr({ ...attr, size: 0 }).length),
    USUAL_ATTR_SIZE,
  );
  return events.map((event) => ({ ...event, attr: { ...event.attr, size } }));
}

/** Every feature's section but the build ids, in the order of their numbers. */
export function encodeFeatureSections(
  header: HeaderInit,
  events: PerfEvent[],
  littleEndian: boolean,
  compression: PerfFeatures["compression"],
): Map<number, Uint8Array> {
  const sections = new Map<number, Uint8Array>();
  const add = <Value>(feature: number, codec: Codec<Value>, value: Value | undefined) => {
    if (value === undefined) return;
    const writer = new ByteWriter(littleEndian);
    codec.write(writer, value);
    sections.set(feature, writer.written());
  };

  const features = { ...header.features };
  for (const [feature, bytes] of Object.entries(features.raw ?? {})) {
    // Only the tracing data states its own byte order.
    const readable = littleEndian === (header.littleEndian ?? littleEndian) || Number(feature) === Feature.TRACING_DATA;
    if (readable) sections.set(Number(feature), bytes);
  }
  // The index of hardware traces holds offsets into the source. Given an empty one, perf finds the traces itself.
  if (sections.has(Feature.AUXTRACE)) sections.set(Feature.AUXTRACE, new Uint8Array(8));
  if (events.some(({ attr }) => attr.sampleType & SampleField.BRANCH_STACK))
    sections.set(Feature.BRANCH_STACK, new Uint8Array());
  // perf finds the feature bits of a foreign file by the hostname's.
  if (!littleEndian) features.hostname ??= "";
  const moved = header.events?.some((event, index) => "index" in event && event.index !== index);
  if (moved || features.groups?.some(({ leader, size }) => leader + size > events.length)) features.groups = undefined;

  for (const name of FEATURE_NAMES) add(FEATURES[name][0], FEATURES[name][1] as Codec<unknown>, features[name]);
  add(Feature.EVENT_DESC, eventDescriptions, events);
  for (const feature of STORAGE_FEATURES) sections.delete(feature);
  add(Feature.COMPRESSED, FEATURES.compression[1], compression);
  // perf parses CPU_TOPOLOGY with the count from NRCPUS, which must precede it.
  if (!features.cpus) sections.delete(Feature.CPU_TOPOLOGY);
  return new Map([...sections].sort(([a], [b]) => a - b));
}

/** The records with which a pipe says what a file keeps in its header. */
export function* createPipePrelude(
  events: PerfEvent[],
  sections: Map<number, Uint8Array>,
  buildIds: BuildIdEntry[],
): Generator<RecordInit> {
  for (const { attr, ids } of events) yield { kind: "attr", attr, ids };
  for (const [feature, data] of sections) {
    if (feature === Feature.TRACING_DATA) yield { kind: "tracing-data", data };
    else if (feature >= FIRST_RECENT_FEATURE || feature === Feature.AUXTRACE) continue;
    else if (data.length <= MAX_RECORD_SIZE - 3 * RECORD_HEADER_SIZE) yield { kind: "feature", feature, data };
  }
  // From a pipe, perf takes names only in this form.
  for (const { ids, name } of events) if (ids.length > 0) yield { kind: "event-update", eventId: ids[0], name };
  for (const entry of buildIds) yield { kind: "build-id", entry };
}

export function encodeBuildIdSection(buildIds: BuildIdEntry[], littleEndian: boolean): Uint8Array {
  const writer = new ByteWriter(littleEndian);
  for (const entry of buildIds) {
    const start = writer.length;
    const misc = writeBuildId(writer.u32(RecordType.BUILD_ID).u32(0), entry);
    writer.setU16(start + MISC_OFFSET, misc).setU16(start + SIZE_OFFSET, writer.length - start);
  }
  return writer.written();
}

/** All that comes before a file's records: the header, the ids and the attrs. Its length depends on the events alone. */
export function encodeFileHead(
  events: PerfEvent[],
  dataSize: number,
  features: Iterable<number>,
  littleEndian: boolean,
): Uint8Array<ArrayBuffer> {
  const entrySize = events[0]!.attr.size + SECTION_SIZE;
  const attrsOffset = events.reduce((offset, { ids }) => offset + 8 * ids.length, FILE_HEADER_SIZE);
  const attrsSize = entrySize * events.length;
  const writer = new ByteWriter(littleEndian).u64(MAGIC).u64(FILE_HEADER_SIZE).u64(entrySize);
  writer
    .u64(attrsOffset)
    .u64(attrsSize)
    .u64(attrsOffset + attrsSize)
    .u64(dataSize)
    .zeros(SECTION_SIZE);
  const bits = [...features].reduce((all, feature) => all | (1n << BigInt(feature)), 0n);
  for (let bit = 0n; bit < FEATURE_COUNT; bit += 64n) writer.u64(bits >> bit);

  for (const { ids } of events) for (const id of ids) writer.u64(id);
  let idsOffset = FILE_HEADER_SIZE;
  for (const { attr, ids } of events) {
    writer
      .bytes(encodeAttr(attr, littleEndian))
      .u64(idsOffset)
      .u64(8 * ids.length);
    idsOffset += 8 * ids.length;
  }
  return writer.written();
}

/** Writes all that follows a file's records, which end at `position`. */
export function writeFileTail(writer: ByteWriter, position: number, sections: Map<number, Uint8Array>): void {
  let offset = position + SECTION_SIZE * sections.size;
  for (const bytes of sections.values()) {
    writer.u64(offset).u64(bytes.length);
    offset += bytes.length;
  }
  for (const bytes of sections.values()) writer.bytes(bytes);
}
