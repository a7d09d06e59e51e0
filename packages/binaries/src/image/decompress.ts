import { promisify } from "node:util";
import { constants, gunzip, inflate, inflateSync, zstdDecompress, zstdDecompressSync } from "node:zlib";
import { PerfloomError } from "@perfloom/bytes";

/** The maximum decompressed size of one section or file. */
const MAX_DECOMPRESSED_BYTES = 2 ** 31 - 2;
/** Deflate can do no better, and debug data never comes near it with any method. */
const MAX_COMPRESSION_RATIO = 1032;
const BASE_SIZE_LIMIT = 1024 * 1024;

/** Decompresses a section whose size is known. Throws `spoiled-compression`. */
export function decompressSection(format: "zlib" | "zstd", data: Uint8Array, size: number): Promise<Uint8Array> {
  return runDecompressor(async () => {
    if (size > getSizeLimit(data))
      throw new Error(`it claims to decompress to ${size} bytes, and the limit is ${getSizeLimit(data)}`);
    if (size === 0) return new Uint8Array();
    const decompress = format === "zlib" ? promisify(inflate) : promisify(zstdDecompress);
    const bytes = await decompress(data, getSectionOptions(size));
    if (bytes.length !== size) throw new Error(`it does not decompress to the ${size} bytes that it claims`);
    return bytes;
  });
}

/** For a section that `decompressSection` has accepted before. Throws `spoiled-compression`. */
export function decompressSectionSync(format: "zlib" | "zstd", data: Uint8Array, size: number): Uint8Array {
  try {
    return (format === "zlib" ? inflateSync : zstdDecompressSync)(data, getSectionOptions(size));
  } catch (error) {
    throw createCompressionError(error);
  }
}

/** With one chunk for the whole output, a single job on another thread does the work, however busy this one is. */
function getSectionOptions(size: number) {
  return { chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK), maxOutputLength: size };
}

/** Decompresses a whole file. Throws `spoiled-compression`. */
export function decompressFile(format: "gz" | "xz" | "zst", data: Uint8Array): Promise<Uint8Array> {
  return runDecompressor(async () => {
    if (format === "gz") return promisify(gunzip)(data, { maxOutputLength: getSizeLimit(data) });
    if (format === "zst") return promisify(zstdDecompress)(data, { maxOutputLength: getSizeLimit(data) });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of await createXzStream(data)) {
      size += chunk.length;
      if (size > getSizeLimit(data)) throw new Error(`it decompresses to more than ${getSizeLimit(data)} bytes`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  });
}

function getSizeLimit(data: Uint8Array): number {
  return Math.min(MAX_DECOMPRESSED_BYTES, BASE_SIZE_LIMIT + data.length * MAX_COMPRESSION_RATIO);
}

async function runDecompressor(decompress: () => Promise<Uint8Array>): Promise<Uint8Array> {
  try {
    // A plain view, so that the loops that read it meet one kind of array.
    const { buffer, byteOffset, length } = await decompress();
    return new Uint8Array(buffer, byteOffset, length);
  } catch (error) {
    throw createCompressionError(error);
  }
}

function createCompressionError(cause: unknown): PerfloomError {
  return new PerfloomError("spoiled-compression", (cause as Error).message, { cause });
}

async function createXzStream(data: Uint8Array): Promise<AsyncIterable<Uint8Array>> {
  const { XzReadableStream } = (await import("xz-decompress")).default;
  return new XzReadableStream(new Blob([data as Uint8Array<ArrayBuffer>]).stream());
}
