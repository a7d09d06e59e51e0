import { type ByteSource, ParseErrorLog, PerfloomError } from "@perfloom/bytes";
import { Feature } from "@perfloom/records";
import { PIPE_HEADER_SIZE } from "./format/framing.ts";
import { BlockStream, type Decompress, type Part } from "./read/block-stream.ts";
import { CHUNK_SIZE, NO_BYTES, readRange, SourceChunks, StreamChunks } from "./read/chunks.ts";
import { readFileHeader, readSignature, type Signature } from "./read/file-header.ts";
import { HeaderState } from "./read/header-state.ts";
import { TimeOrigin } from "./read/scanner.ts";
import { OpenRecording } from "./recording.ts";
import type { Recording, RecordingFile } from "./types.ts";
import type { DecompressorLink, DecompressorSettings } from "./zstd/messages.ts";

/** A source that may have something to close. */
export type OwnedSource = ByteSource & { close?(): Promise<void> };

/** What differs between Node and browsers. */
export interface Platform {
  /** Stores a stream, so that it can be read in any order. */
  spool(pieces: AsyncIterable<Uint8Array>, name: string): Promise<OwnedSource>;
  /** May throw once it has given all that could be inflated. */
  gunzip(pieces: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array>;
  connectDecompressor(settings: DecompressorSettings): Promise<DecompressorLink>;
}

export interface OpenOptions {
  name: string;
  platform: Platform;
  file?: RecordingFile;
  /** The `data.N` files beside the header of a `--threads` recording. */
  threadFiles?(): ByteSource[];
}

/** The maximum number of bytes of a pipe that are read to find what it sends up front. */
const MAX_PRELUDE_SIZE = 64 * 2 ** 20;
/** The files of a `--threads` recording share this for their chunks. */
const SHARED_CHUNK_BYTES = 16 * 2 ** 20;
const MIN_CHUNK_SIZE = 2 ** 16;

/** Opens one recording, whatever it is wrapped in. */
export class Opener {
  readonly #options: OpenOptions;
  readonly #errorLog = new ParseErrorLog();
  readonly #owned: { close?(): Promise<void> }[] = [];
  #inflated = false;

  constructor(options: OpenOptions) {
    this.#options = options;
  }

  async open(input: OwnedSource | AsyncIterable<Uint8Array>): Promise<Recording> {
    try {
      return await (Symbol.asyncIterator in input ? this.#openStream(input) : this.#openSource(input));
    } catch (error) {
      await this.#close();
      throw error;
    }
  }

  async #openSource(source: OwnedSource): Promise<Recording> {
    const { name } = this.#options;
    this.#owned.push(source);
    const opening = await readRange(source, 0, PIPE_HEADER_SIZE);
    if (this.#isGzip(opening)) return this.#openStream(this.#gunzip(readChunks(source)), { store: true });

    const state = this.#newState(readSignature(opening, name));
    if (state.header.layout === "pipe") {
      const part = { name, seekable: true, open: () => new SourceChunks(source, PIPE_HEADER_SIZE, source.byteLength) };
      await this.#readPrelude(part, state);
      return this.#finish(state, [part], source.byteLength);
    }

    const { start, end } = await readFileHeader(source, state, this.#errorLog.createReporter(name));
    await state.loadTracepoints();
    const threadFiles = this.#threadFiles(state);
    const chunkSize = Math.max(
      MIN_CHUNK_SIZE,
      Math.min(CHUNK_SIZE, Math.floor(SHARED_CHUNK_BYTES / threadFiles.length)),
    );
    const isKnownTruncated = this.#errorLog.entries.some(({ code }) => code === "cut-short" || code === "unfinished");
    const parts: Part[] = [
      { name, seekable: true, isKnownTruncated, open: () => new SourceChunks(source, start, end) },
    ];
    for (const file of threadFiles) {
      parts.push({
        name: file.name,
        seekable: true,
        open: () => new SourceChunks(file, 0, file.byteLength, chunkSize),
      });
    }
    return this.#finish(
      state,
      parts,
      threadFiles.reduce((sum, file) => sum + file.byteLength, end),
    );
  }

  /** With `store`, a pipe is stored too, so that it can be read more than once. */
  async #openStream(pieces: AsyncIterable<Uint8Array>, { store = false } = {}): Promise<Recording> {
    const { name, platform } = this.#options;
    const chunks = new StreamChunks(pieces);
    this.#owned.push(chunks);
    const opening = await chunks.read(NO_BYTES, PIPE_HEADER_SIZE);
    if (this.#isGzip(opening)) {
      chunks.rewind();
      return this.#openStream(this.#gunzip(chunks));
    }
    const signature = readSignature(opening, name);
    if (signature.layout === "file" || store) {
      // A file's build ids and event names follow its records.
      chunks.rewind();
      return this.#openSource(await platform.spool(chunks, name));
    }

    const state = this.#newState(signature);
    const part = { name, seekable: false, open: () => chunks };
    chunks.rewind({ again: true });
    await chunks.skip(PIPE_HEADER_SIZE);
    await this.#readPrelude(part, state);
    chunks.rewind();
    await chunks.skip(PIPE_HEADER_SIZE);
    return this.#finish(state, [part], undefined);
  }

