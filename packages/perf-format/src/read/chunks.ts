import { type ByteSource, PerfloomError } from "@perfloom/bytes";

/** Large enough to make reads and awaits rare, small enough to be scanned while it is in the processor's cache. */
export const CHUNK_SIZE = 2 ** 19;
export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** Bytes in order, a chunk at a time. */
export interface Chunks {
  /** How far into the file the chunks so far reach. */
  readonly position: number;
  /**
   * The next chunk, which starts with `unread`, the end of the last one. It is shorter than
   * `minLength` only if nothing more will come.
   */
  read(unread: Uint8Array, minLength: number): Promise<Uint8Array>;
  /** Hands back a chunk that is no longer used. */
  recycle?(chunk: Uint8Array): void;
  /** Goes on from another position. */
  seek?(position: number): void;
  close?(): Promise<void>;
}

/** A range of a source, read into buffers that are used again. */
export class SourceChunks implements Chunks {
  position: number;
  readonly #source: ByteSource;
  readonly #end: number;
  readonly #chunkSize: number;
  readonly #spare: ArrayBufferLike[] = [];

  constructor(source: ByteSource, start: number, end: number, chunkSize = CHUNK_SIZE) {
    this.position = start;
    this.#source = source;
    this.#end = end;
    this.#chunkSize = Math.min(chunkSize, end - start);
  }

  async read(unread: Uint8Array, minLength: number): Promise<Uint8Array> {
    const start = this.position - unread.length;
    if (minLength > this.#end - start) return this.#lastBytes(start);
    const capacity = Math.max(this.#chunkSize, minLength);
    const buffer = (capacity === this.#chunkSize && this.#spare.pop()) || new ArrayBuffer(capacity);
    const count = await this.#source.readInto(new Uint8Array(buffer, 0, Math.min(capacity, this.#end - start)), start);
    this.position = start + count;
    return new Uint8Array(buffer, 0, count);
  }

  recycle(chunk: Uint8Array): void {
    if (chunk.buffer.byteLength === this.#chunkSize) this.#spare.push(chunk.buffer);
  }

  seek(position: number): void {
    this.position = position;
  }

  async #lastBytes(start: number): Promise<Uint8Array> {
    const bytes = await readRange(this.#source, start, this.#end - start);
    this.position = start + bytes.length;
    return bytes;
  }
}

/** The bytes of a range, or as many of them as the source has. */
export async function readRange(source: ByteSource, start: number, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(Math.max(0, Math.min(length, source.byteLength - start)));
  return bytes.length === 0 ? bytes : bytes.subarray(0, await source.readInto(bytes, start));
}

/** A stream's bytes, given as soon as they arrive. What is read first can be read again, after `rewind`. */
export class StreamChunks implements Chunks {
  position = 0;
  readonly #pieces: AsyncIterator<Uint8Array>;
  /** Pieces to give before any more are taken from the stream, the next one last. */
  #queued: Uint8Array[] = [];
  #kept: Uint8Array[] | undefined = [];
  #isAwaitingPiece = false;

  constructor(pieces: AsyncIterable<Uint8Array>) {
    this.#pieces = pieces[Symbol.asyncIterator]();
  }

  async read(unread: Uint8Array, minLength: number): Promise<Uint8Array> {
    const parts = [unread];
    let length = unread.length;
    while (length < minLength) {
      const piece = await this.#nextPiece();
      if (!piece) break;
      length += piece.length;
      // The stream may fill the same buffer again.
      parts.push(length < minLength ? new Uint8Array(piece) : piece);
    }
    const chunk = concatenate(parts, length);
    this.position += length - unread.length;
    this.#kept?.push(chunk.subarray(unread.length));
    return chunk;
  }

  /** Goes back to the start. Without `again`, nothing more is kept. */
  rewind({ again = false } = {}): void {
    this.#queued = this.#queued.concat(this.#kept?.reverse() ?? []);
    this.#kept = again ? [] : undefined;
    this.position = 0;
  }

  /** Skips `count` bytes. */
  async skip(count: number): Promise<void> {
    const chunk = await this.read(NO_BYTES, count);
    const rest = chunk.subarray(count);
    this.#kept?.splice(-1, 1, chunk.subarray(0, count));
    this.#queued.push(rest);
    this.position -= rest.length;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    try {
      for (let chunk = await this.read(NO_BYTES, 1); chunk.length > 0; chunk = await this.read(NO_BYTES, 1))
        yield chunk;
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    // A generator answers only after the piece that it is waiting for, which may never come.
    const closed = this.#pieces.return?.();
    if (this.#isAwaitingPiece) closed?.catch(() => {});
    else await closed;
  }

  async #nextPiece(): Promise<Uint8Array | undefined> {
    let piece = this.#queued.pop();
    if (!piece) {
      this.#isAwaitingPiece = true;
      const next = await this.#pieces.next();
      this.#isAwaitingPiece = false;
      if (next.done) return undefined;
      piece = next.value;
      if (!ArrayBuffer.isView(piece))
        throw new PerfloomError("not-bytes", "the stream must give Uint8Arrays; set no encoding on it");
    }
    if (piece.length > CHUNK_SIZE) this.#queued.push(piece.subarray(CHUNK_SIZE));
    return piece.subarray(0, CHUNK_SIZE);
  }
}

export function concatenate(
  parts: readonly Uint8Array[],
  length = parts.reduce((sum, part) => sum + part.length, 0),
): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
