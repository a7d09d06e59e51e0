import {
  type Address,
  ByteReader,
  type FrameSections,
  type LoadedSection,
  lastAtOrBelow,
  orderBy,
  readAll,
} from "@perfloom/bytes";
import type { EntrySection } from "./entries.ts";
import { createParseError } from "./errors.ts";
import { OMITTED, readPointer } from "./pointers.ts";

/** Gives the offset of the last entry that starts at or below an address. */
export type EntryIndex = (address: Address) => number | undefined;

/** Runs a step that corrupt data may fail; a failure is noted and gives undefined. */
export type Guard = <T>(step: () => T) => T | undefined;

/** Pairs of signed 32-bit offsets from the header, which is the only table that linkers write. */
const TABLE_ENCODING = 0x3b;
const TABLE_ROW_SIZE = 8;

/** Searches the linker's table in `.eh_frame_hdr` where it lies. Undefined if the header has none. */
export function createHeaderIndex(
  header: LoadedSection,
  ehFrameAddress: Address,
  { littleEndian, addressSize }: FrameSections,
): EntryIndex | undefined {
  const reader = new ByteReader(readAll(header.bytes), littleEndian);
  if (reader.u8() !== 1) throw createParseError("its index has an unknown version");
  const sectionEncoding = reader.u8();
  const countEncoding = reader.u8();
  if (reader.u8() !== TABLE_ENCODING || countEncoding === OMITTED) return undefined;
  if (sectionEncoding !== OMITTED) readPointer(reader, sectionEncoding, addressSize, header.address);
  const count = readPointer(reader, countEncoding, addressSize, header.address);
  if (count === 0) return undefined;
  const table = reader.skip(count * TABLE_ROW_SIZE);
  const { view } = reader;

  return (address) => {
    const relativeAddress = address - header.address;
    let low = 0;
    let high = count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (view.getInt32(table + middle * TABLE_ROW_SIZE, littleEndian) <= relativeAddress) low = middle + 1;
      else high = middle;
    }
    if (low === 0) return undefined;
    return header.address - ehFrameAddress + view.getInt32(table + low * TABLE_ROW_SIZE - 4, littleEndian);
  };
}

/** Reads every entry's address range. A corrupt entry costs itself; a corrupt length, all that follow. */
export function createScannedIndex(section: EntrySection, guard: Guard): EntryIndex {
  const starts: Address[] = [];
  const offsets: number[] = [];
  guard(() => {
    for (const offset of section.offsets()) {
      const entry = guard(() => section.findFunction(offset));
      // Linkers leave the entries of discarded functions in `.debug_frame`, at address 0.
      if (!entry || entry.end <= entry.start || (entry.start === 0 && section.name === ".debug_frame")) continue;
      starts.push(entry.start);
      offsets.push(offset);
    }
  });
  const order = orderBy(starts);
  const ascending = Float64Array.from(order, (row) => starts[row]!);

  return (address) => {
    const row = lastAtOrBelow(ascending, address);
    return row < 0 ? undefined : offsets[order[row]!];
  };
}
