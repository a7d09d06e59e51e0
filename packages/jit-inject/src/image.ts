import { createHash } from "node:crypto";
import { ByteWriter } from "@perfloom/bytes";
import type { JitDump } from "@perfloom/jitdump";
import { correctLines } from "@perfloom/runtimes";
import { DebugSectionWriter, type LineRow } from "./debug-sections.ts";
import { ElfFile, type Extent, HEADERS_SIZE, SectionFlag, SectionType, SegmentFlag, SegmentType } from "./elf-file.ts";

/** Where the code lies in an image, as an offset and as an address. */
export const TEXT_OFFSET = HEADERS_SIZE;

const BUILD_ID_SIZE = 20;
const NT_GNU_BUILD_ID = 3;
const GLOBAL_FUNCTION = 0x12;
const TEXT_SECTION = 1;
const LOADED = { flags: SectionFlag.alloc, alignment: 4 };

export interface JitImage {
  readonly bytes: Uint8Array;
  readonly buildId: string;
  readonly codeIndex: bigint;
}

/** An ELF file that holds one load's code, name, lines and call-frame information. */
export function createJitImage(dump: JitDump, load: number): JitImage {
  const { littleEndian, elfMachine } = dump.header;
  const { addressSize } = dump;
  const rows = lineRows(dump, load);
  const unwinding = dump.unwinding(load);
  const { name, code, index } = dump.record(load);
  const writer = new ByteWriter(littleEndian, code.length + 2048 + 8 * rows.length);
  const elf = new ElfFile({ littleEndian, machine: elfMachine, addressSize }, writer);

  const text = { flags: SectionFlag.alloc | SectionFlag.execute, alignment: 16 };
  elf.section(".text", SectionType.progbits, text, () => writer.bytes(code));
  let frameHeader: Extent | undefined;
  if (unwinding) {
    // They hold distances to the code and to each other, so they lie just as the JIT assumed.
    writer.zeros(unwinding.offset - code.length);
    const placed = { flags: SectionFlag.alloc };
    elf.section(".eh_frame", SectionType.progbits, placed, () => writer.bytes(unwinding.ehFrame));
    frameHeader = elf.section(".eh_frame_hdr", SectionType.progbits, placed, () =>
      writer.bytes(unwinding.ehFrameHeader),
    );
  }
  const note = elf.section(".note.gnu.build-id", SectionType.note, LOADED, () => {
    writer.u32(4).u32(BUILD_ID_SIZE).u32(NT_GNU_BUILD_ID).cString("GNU").zeros(BUILD_ID_SIZE);
  });
  elf.segment(SegmentType.load, SegmentFlag.read | SegmentFlag.execute, { start: 0, end: note.end });
  elf.segment(SegmentType.note, SegmentFlag.read, note);
  if (frameHeader) elf.segment(SegmentType.ehFrame, SegmentFlag.read, frameHeader);

  addSymbol(elf, name, code.length, addressSize);
  if (rows.length > 0) {
    const debug = new DebugSectionWriter(writer, { address: TEXT_OFFSET, size: code.length, addressSize }, rows);
    elf.section(".debug_abbrev", SectionType.progbits, {}, () => debug.abbreviations());
    elf.section(".debug_info", SectionType.progbits, {}, () => debug.info());
    elf.section(".debug_aranges", SectionType.progbits, {}, () => debug.addressRanges());
    elf.section(".debug_line", SectionType.progbits, {}, () => debug.lines());
  }

  // Of the whole file, since perf takes files with one id for the same, and equal code may have another name.
  const bytes = elf.finish();
  const buildId = createHash("sha1").update(bytes).digest();
  bytes.set(buildId, note.end - BUILD_ID_SIZE);
  return { bytes, buildId: buildId.toString("hex"), codeIndex: index };
}

function addSymbol(elf: ElfFile, name: string, size: number, addressSize: number): void {
  const entrySize = addressSize === 8 ? 24 : 16;
  const link = elf.nextSection;
  elf.section(".strtab", SectionType.strtab, {}, (writer) => writer.u8(0).cString(name));
  elf.section(".symtab", SectionType.symtab, { alignment: addressSize, link, info: 1, entrySize }, (writer) => {
    writer.zeros(entrySize).u32(1);
    if (addressSize === 4) writer.u32(TEXT_OFFSET).u32(size);
    writer.u8(GLOBAL_FUNCTION).u8(0).u16(TEXT_SECTION);
    if (addressSize === 8) for (const value of [TEXT_OFFSET, size]) elf.word(value);
  });
}

function lineRows(dump: JitDump, load: number): LineRow[] {
  const lines = dump.lines(load);
  if (!lines) return [];
  const getLine = correctLines(dump.function(load), dump.code, lines);
  const rows: LineRow[] = [];
  for (let row = 0; row < lines.length; row++) {
    const { file, line } = getLine(row);
    // An empty name would end DWARF's list of files.
    rows.push({ offset: lines.offset(row), file: file || "<unknown>", line });
  }
  return rows;
}
