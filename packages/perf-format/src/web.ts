import { type ByteSource, byteSource } from "@perfloom/bytes";
import { Opener, type Platform } from "./open.ts";
import type { Recording } from "./types.ts";

export type PerfDataInput =
  Uint8Array | ArrayBuffer | Blob | ByteSource | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** Opens a recording from memory, a `File`, a stream or any other source of bytes. It runs in browsers too. */
export function readPerfData(input: PerfDataInput, options: { name?: string } = {}): Promise<Recording> {
  const bytes = input instanceof ArrayBuffer ? new Uint8Array(input) : input;
  if ("getReader" in bytes || Symbol.asyncIterator in bytes) {
    const pieces = "getReader" in bytes ? readStreamChunks(bytes) : bytes;
    return new Opener({ name: options.name ?? "the input", platform: web }).open(pieces);
  }
  const source = "readInto" in bytes ? bytes : byteSource(bytes, options.name);
  // Without `close`, if it has one: the source is the caller's.
  const { byteLength, name } = source;
  const borrowed = { name, byteLength, readInto: source.readInto.bind(source) };
  return new Opener({ name: options.name ?? name, platform: web }).open(borrowed);
}

const web: Platform = {
  connectDecompressor: async (settings) => (await import("./zstd/decompressor.ts")).linkInThread(settings),

  async spool(pieces, name) {
    // A browser moves large blobs to disk.
    const blobs: Blob[] = [];
    for await (const piece of pieces) blobs.push(new Blob([piece as Uint8Array<ArrayBuffer>]));
    return byteSource(new Blob(blobs), name);
  },

  gunzip(pieces) {
    const iterator = pieces[Symbol.asyncIterator]();
    const compressed = new ReadableStream<BufferSource>({
      async pull(controller) {
        const { done, value } = await iterator.next();
        if (done) controller.close();
        else controller.enqueue(value as Uint8Array<ArrayBuffer>);
      },
      cancel: async () => void (await iterator.return?.()),
    });
    return readStreamChunks(compressed.pipeThrough(new DecompressionStream("gzip")));
  },
};

/** Not every browser can iterate over a stream. */
function readStreamChunks(stream: ReadableStream<Uint8Array>): AsyncIterable<Uint8Array> {
  const reader = stream.getReader();
  const iterator: AsyncIterator<Uint8Array, undefined> = {
    next: () => reader.read() as Promise<IteratorResult<Uint8Array, undefined>>,
    async return() {
      // Cancelling a stream that has failed only repeats the failure.
      await reader.cancel().catch(() => {});
      return { done: true, value: undefined };
    },
  };
  return { [Symbol.asyncIterator]: () => iterator };
}
