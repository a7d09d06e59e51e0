import { type ByteReader, type ByteWriter, orError, PerfloomError } from "@perfloom/bytes";
import type { JitInlineRange, JitInlining, JitMethod } from "@perfloom/records";

// The tail of a debug record, which docs/jitdump-inlining.md describes.

const MAGIC = "PLIN";
const VERSION = 1;

export function startsInlining({ bytes, position, remaining }: ByteReader): boolean {
  return (
    remaining >= MAGIC.length && [...MAGIC].every((letter, index) => bytes[position + index] === letter.charCodeAt(0))
  );
}

/** Undefined if there is no tail, or one that is corrupt or of a later version: the plain lines still hold. */
export function readInlining(reader: ByteReader): JitInlining | undefined {
  if (!startsInlining(reader)) return undefined;
  reader.skip(MAGIC.length);
  const inlining = orError(() => (reader.u32() === VERSION ? readTables(reader) : undefined));
  return inlining instanceof PerfloomError ? undefined : inlining;
}

function readTables(reader: ByteReader): JitInlining | undefined {
  const methodCount = reader.u32();
  const rangeCount = reader.u32();
  const methods: JitMethod[] = [];
  while (methods.length < methodCount) {
    methods.push({ name: reader.cString(), file: reader.cString(), line: reader.u32() });
  }
  const ranges: JitInlineRange[] = [];
  const { view, littleEndian } = reader;
  while (ranges.length < rangeCount) {
    const offset = reader.skip(12);
    const depth = view.getUint32(offset + 8, littleEndian);
    const frames = [];
    for (let frameOffset = reader.skip(8 * depth); frames.length < depth; frameOffset += 8) {
      const method = view.getUint32(frameOffset, littleEndian);
      if (method >= methodCount) return undefined;
      frames.push({ method, line: view.getUint32(frameOffset + 4, littleEndian) });
    }
    if (depth === 0) return undefined;
    ranges.push({ start: view.getUint32(offset, littleEndian), end: view.getUint32(offset + 4, littleEndian), frames });
  }
  return { methods, ranges };
}

export function writeInlining(writer: ByteWriter, { methods, ranges }: JitInlining): void {
  writer.text(MAGIC).u32(VERSION).u32(methods.length).u32(ranges.length);
  for (const { name, file, line } of methods) writer.cString(name).cString(file).u32(line);
  for (const { start, end, frames } of ranges) {
    writer.u32(start).u32(end).u32(frames.length);
    for (const { method, line } of frames) writer.u32(method).u32(line);
  }
}
