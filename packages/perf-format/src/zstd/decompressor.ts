// All the compressed records of a file are pieces of one zstd stream, and the records inside
// straddle the pieces. Plain records, such as the ends of rounds, stand between them:
//
//   compressed    [ aaaa bb ] round [ bb cccc ]
//   decompressed    aaaa round bbbb cccc
import { createView, orError, PerfloomError } from "@perfloom/bytes";
import { RecordType } from "@perfloom/records";
import { getRecordLength, isCompressed, RECORD_HEADER_SIZE, readU64 } from "../format/framing.ts";
import { type DecompressorLink, type DecompressorSettings, Mailbox, type Reply, type Request } from "./messages.ts";
import { type Libzstd, loadLibzstd, ZstdStream } from "./zstd-stream.ts";

// Limits against data made to exhaust a reader. Each real record has a time of its own, so it takes
// a few bytes even when compressed, and it is at most 64 KiB long.
const MAX_RATIO = 10_000;
const FREE_BYTES = 2 ** 26;
const MAX_RECORDS_PER_BYTE = 4;
const FREE_RECORDS = 2 ** 20;

/** Answers requests with replies. It works ahead as far as its credit goes. */
export class Decompressor {
  readonly #settings: DecompressorSettings;
  readonly #reply: (reply: Reply) => void;
  readonly #zstd: ZstdStream;
  readonly #requests: Exclude<Request, { kind: "credit" }>[] = [];
  readonly #spare: ArrayBuffer[] = [];
  #credit = 0;
  #work: Generator<Reply, void> | undefined;
  #ended = false;

  #output = new Uint8Array(0);
  #length = 0;
  /** Up to here, the output is whole records. */
  #whole = 0;
  #bytesAllowed = FREE_BYTES;
  #recordsAllowed = FREE_RECORDS;

  constructor(zstd: Libzstd, settings: DecompressorSettings, reply: (reply: Reply) => void) {
    this.#settings = settings;
    this.#reply = reply;
    this.#zstd = new ZstdStream(zstd);
  }

