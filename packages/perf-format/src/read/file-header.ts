import type { ReportParseError } from "@perfloom/bytes";
import { ByteReader, type ByteSource, decodeText, PerfloomError } from "@perfloom/bytes";
import { Feature } from "@perfloom/records";
import { decodeAttr, FIRST_ATTR_SIZE } from "../format/attr.ts";
import { fixedText, remainingWords, struct, u64Number } from "../format/codec.ts";
import { FEATURE_COUNT, MAX_EVENTS } from "../format/features.ts";
import { FILE_HEADER_SIZE, FILE_MAGIC, PIPE_HEADER_SIZE, SECTION_SIZE } from "../format/framing.ts";
import { readRange } from "./chunks.ts";
import type { HeaderState } from "./header-state.ts";

/** The maximum total size of the header's sections. They are held in memory. */
const MAX_HEADER_BYTES = 2 ** 28;
/** One for each of 4096 events on 1024 CPUs. */
const MAX_IDS = 2 ** 22;
const MAX_ATTR_ENTRY_SIZE = 4096;

export const section = struct({ offset: u64Number, size: u64Number });
type Section = ReturnType<typeof section.read>;

export interface Signature {
  layout: "file" | "pipe";
  littleEndian: boolean;
}

/** The current and the first version's magic, in both byte orders. */
const MAGICS = [FILE_MAGIC, "2ELIFREP", "PERFFILE", "ELIFFREP"];

/** Whether `head`, the first 8 or more bytes of a file, starts a recording. A gzipped one does not count. */
export function isPerfData(head: Uint8Array): boolean {
  return MAGICS.includes(decodeText(head.subarray(0, 8)));
}

/** Tells the layout and byte order from the first bytes, or says what else the file is. */
export function readSignature(opening: Uint8Array, name: string): Signature {
  const magic = decodeText(opening.subarray(0, 8));
  if (!isPerfData(opening)) throw createNotPerfDataError(opening, name);
  if (opening.length < PIPE_HEADER_SIZE) throw createTruncatedHeaderError(name);
  // The first version's magic is the same in both byte orders, but the header's size is small.
  const littleEndian = magic === "PERFFILE" ? opening[8] !== 0 : magic === FILE_MAGIC;
  const size = new ByteReader(opening, littleEndian).seek(8).u64Number();
  return { layout: size === PIPE_HEADER_SIZE ? "pipe" : "file", littleEndian };
}

const OTHER_FORMATS: [start: string, explanation: string][] = [
  ["PERFLOOM", "it is a saved profile, which holds no records; name the perf.data that it was made from"],
  ["\x7fELF", "it is a program; record it with `perf record`, and name the perf.data that gives"],
  ["\x28\xb5\x2f\xfd", "it is compressed with zstd; decompress it with `zstd -d` first"],
  ["\xfd7zXZ", "it is compressed with xz; decompress it with `xz -d` first"],
  ["BZh", "it is compressed with bzip2; decompress it with `bzip2 -d` first"],
  ["PK\x03\x04", "it is a zip archive; extract it first"],
];

function createNotPerfDataError(opening: Uint8Array, name: string): PerfloomError {
  const start = String.fromCharCode(...opening.subarray(0, 8));
  if (/^(DTiJ|JiTD)/.test(start)) {
    return new PerfloomError(
      "is-jitdump",
      `${name} is not a perf.data recording: it is a jitdump; name the perf.data that was recorded with it`,
    );
  }
  const explanation =
    start === ""
      ? "it is empty; check that `perf record` ran"
      : (OTHER_FORMATS.find(([magic]) => start.startsWith(magic))?.[1] ?? "name the file that `perf record` wrote");
  return new PerfloomError("not-perf-data", `${name} is not a perf.data recording: ${explanation}`);
}

function createTruncatedHeaderError(name: string): PerfloomError {
  return new PerfloomError(
    "cut-in-header",
    `${name} ends inside its header, before any record; copy or record it again`,
  );
}

function createBadHeaderError(name: string, what: string): PerfloomError {
  return new PerfloomError("bad-header", `${name} has a corrupt header: ${what}; copy or record it again`);
}

