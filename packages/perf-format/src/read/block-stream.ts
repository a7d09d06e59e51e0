import type { ParseErrorLog, ReportParseError } from "@perfloom/bytes";
import { RECORD_HEADER_SIZE } from "../format/framing.ts";
import type { Block } from "./block.ts";
import { type Chunks, NO_BYTES } from "./chunks.ts";
import type { HeaderState } from "./header-state.ts";
import { Scanner, type TimeOrigin } from "./scanner.ts";

/** The records of one file of a recording. */
export interface Part {
  readonly name: string;
  /** Whether `open` may be called more than once. */
  readonly seekable: boolean;
  /** Whether the header has already shown that the file ends too soon. */
  readonly isKnownTruncated?: boolean;
  open(): Chunks;
}

/** Makes chunks of plain records out of chunks that hold compressed ones, starting with `unread`. */
export type Decompress = (
  compressed: Chunks,
  unread: Uint8Array,
  report: ReportParseError,
) => Promise<DecompressedChunks>;

export interface DecompressedChunks extends Chunks {
  /** How many compressed records of each type have been decompressed. */
  readonly compressedCounts: Readonly<Record<number, number>>;
}

/** What the files of one reading share. */
export interface StreamContext {
  readonly state: HeaderState;
  readonly origin: TimeOrigin;
  readonly errorLog: ParseErrorLog;
  /** Without it, a stream ends at its first compressed record. */
  readonly decompress: Decompress | undefined;
}

/** One reading of one file, as blocks. */
export class BlockStream {
  readonly part: Part;
  readonly scanner: Scanner;
  readonly report: ReportParseError;
  /** Where in the file the last block starts, unless it was compressed. */
  blockPosition = 0;
  decompressed: DecompressedChunks | undefined;

  readonly #context: StreamContext;
  #chunks: Chunks;
  #unread = NO_BYTES;
  #ended = false;

  constructor(part: Part, context: StreamContext) {
    this.part = part;
    this.report = context.errorLog.createReporter(part.name);
    this.scanner = new Scanner(context.state, context.origin, this.report);
    this.#context = context;
    this.#chunks = part.open();
  }

  get position(): number {
    return this.#chunks.position;
  }

  /** Whether `seek` gives the same block again from any `blockPosition` so far. */
  get canSeek(): boolean {
    return this.#chunks.seek !== undefined && !this.scanner.hasResynced;
  }

  seek(position: number): void {
    this.#chunks.seek?.(position);
    this.#unread = NO_BYTES;
    this.#ended = false;
    this.scanner.needed = RECORD_HEADER_SIZE;
  }

  /** The next block that has records, or nothing at the end. */
  async read(): Promise<Block | undefined> {
    const { scanner } = this;
    while (!this.#ended) {
      if (scanner.atCompressed && !(await this.#startDecompressing())) break;
      const { needed } = scanner;
      const bytes = await this.#chunks.read(this.#unread, needed);
      const last = bytes.length < needed;
      this.blockPosition = this.#chunks.position - bytes.length;
      const block = scanner.scan(bytes, last);
      // A copy, as the block's buffer may be used again before the next read.
      this.#unread = bytes.slice(scanner.consumed);
      if (last && this.#unread.length < scanner.needed) this.#end();
      await this.#context.state.loadTracepoints();
      if (block.starts.length > 0) return block;
      this.recycle(block);
    }
    return undefined;
  }

  recycle(block: Block): void {
    this.#chunks.recycle?.(block.bytes);
  }

  async close(): Promise<void> {
    await this.decompressed?.close?.();
  }

  async #startDecompressing(): Promise<boolean> {
    if (this.decompressed)
      this.report("bad-zstd", () => "its zstd data holds more zstd data; all before that was read");
    if (this.decompressed || !this.#context.decompress) return false;
    this.#chunks = this.decompressed = await this.#context.decompress(this.#chunks, this.#unread, this.report);
    this.#unread = NO_BYTES;
    return true;
  }

  #end(): void {
    this.#ended = true;
    if (this.#unread.length === 0 || this.scanner.isResyncing || this.part.isKnownTruncated) return;
    this.report("cut-short", () => "the recording ends in the middle of a record; all before it was read");
  }
}
