// For writers whose `DumpQuirks` say that they miscount the size of debug records.
import type { ByteReader } from "@perfloom/bytes";
import { JitRecordType } from "@perfloom/records";
import { PREFIX_SIZE } from "./layout.ts";

/** How far past its claimed size a record's end is searched for: the longest path. */
export const MAX_SIZE_OVERRUN = 2 ** 12;
/** A function's records are written together. */
const MAX_TIME_GAP = 10e9;

/**
 * Where the next record really starts, from the start of a debug record; `size` if that cannot be determined.
 * `seekReader` stands at an offset in the record with `length` bytes left, and `available` bytes are in the file.
 */
export function findDebugRecordSize(
  size: number,
  available: number,
  seekReader: (offset: number, length: number) => ByteReader,
): number {
  const time = seekReader(8, 8).u64Number();
  if (size + PREFIX_SIZE <= available && isNextRecordHeader(seekReader(size, PREFIX_SIZE), time)) return size;

  const length = Math.min(size + MAX_SIZE_OVERRUN, available);
  const record = seekReader(0, length);
  const start = record.position;
  for (let offset = PREFIX_SIZE; offset + PREFIX_SIZE <= length; offset++) {
    if (isNextRecordHeader(record.seek(start + offset), time)) return offset;
  }
  return size;
}

function isNextRecordHeader(reader: ByteReader, time: number): boolean {
  const type = reader.u32();
  if (type !== JitRecordType.CODE_UNWINDING_INFO && type !== JitRecordType.CODE_LOAD) return false;
  const size = reader.u32();
  const pause = reader.u64Number() - time;
  return size > PREFIX_SIZE && pause >= 0 && pause <= MAX_TIME_GAP;
}
