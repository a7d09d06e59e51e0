// An entry's file, in this machine's byte order:
//
//   u32 CRC-32 of the rest of the header | u32 header size | f64 payload size | u32 CRC-32 of each block | key | payload
//
// Blocks have their own checksums, so that a reader verifies only what it uses.
import { crc32 } from "node:zlib";
import { alignUp, type ByteStore, boundedStore, encodeText, PerfloomError } from "@perfloom/bytes";

const BLOCK_SIZE = 16 * 1024;
const PREFIX_SIZE = 16;
const CRC_SIZE = 4;

/** Keys that collide evict each other, as the header holds the whole key. */
export function getEntryName(key: string): string {
  const hashes = [key, key.slice(0, key.length / 2)].map((text) => crc32(text).toString(16).padStart(8, "0"));
  return `${hashes.join("-")}.index`;
}

export function getEntrySize(key: string, payloadSize: number): number {
  return getKeyOffset(payloadSize) + Buffer.byteLength(key) + payloadSize;
}

export function createEntryHeader(key: string, payload: Uint8Array): Uint8Array {
  const header = new Uint8Array(getEntrySize(key, payload.length) - payload.length);
  const words = new Uint32Array(header.buffer, 0, getKeyOffset(payload.length) / CRC_SIZE);
  words[1] = header.length;
  new Float64Array(header.buffer, 8, 1)[0] = payload.length;
  words.set(computeBlockCrcs(payload), PREFIX_SIZE / CRC_SIZE);
  header.set(encodeText(key), words.byteLength);
  words[0] = crc32(header.subarray(CRC_SIZE));
  return header;
}

/** The payload of `file`. This and each read throw a `PerfloomError` if it is corrupt or has another key. */
export function openEntryPayload(file: ByteStore, key: string): ByteStore {
  const [headerCrc, headerSize] = new Uint32Array(file.read(0, 2 * CRC_SIZE).slice().buffer);
  const header = file.read(0, headerSize!).slice();
  if (header.length < PREFIX_SIZE || crc32(header.subarray(CRC_SIZE)) !== headerCrc) throw createCorruptEntryError();
  const payloadSize = new Float64Array(header.buffer, 8, 1)[0]!;
  const hasKey = Buffer.from(key).equals(header.subarray(getKeyOffset(payloadSize)));
  if (!hasKey || file.byteLength !== header.length + payloadSize) throw createCorruptEntryError();
  const crcs = new Uint32Array(header.buffer, PREFIX_SIZE, Math.ceil(payloadSize / BLOCK_SIZE));

  return boundedStore(payloadSize, (position, length) => {
    const start = position - (position % BLOCK_SIZE);
    const end = Math.min(alignUp(position + length, BLOCK_SIZE), payloadSize);
    const blocks = file.read(header.length + start, end - start);
    if (computeBlockCrcs(blocks).some((crc, index) => crc !== crcs[start / BLOCK_SIZE + index]))
      throw createCorruptEntryError();
    return blocks.subarray(position - start, position - start + length);
  });
}

function getKeyOffset(payloadSize: number): number {
  return PREFIX_SIZE + CRC_SIZE * Math.ceil(payloadSize / BLOCK_SIZE);
}

function computeBlockCrcs(bytes: Uint8Array): number[] {
  const crcs: number[] = [];
  for (let start = 0; start < bytes.length; start += BLOCK_SIZE)
    crcs.push(crc32(bytes.subarray(start, start + BLOCK_SIZE)));
  return crcs;
}

function createCorruptEntryError(): PerfloomError {
  return new PerfloomError("corrupt-cache-entry", "a cache entry does not match its checksum or key");
}