/** Reads the events and features of a file-layout recording into `state`, and returns where its records lie. */
export async function readFileHeader(
  source: ByteSource,
  state: HeaderState,
  report: ReportParseError,
): Promise<{ start: number; end: number }> {
  const { littleEndian } = state.header;
  const opening = await readRange(source, 0, FILE_HEADER_SIZE);
  if (opening.length < FILE_HEADER_SIZE) throw createTruncatedHeaderError(source.name);
  const reader = new ByteReader(opening, littleEndian).seek(8);
  const [headerSize, attrEntrySize] = [reader.u64Number(), reader.u64Number()];
  const [attrs, data, eventTypes] = [section.read(reader), section.read(reader), section.read(reader)];
  // The very first files end their header here.
  const features = headerSize > reader.position ? readFeatureBits(reader) : [];

  let budget = MAX_HEADER_BYTES;
  const read: SectionReader = async ({ offset, size }) => {
    if (size > budget || offset + size > source.byteLength) return undefined;
    budget -= size;
    return new ByteReader(await readRange(source, offset, size), littleEndian);
  };
  await readEvents(source, read, attrs, attrEntrySize, state, report);
  const names = eventTypes.size <= MAX_EVENTS * EVENT_TYPE_SIZE ? await read(eventTypes) : undefined;
  while (names && names.remaining >= EVENT_TYPE_SIZE) state.nameTracepoint(names.u64(), eventTypeName.read(names));

  const start = data.offset;
  if (start < PIPE_HEADER_SIZE) throw createBadHeaderError(source.name, "it does not say where the records are");
  if (start > source.byteLength) throw createTruncatedHeaderError(source.name);
  const end = start + data.size;
  if (end > source.byteLength) {
    const percent = Math.floor((100 * (source.byteLength - start)) / data.size);
    report(
      "cut-short",
      () => `the file is truncated: it has ${percent}% of its records, and lacks ${TRAILING_SECTIONS}`,
    );
    return { start, end: source.byteLength };
  }

  const table = await read({ offset: end, size: SECTION_SIZE * features.length });
  const sections = table ? features.map(() => section.read(table)) : [];
  // perf writes the data size last. With no records, the table of features is what follows the header.
  const empty =
    features.length > 0 ? sections[0] && sections[0].offset <= source.byteLength : end === source.byteLength;
  if (data.size === 0 && !empty) {
    report(
      "unfinished",
      () => `perf was killed or is still running: the records so far are read, but the file lacks ${TRAILING_SECTIONS}`,
    );
    if (features.includes(Feature.DIR_FORMAT)) state.header.layout = "directory";
    return { start, end: source.byteLength };
  }

  for (const [index, feature] of features.entries()) {
    const range = sections[index];
    // A table that was never written reads as zeros.
    const content = range && range.offset > 0 ? await read(range) : undefined;
    if (content) state.addFeature(feature, content.bytes);
    else
      report(
        "features-lost",
        (count) =>
          `${count} of the ${features.length} sections after the records are truncated or corrupt; they hold ${TRAILING_SECTIONS}`,
      );
  }
  if (features.includes(Feature.DIR_FORMAT)) state.header.layout = "directory";
  return { start, end };
}

const TRAILING_SECTIONS = "the build ids, event names and host details";
const EVENT_TYPE_SIZE = 72;
const eventTypeName = fixedText(64);

/** Gives nothing for a section that lies outside the file or is too large. */
type SectionReader = (section: Section) => Promise<ByteReader | undefined>;

async function readEvents(
  source: ByteSource,
  read: SectionReader,
  attrs: Section,
  entrySize: number,
  state: HeaderState,
  report: ReportParseError,
): Promise<void> {
  const attrSize = entrySize - SECTION_SIZE;
  if (attrSize < FIRST_ATTR_SIZE || entrySize > MAX_ATTR_ENTRY_SIZE)
    throw createBadHeaderError(source.name, `an event cannot take ${entrySize} bytes`);
  if (attrs.size > MAX_EVENTS * entrySize)
    throw createBadHeaderError(source.name, `it claims more than ${MAX_EVENTS} events`);
  const entries = await read(attrs);
  if (!entries) throw createTruncatedHeaderError(source.name);

  let idCount = 0;
  while (entries.remaining >= entrySize) {
    const attr = decodeAttr(entries.subarray(attrSize), entries.littleEndian);
    const range = section.read(entries);
    const ids = idCount + range.size / 8 <= MAX_IDS ? await read(range) : undefined;
    if (ids) idCount += range.size / 8;
    else report("bad-ids", (count) => `the ids of ${count} of its events cannot be read`);
    state.addEvent(attr, ids ? remainingWords.read(ids) : []);
  }
}

/** The bitmap is an array of C longs, whose size matters in big-endian files. Like perf, tell it by the hostname's bit. */
export function readFeatureBits(reader: ByteReader): number[] {
  const words = Array.from({ length: FEATURE_COUNT / 32 }, () => reader.u32());
  const hasHostname = (word: number) => (words[word]! & (1 << Feature.HOSTNAME)) !== 0;
  const swap = reader.littleEndian || (hasHostname(0) && !hasHostname(1)) ? 0 : 1;
  return Array.from({ length: FEATURE_COUNT }, (_, bit) => bit).filter((bit) => words[(bit >> 5) ^ swap]! & (1 << bit));
}
