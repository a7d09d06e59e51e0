import { type ByteReader, type LoadedSection, subStore } from "@perfloom/bytes";
import { SegmentType } from "./constants.ts";
import { isDebugFile } from "./debug-data.ts";
import type { ElfFile } from "./elf-file.ts";
import { createParseError } from "./headers.ts";

/** How every linker begins `.eh_frame_hdr`: version 1, then a 32-bit pointer relative to itself. */
const USUAL_START = [1, 0x1b];
/** Then a 32-bit count, and a table of 32-bit pairs relative to the header. */
const USUAL_TABLE = [0x03, 0x3b];
const TABLE_OFFSET = 12;
const TABLE_ENTRY_SIZE = 8;

/** `.eh_frame_hdr`, through its segment if there are no section headers. */
export function ehFrameHeader(elf: ElfFile): LoadedSection | undefined {
  return elf.salvage("section .eh_frame_hdr", () => {
    const section = loadSection(elf, ".eh_frame_hdr");
    if (section || isDebugFile(elf)) return section;
    const segment = elf.segments.find(({ type }) => type === SegmentType.EhFrameHeader);
    return segment && { address: segment.address, bytes: subStore(elf.store, segment.offset, segment.fileSize) };
  });
}

/** `.eh_frame`. With no section headers its size is unknown, and the bytes run on to the end of its segment. */
export function ehFrame(elf: ElfFile): LoadedSection | undefined {
  return elf.salvage("section .eh_frame", () => {
    const section = loadSection(elf, ".eh_frame");
    if (section) return section;
    const header = ehFrameHeader(elf);
    if (!header?.bytes.byteLength) return undefined;
    const reader = elf.reader(subStore(header.bytes, 0, 8));
    if (!continuesWith(reader, USUAL_START)) throw createParseError("its header has an unknown encoding");
    const address = header.address + 4 + reader.seek(4).i32();
    const bytes = elf.contentsFrom(address);
    return bytes && { address, bytes };
  });
}

/** Where the functions with CFI start, ascending. Stripping does not hide these. */
export function readFunctionStarts(elf: ElfFile): Float64Array {
  const header = ehFrameHeader(elf);
  const reader = header && elf.salvage("section .eh_frame_hdr", () => elf.reader(header.bytes));
  if (!reader || reader.end < TABLE_OFFSET || !continuesWith(reader, [...USUAL_START, ...USUAL_TABLE])) {
    return new Float64Array();
  }
  const count = Math.min(reader.seek(TABLE_OFFSET - 4).u32(), Math.floor(reader.remaining / TABLE_ENTRY_SIZE));
  const starts = new Float64Array(count);
  for (let index = 0; index < count; index++) {
    starts[index] = header.address + reader.seek(TABLE_OFFSET + index * TABLE_ENTRY_SIZE).i32();
  }
  return starts;
}

function loadSection(elf: ElfFile, name: string): LoadedSection | undefined {
  const section = elf.section(name);
  return section && { address: section.address, bytes: elf.contents(section) };
}

function continuesWith(reader: ByteReader, bytes: number[]): boolean {
  return bytes.every((byte) => reader.u8() === byte);
}