  handle(request: Request): void {
    if (request.kind === "credit") {
      this.#credit++;
      if (request.spare) this.#spare.push(request.spare);
    } else {
      this.#requests.push(request);
    }
    while (this.#credit > 0 && !this.#ended && (this.#work || this.#requests.length > 0)) this.#step();
  }

  close(): void {
    if (!this.#ended) this.#zstd.free();
    this.#ended = true;
  }

  #step(): void {
    this.#work ??= this.#answer(this.#requests.shift()!);
    const work = this.#work;
    const next = orError(() => work.next());
    if (next instanceof PerfloomError) this.#work = this.#end({ code: next.code, cause: next.message });
    else if (next.done) this.#work = undefined;
    else {
      if (next.value.kind === "records") this.#credit--;
      if (next.value.kind === "end") this.close();
      this.#reply(next.value);
    }
  }

  *#answer(request: Exclude<Request, { kind: "credit" }>): Generator<Reply, void> {
    if (request.kind === "end") {
      return yield* this.#end(
        this.#length > this.#whole
          ? { code: "cut-short", cause: "the recording ends in the middle of a record" }
          : undefined,
      );
    }
    const { bytes } = request;
    const { littleEndian } = this.#settings;
    const view = createView(bytes);
    for (let offset = 0; offset + RECORD_HEADER_SIZE <= bytes.length;) {
      const type = view.getUint32(offset, littleEndian);
      const length = getRecordLength(view, offset, littleEndian);
      const record = bytes.subarray(offset, offset + length);
      if (isCompressed(type)) yield* this.#decompress(getPayload(record, type, littleEndian));
      else if (record.length === length) yield* this.#insert(record);
      offset += length;
    }
    yield* this.#flush(0);
    yield { kind: "consumed" };
  }

  *#end(parseError: Extract<Reply, { kind: "end" }>["parseError"]): Generator<Reply, void> {
    yield* this.#flush(0);
    yield { kind: "end", parseError };
  }

  *#decompress(payload: Uint8Array): Generator<Reply, void> {
    this.#bytesAllowed += MAX_RATIO * payload.length;
    this.#recordsAllowed += MAX_RECORDS_PER_BYTE * payload.length;
    for (const piece of this.#zstd.push(payload)) {
      // Other streams run while this one waits, and may move the piece's memory: copy it first.
      const full = this.#length + piece.length > this.#output.length ? this.#renewOutput(piece.length) : undefined;
      this.#output.set(piece, this.#length);
      this.#length += piece.length;
      this.#bytesAllowed -= piece.length;
      if (full) yield full;
      this.#findWholeRecords();
      if (this.#bytesAllowed < 0 || this.#recordsAllowed < 0) {
        throw new PerfloomError("zstd-bomb", "its zstd data decompresses to more than any real recording's");
      }
    }
  }

  #findWholeRecords(): void {
    const view = new DataView(this.#output.buffer, 0, this.#length);
    while (this.#whole + RECORD_HEADER_SIZE <= this.#length) {
      const length = getRecordLength(view, this.#whole, this.#settings.littleEndian);
      if (length < 0 || length > FREE_BYTES)
        throw new PerfloomError("bad-zstd", "its zstd data holds something other than records");
      if (this.#whole + length > this.#length) return;
      this.#whole += length;
      this.#recordsAllowed--;
    }
  }

  /** Puts a plain record before the unfinished one, if there is one. */
  *#insert(record: Uint8Array): Generator<Reply, void> {
    if (this.#length + record.length > this.#output.length) yield* this.#flush(record.length);
    this.#output.copyWithin(this.#whole + record.length, this.#whole, this.#length).set(record, this.#whole);
    this.#whole += record.length;
    this.#length += record.length;
  }

  *#flush(freeBytes: number): Generator<Reply, void> {
    const full = this.#whole > 0 || freeBytes > 0 ? this.#renewOutput(freeBytes) : undefined;
    if (full) yield full;
  }

  /** Goes on in another buffer with `freeBytes` to spare, and returns the reply with the whole records so far. */
  #renewOutput(freeBytes: number): Reply | undefined {
    // A reader holds a reply's whole buffer, so a few records, as a live pipe brings them, get one of their own.
    const isSparse = this.#whole < this.#output.length / 2;
    const bytes = isSparse ? this.#output.slice(0, this.#whole) : this.#output.subarray(0, this.#whole);
    const emptied = isSparse && this.#output.length === this.#settings.bufferSize ? this.#output.buffer : undefined;
    const unfinished = this.#output.subarray(this.#whole, this.#length);
    const { bufferSize } = this.#settings;
    const fits = unfinished.length + freeBytes <= bufferSize;
    this.#output = new Uint8Array(
      (fits && (emptied ?? this.#spare.pop())) ||
        new ArrayBuffer(fits ? bufferSize : 2 * unfinished.length + freeBytes),
    );
    this.#output.set(unfinished);
    this.#length = unfinished.length;
    this.#whole = 0;
    return bytes.length > 0 ? { kind: "records", bytes } : undefined;
  }
}

function getPayload(record: Uint8Array, type: number, littleEndian: boolean): Uint8Array {
  if (type === RecordType.COMPRESSED) return record.subarray(RECORD_HEADER_SIZE);
  // The second form states the payload's size, as padding follows it.
  const start = RECORD_HEADER_SIZE + 8;
  return record.subarray(
    start,
    record.length < start ? 0 : start + readU64(createView(record), RECORD_HEADER_SIZE, littleEndian),
  );
}

/** A decompressor on this thread. */
export async function linkInThread(settings: DecompressorSettings): Promise<DecompressorLink> {
  const mailbox = new Mailbox();
  const decompressor = new Decompressor(await loadLibzstd(), settings, (reply) => mailbox.put(reply));
  return {
    send: (request) => decompressor.handle(request),
    receive: () => mailbox.take(),
    close() {
      decompressor.close();
      mailbox.put({ kind: "end" });
    },
  };
}
