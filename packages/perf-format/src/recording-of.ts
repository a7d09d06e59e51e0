import { ByteWriter, ParseErrorLog } from "@perfloom/bytes";
import { Feature, type PerfHeader } from "@perfloom/records";
import { CHUNK_SIZE, StreamChunks } from "./read/chunks.ts";
import { HeaderState } from "./read/header-state.ts";
import { findSource } from "./record-source.ts";
import { OpenRecording } from "./recording.ts";
import type { Recording } from "./types.ts";
import { completeBuildIds, EventTable } from "./write/complete-header.ts";
import { RecordEncoder } from "./write/record-encoder.ts";
import type { HeaderInit, RecordInit } from "./write/types.ts";
import { lookAhead, type Records } from "./write/writer.ts";

/** These would change a header that is already fixed. */
const HEADER_KINDS: string[] = ["attr", "feature", "tracing-data"];

/**
 * Makes a recording of any records, to be read once and in the order given. Records that were read
 * from a recording bring its header, file and damage along. For others, what `header` leaves open
 * is inferred as the writer does.
 */
export async function recordingOf(records: Records<RecordInit>, header?: HeaderInit): Promise<Recording> {
  const { first, all } = await lookAhead(records, header);
  const source = findSource(first);
  const given = header ?? source?.header ?? {};
  const table = new EventTable(given.events, first);
  const sharesHeader = source !== undefined && given === source.header;
  const isLiveHeader = sharesHeader && "progress" in source;
  const whole: PerfHeader = sharesHeader
    ? source.header
    : {
        layout: "pipe",
        littleEndian: given.littleEndian ?? true,
        events: table.events,
        buildIds: completeBuildIds(given),
        features: { ...given.features },
      };

  // A copy of the source is a snapshot, and later records may bring a newer one.
  const sourceState = { damage: source?.damage ?? [] };

  async function* encoded(): AsyncGenerator<Uint8Array> {
    const encoder = new RecordEncoder(table, whole.littleEndian);
    const output = new ByteWriter(whole.littleEndian);
    for await (const record of all) {
      if (record.source) sourceState.damage = record.source.damage;
      if (HEADER_KINDS.includes(record.kind) || (isLiveHeader && record.kind === "build-id")) continue;
      encoder.encode(record, output);
      if (output.length < CHUNK_SIZE) continue;
      yield output.written();
      output.length = 0;
    }
    yield output.written();
  }

  const name = source?.name ?? "the records";
  const errorLog = new ParseErrorLog();
  const state = new HeaderState(whole, errorLog.createReporter(name));
  const tracingData = whole.features.raw?.[Feature.TRACING_DATA];
  if (tracingData) state.addFeature(Feature.TRACING_DATA, tracingData);
  const chunks = new StreamChunks(encoded());
  chunks.rewind();
  const parts = [{ name, seekable: false, open: () => chunks }];
  return new OpenRecording({
    name,
    state,
    errorLog,
    parts,
    source: source && ("progress" in source ? source : sourceState),
    ordered: true,
    file: source?.file,
    close: () => chunks.close(),
  });
}
