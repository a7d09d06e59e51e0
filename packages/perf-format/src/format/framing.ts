import { readU32 } from "@perfloom/bytes";
import { RecordType } from "@perfloom/records";

/** Every record starts with a 32-bit type, a 16-bit misc and a 16-bit size. */
export const RECORD_HEADER_SIZE = 8;
export const MISC_OFFSET = 4;
export const SIZE_OFFSET = 6;
export const MAX_RECORD_SIZE = 0xffff;
/** Types from here on are not the kernel's, and have no trailer of ids. */
export const FIRST_USER_TYPE = 64;

/** The maximum size of the payload after one record. It is held in memory whole. */
const MAX_PAYLOAD_SIZE = 2 ** 29;
/** No writer has types this high, but addresses and other data misread as a header mostly do. */
const MIN_IMPLAUSIBLE_TYPE = 0x10000;

export const FILE_MAGIC = "PERFILE2";
export const FILE_HEADER_SIZE = 104;
export const PIPE_HEADER_SIZE = 16;
/** An offset and a size. */
export const SECTION_SIZE = 16;

export function readU64(view: DataView, offset: number, littleEndian: boolean): number {
  const first = readU32(view, offset, littleEndian);
  const second = readU32(view, offset + 4, littleEndian);
  return littleEndian ? second * 2 ** 32 + first : first * 2 ** 32 + second;
}

export function isCompressed(type: number): boolean {
  return type === RecordType.COMPRESSED || type === RecordType.COMPRESSED2;
}

/**
 * How many bytes the record at `offset` takes, or -1 if that is no record header. A payload that
 * trails the record is counted once the record itself lies within `view`.
 */
export function getRecordLength(view: DataView, offset: number, littleEndian: boolean): number {
  const type = view.getUint32(offset, littleEndian);
  const size = view.getUint16(offset + SIZE_OFFSET, littleEndian);
  if (type < RecordType.TRACING_DATA) return type === 0 || size < RECORD_HEADER_SIZE ? -1 : size;

  if (type >= RecordType.SIMPLEPERF_KERNEL_SYMBOL && type <= RecordType.SIMPLEPERF_DEBUG) {
    // simpleperf keeps the upper half of the size in misc.
    const length = view.getUint16(offset + MISC_OFFSET, littleEndian) * 0x10000 + size;
    return length < RECORD_HEADER_SIZE || length > MAX_PAYLOAD_SIZE ? -1 : length;
  }
  if (size < RECORD_HEADER_SIZE || (type >= MIN_IMPLAUSIBLE_TYPE && size % 8 !== 0)) return -1;
  if (offset + size > view.byteLength) return size;

  let payload = 0;
  // Old simpleperf counts its tracing data in the record's size.
  if (type === RecordType.TRACING_DATA && size >= 12 && size <= 16) payload = view.getUint32(offset + 8, littleEndian);
  else if (type === RecordType.AUXTRACE && size >= 16) payload = readU64(view, offset + 8, littleEndian);
  return payload > MAX_PAYLOAD_SIZE ? -1 : size + payload;
}

let typeNames: Map<number, string> | undefined;

/** perf's name for a record type, such as `MMAP2`. */
export function recordTypeName(type: number): string {
  typeNames ??= new Map(Object.entries(RecordType).map(([name, value]) => [value, name]));
  return typeNames.get(type) ?? `UNKNOWN_${type}`;
}
