import { ByteWriter } from "@perfloom/bytes";
import { type PerfRecord, RecordType, type SampleRecord } from "@perfloom/records";
import { encodePerfData, type PerfDataInput, type ReadOptions, readPerfData } from "../src/index.ts";

export async function collectValues<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export async function readSamples(input: PerfDataInput, options?: ReadOptions): Promise<SampleRecord[]> {
  return collectValues((await readPerfData(input)).samples(options));
}

/** Whether a record is one with which a pipe sends its header. */
export function isPrelude({ kind }: PerfRecord): boolean {
  return kind === "attr" || kind === "feature" || kind === "event-update";
}

/** `bytes` in pieces of these sizes in turn, all passed through one buffer. */
export async function* inPieces(bytes: Uint8Array, sizes: number[]): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(Math.max(...sizes));
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const piece = bytes.subarray(at, at + sizes[turn % sizes.length]!);
    buffer.set(piece);
    yield buffer.subarray(0, piece.length);
    at += piece.length;
  }
}

/** The bytes of the records of a little-endian file-layout recording. */
export function getDataSection(file: Uint8Array): Uint8Array {
  const view = new DataView(file.buffer, file.byteOffset);
  const start = Number(view.getBigUint64(40, true));
  return file.subarray(start, start + Number(view.getBigUint64(48, true)));
}

/** The magic number and header of a zstd frame with a window of 1 MiB. */
export const ZSTD_FRAME_START = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0, 0x50);

/** A zstd block that is not the last: `content` as it is, or one byte `repeats` times (RFC 8878, 3.1.1.2). */
export function zstdBlock(content: Uint8Array, repeats?: number): Uint8Array {
  const header = repeats === undefined ? content.length << 3 : (repeats << 3) | 2;
  return new ByteWriter()
    .u16(header)
    .u8(header >> 16)
    .bytes(content)
    .written();
}

export function compressedRecord(payload: Uint8Array, type: number = RecordType.COMPRESSED): Uint8Array {
  const writer = new ByteWriter().u32(type).u32(0);
  if (type === RecordType.COMPRESSED) writer.bytes(payload);
  else writer.u64(payload.length).bytes(payload).align(8);
  return writer.setU16(6, writer.length).written();
}

/** The same recording with its records in one unfinished zstd frame, split into compressed records of `size` bytes. */
export async function compressed(
  file: Uint8Array,
  size: number,
  type?: number,
  layout?: "file" | "pipe",
): Promise<Uint8Array> {
  const data = getDataSection(file);
  const frame = new ByteWriter().bytes(ZSTD_FRAME_START);
  for (let at = 0; at < data.length; at += 1000) frame.bytes(zstdBlock(data.subarray(at, at + 1000)));
  const records: Uint8Array[] = [];
  for (let at = 0; at < frame.length; at += size)
    records.push(compressedRecord(frame.written().subarray(at, at + size), type));
  return encodePerfData(records, { header: (await readPerfData(file)).header, layout });
}

/** A program that computes for about half a second on two threads. */
export const SPIN_C = `
#include <pthread.h>
#include <time.h>
static volatile unsigned long sink;
static void leaf(void) { for (int i = 0; i < 100000; i++) sink += i; }
static void *spin(void *unused) { while (clock() < CLOCKS_PER_SEC / 2) leaf(); return unused; }
int main(void) { pthread_t other; pthread_create(&other, 0, spin, 0); spin(0); return pthread_join(other, 0); }
`;
export const BUILD_SPIN = "gcc -O0 -fno-omit-frame-pointer -pthread spin.c -o spin";
