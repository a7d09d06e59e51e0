import type { ParseErrorLog } from "@perfloom/bytes";
import { PerfloomError } from "@perfloom/bytes";
import {
  type Damage,
  type PerfEvent,
  type PerfHeader,
  type PerfRecord,
  RecordType,
  type SampleRecord,
} from "@perfloom/records";
import { checkOption } from "./options.ts";
import type { Decompress, Part } from "./read/block-stream.ts";
import { Cursor } from "./read/cursor.ts";
import { splitGroupSample } from "./read/decode-sample.ts";
import type { HeaderState } from "./read/header-state.ts";
import { Ordering } from "./read/ordering.ts";
import { TimeOrigin } from "./read/scanner.ts";
import { registerEvent, SourceTagger } from "./record-source.ts";
import type { ReadOptions, RecordCursor, Recording, RecordingFile } from "./types.ts";

export interface RecordingSetup {
  name: string;
  state: HeaderState;
  errorLog: ParseErrorLog;
  parts: Part[];
  decompress?: Decompress;
  file?: RecordingFile;
  /** Where the records of all parts end, added up. */
  totalBytes?: number;
  /** Whether the records already come in the requested order. */
  ordered?: boolean;
  /** The recording that the records were first read from. */
  source?: Pick<Recording, "damage"> & Partial<Pick<Recording, "progress">>;
  close(): Promise<void>;
}

export class OpenRecording implements Recording {
  readonly name: string;
  readonly header: PerfHeader;
  readonly file: RecordingFile | undefined;
  readonly seekable: boolean;
  readonly #setup: RecordingSetup;
  #latest: Ordering | undefined;
  #closed = false;

  constructor(setup: RecordingSetup) {
    this.name = setup.name;
    this.header = setup.state.header;
    this.file = setup.file;
    this.seekable = setup.parts.every((part) => part.seekable);
    this.#setup = setup;
    const register = (event: PerfEvent) => registerEvent(event, this);
    this.header.events.forEach(register);
    setup.state.onEvent = register;
  }

  get damage(): readonly Damage[] {
    return [...(this.#setup.source?.damage ?? []), ...this.#setup.errorLog.entries];
  }

  get progress(): Recording["progress"] {
    if (this.#setup.source?.progress) return this.#setup.source.progress;
    const bytesRead = this.#latest?.feeds.reduce((sum, feed) => sum + feed.bytesRead, 0) ?? 0;
    return { bytesRead, totalBytes: this.#setup.totalBytes };
  }

  get compressedRecords(): Record<number, number> {
    const counts: Record<number, number> = {};
    for (const { stream } of this.#latest?.feeds ?? []) {
      for (const [type, count] of Object.entries(stream.decompressed?.compressedCounts ?? {})) {
        counts[Number(type)] = (counts[Number(type)] ?? 0) + count;
      }
    }
    return counts;
  }

  async *cursors(options: ReadOptions = {}): AsyncGenerator<RecordCursor, void> {
    const { state, errorLog, parts, decompress, ordered } = this.#setup;
    checkOption("order", options.order, ["time", "file"]);
    checkOption("joinCallchains", options.joinCallchains, [true, false]);
    checkOption("filterAllRecords", options.filterAllRecords, [true, false]);
    if (this.#closed) throw new PerfloomError("closed", `${this.name} has been closed; open it again`);
    if (this.#latest && !this.seekable) {
      throw new PerfloomError(
        "already-read",
        `${this.name} is a stream, which can be read only once; save it to a file`,
      );
    }
    // Like perf: where a mapping has no time, only its position in the file says which samples it comes before.
    const timed = state.layouts.some((layout) => layout.trailer.time >= 0);
    const byTime = options.order !== "file" && timed && !ordered;
    const ordering = new Ordering(parts, { state, errorLog, decompress, origin: new TimeOrigin() }, byTime);
    const cursor = new Cursor(ordering.merger, state, errorLog.createReporter(this.name), options);
    this.#latest = ordering;
    try {
      while (await ordering.advance()) yield cursor;
      if (cursor.finish()) yield cursor;
    } finally {
      await ordering.close();
      if (!this.seekable) await this.#setup.close();
    }
  }

  async *records(options?: ReadOptions): AsyncGenerator<PerfRecord, void> {
    const tagger = new SourceTagger(this);
    for await (const cursor of this.cursors(options)) {
      tagger.refresh();
      while (cursor.next()) yield tagger.tag(cursor.record());
    }
  }

  async *samples(options?: ReadOptions): AsyncGenerator<SampleRecord, void> {
    const tagger = new SourceTagger(this);
    for await (const cursor of this.cursors(options)) {
      tagger.refresh();
      while (cursor.next()) {
        if (cursor.type !== RecordType.SAMPLE) continue;
        for (const sample of splitGroupSample(cursor.record() as SampleRecord)) yield tagger.tag(sample);
      }
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#latest?.close();
    await this.#setup.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