  #isGzip(opening: Uint8Array): boolean {
    return !this.#inflated && opening[0] === 0x1f && opening[1] === 0x8b;
  }

  async *#gunzip(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const { name, platform } = this.#options;
    this.#inflated = true;
    let any = false;
    try {
      for await (const piece of platform.gunzip(pieces)) {
        any = true;
        yield piece;
      }
    } catch (cause) {
      if (cause instanceof PerfloomError) throw cause;
      if (!any) throw new PerfloomError("bad-gzip", `${name} is a corrupt gzip file; copy it again`, { cause });
      this.#errorLog.createReporter(name)(
        "bad-gzip",
        () => "its gzip data is truncated or corrupt; what could be inflated was read",
      );
    }
  }

  #newState({ layout, littleEndian }: Signature): HeaderState {
    const header = { layout, littleEndian, events: [], buildIds: [], features: {} };
    return new HeaderState(header, this.#errorLog.createReporter(this.#options.name));
  }

  async #readPrelude(part: Part, state: HeaderState): Promise<void> {
    const stream = new BlockStream(part, {
      state,
      errorLog: this.#errorLog,
      origin: new TimeOrigin(),
      decompress: undefined,
    });
    while (!stream.scanner.started && stream.position < MAX_PRELUDE_SIZE && (await stream.read()));
    if (state.header.events.length > 0) return;
    throw new PerfloomError(
      "cut-in-header",
      `${part.name} describes no event: it is truncated or corrupt; copy or record it again`,
    );
  }

  #threadFiles({ header }: HeaderState): ByteSource[] {
    if (header.layout !== "directory") return [];
    const { name, threadFiles } = this.#options;
    const files = threadFiles?.() ?? [];
    // Version 0 is a plain recording that `--kcore` has put in a directory.
    const split = header.features.raw?.[Feature.DIR_FORMAT]?.some((byte) => byte !== 0) ?? true;
    if (split && files.length === 0) {
      this.#errorLog.createReporter(name)(
        "threads-missing",
        () =>
          "it was recorded with --threads, and its samples are in the data.N files; name the directory that holds them all",
      );
    }
    return files;
  }

  #finish(state: HeaderState, parts: Part[], totalBytes: number | undefined): Recording {
    const { name, file, platform } = this.#options;
    const decompress: Decompress = async (compressed, unread, report) => {
      const { createDecompressedChunks } = await import("./zstd/decompressed-chunks.ts");
      const { littleEndian } = state.header;
      return createDecompressedChunks(compressed, unread, {
        littleEndian,
        partCount: parts.length,
        report,
        connect: platform.connectDecompressor,
      });
    };
    return new OpenRecording({
      name,
      state,
      errorLog: this.#errorLog,
      parts,
      decompress,
      file,
      totalBytes,
      close: () => this.#close(),
    });
  }

  async #close(): Promise<void> {
    for (const owned of this.#owned.splice(0)) await owned.close?.();
  }
}

async function* readChunks(source: ByteSource): AsyncGenerator<Uint8Array> {
  for (let offset = 0; offset < source.byteLength; offset += CHUNK_SIZE)
    yield await readRange(source, offset, CHUNK_SIZE);
}
