import type { ReportParseError } from "@perfloom/bytes";
import { createView } from "@perfloom/bytes";
import { getRecordLength, isCompressed, RECORD_HEADER_SIZE } from "../format/framing.ts";
import type { DecompressedChunks } from "../read/block-stream.ts";
import { type Chunks, concatenate } from "../read/chunks.ts";
import type { DecompressorLink, DecompressorSettings } from "./messages.ts";

/** How far the decompressor may work ahead of the reader, for all the files of a recording together. */
const BYTES_AHEAD = 32 * 2 ** 20;
const BUFFER_SIZE = 2 ** 20;
const SMALL_BUFFER_SIZE = 2 ** 18;
/** The reader hears late that an input is used up, so the next ones must be there already. */
const INPUTS_AHEAD = 6;

export interface DecompressOptions {
  littleEndian: boolean;
  /** How many files the recording has. */
  partCount: number;
  report: ReportParseError;
  connect(settings: DecompressorSettings): Promise<DecompressorLink>;
}

export async function createDecompressedChunks(
  compressed: Chunks,
  unread: Uint8Array,
  options: DecompressOptions,
): Promise<DecompressedChunks> {
  const bufferSize = options.partCount === 1 ? BUFFER_SIZE : SMALL_BUFFER_SIZE;
  const link = await options.connect({ littleEndian: options.littleEndian, bufferSize });
  for (let ahead = 0; ahead < BYTES_AHEAD / options.partCount; ahead += bufferSize) link.send({ kind: "credit" });
  return new LinkedChunks(compressed, unread, link, bufferSize, options);
}

/** Feeds a file's records to a decompressor, and gives what comes back. */
class LinkedChunks implements DecompressedChunks {
  readonly compressedCounts: Record<number, number> = {};
  position: number;
  readonly #compressed: Chunks;
  readonly #link: DecompressorLink;
  readonly #bufferSize: number;
  readonly #options: DecompressOptions;
  readonly #spare: ArrayBuffer[] = [];
  /** For each input that is sent but not used up: where in the file it ends. */
  readonly #inputEnds: number[] = [];
  #wakeFeeder: (() => void) | undefined;
  #failure: { error: unknown } | undefined;
  #ended = false;

  constructor(
    compressed: Chunks,
    unread: Uint8Array,
    link: DecompressorLink,
    bufferSize: number,
    options: DecompressOptions,
  ) {
    this.position = compressed.position - unread.length;
    this.#compressed = compressed;
    this.#link = link;
    this.#bufferSize = bufferSize;
    this.#options = options;
    this.#feed(unread)
      .catch((error) => {
        this.#failure = { error };
      })
      .then(() => link.send({ kind: "end" }));
  }

  async read(unread: Uint8Array, minLength: number): Promise<Uint8Array> {
    const parts = unread.length > 0 ? [unread] : [];
    for (let length = unread.length; length < minLength && !this.#ended;) {
      const reply = await this.#link.receive();
      if (reply.kind === "records") {
        this.#link.send({ kind: "credit", spare: this.#spare.pop() });
        parts.push(reply.bytes);
        length += reply.bytes.length;
      } else if (reply.kind === "consumed") {
        this.position = this.#inputEnds.shift()!;
        this.#wakeFeeder?.();
      } else {
        this.#ended = true;
        if (this.#failure) throw this.#failure.error;
        const { parseError } = reply;
        if (parseError) this.#options.report(parseError.code, () => `${parseError.cause}; ${PARTIAL_READ_NOTE}`);
      }
    }
    return parts.length === 1 ? parts[0]! : concatenate(parts);
  }

  recycle({ buffer }: Uint8Array): void {
    if (buffer.byteLength === this.#bufferSize) this.#spare.push(buffer as ArrayBuffer);
  }

  async close(): Promise<void> {
    this.#ended = true;
    this.#wakeFeeder?.();
    this.#link.close();
  }

  /** Runs beside `read`, so that a stream that has nothing new does not hold up what has been decompressed. */
  async #feed(first: Uint8Array): Promise<void> {
    const { report, partCount } = this.#options;
    for (let bytes = first, last = false; !this.#ended;) {
      const { whole, needed } = this.#measure(bytes);
      // Even a part of a compressed record may hold whole records.
      this.#link.send({ kind: "input", bytes: bytes.slice(0, last && needed > 0 ? undefined : whole) });
      this.#inputEnds.push(this.#compressed.position);
      if (needed < 0) return report("bad-record", () => `a corrupt record breaks its zstd data; ${PARTIAL_READ_NOTE}`);
      if (last && whole < bytes.length)
        report("cut-short", () => `the recording ends in the middle of a record; ${PARTIAL_READ_NOTE}`);
      if (last) return;

      const unread = bytes.slice(whole);
      this.#compressed.recycle?.(bytes);
      while (this.#inputEnds.length >= INPUTS_AHEAD / partCount + 1 && !this.#ended) {
        await new Promise<void>((wake) => {
          this.#wakeFeeder = wake;
        });
      }
      if (this.#ended) return;
      bytes = await this.#compressed.read(unread, needed);
      last = bytes.length < needed;
    }
  }

  /** How many bytes are whole records, and how many the next one needs: -1 if it is corrupt. */
  #measure(bytes: Uint8Array): { whole: number; needed: number } {
    const { littleEndian } = this.#options;
    const view = createView(bytes);
    let whole = 0;
    while (whole + RECORD_HEADER_SIZE <= bytes.length) {
      const length = getRecordLength(view, whole, littleEndian);
      if (length < 0 || whole + length > bytes.length) return { whole, needed: length };
      const type = view.getUint32(whole, littleEndian);
      if (isCompressed(type)) this.compressedCounts[type] = (this.compressedCounts[type] ?? 0) + 1;
      whole += length;
    }
    return { whole, needed: RECORD_HEADER_SIZE };
  }
}

const PARTIAL_READ_NOTE = "all before it was read";
