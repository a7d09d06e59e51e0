import { ByteReader, type ByteStore, subStore } from "@perfloom/bytes";
import { SectionFlag, SegmentFlag, SegmentType } from "./constants.ts";
import { type ElfFile, hasBytes } from "./elf-file.ts";
import { createParseError, readWord, type Section, type Segment } from "./headers.ts";

export interface CompressedSection {
  readonly format: "zlib" | "zstd";
  /** What the file claims that the data expands to. */
  readonly size: number;
  readonly data: ByteStore;
}

const FORMATS = [undefined, "zlib", "zstd"] as const;
const ZDEBUG_HEADER_SIZE = 12;

/** How a section is compressed, by flag or in the older `.zdebug_` way; undefined if it is not. */
export function compressionOf(elf: ElfFile, section: Section): CompressedSection | undefined {
  const contents = elf.contents(section);
  const after = (headerSize: number) => subStore(contents, headerSize, contents.byteLength - headerSize);
  if (section.flags & SectionFlag.Compressed) {
    const header = elf.reader(subStore(contents, 0, 3 * elf.addressSize));
    const type = header.u32();
    const format = FORMATS[type];
    if (!format) throw createParseError(`compression type ${type} is unknown`);
    return { format, size: readWord(header.seek(elf.addressSize), elf.addressSize), data: after(header.end) };
  }
  if (!section.name.startsWith(".zdebug_")) return undefined;
  const header = new ByteReader(contents.read(0, ZDEBUG_HEADER_SIZE), false);
  if (header.paddedString(4) !== "ZLIB") return undefined;
  return { format: "zlib", size: header.u64Number(), data: after(ZDEBUG_HEADER_SIZE) };
}

/** The name and CRC-32 of the separate debug file, from `.gnu_debuglink`. */
export function debugLink(elf: ElfFile): { name: string; crc: number } | undefined {
  return readSmallSection(elf, ".gnu_debuglink", (reader) => {
    const name = reader.cString();
    reader.align(4);
    return { name, crc: reader.u32() };
  });
}

/**
 * The file that dwz moved shared DWARF to, from `.gnu_debugaltlink` or `.debug_sup`. `id` is that file's
 * build id or checksum. With `.debug_sup`, the shared file has an empty path and the same id.
 */
export function supplementaryLink(elf: ElfFile): { path: string; id: string } | undefined {
  return (
    readSmallSection(elf, ".gnu_debugaltlink", (reader) => ({
      path: reader.cString(),
      id: reader.subarray(reader.remaining).toHex(),
    })) ??
    readSmallSection(elf, ".debug_sup", (reader) => {
      reader.skip(3); // version, whether this is the shared file
      return { path: reader.cString(), id: reader.subarray(reader.uleb()).toHex() };
    })
  );
}

const MAX_LINK_SIZE = 8192;

function readSmallSection<T>(elf: ElfFile, name: string, read: (reader: ByteReader) => T): T | undefined {
  const section = elf.section(name);
  if (!section) return undefined;
  return elf.salvage(`section ${name}`, () => {
    if (section.size > MAX_LINK_SIZE) throw createParseError(`${section.size} bytes are too many for a path and an id`);
    return read(elf.reader(elf.contents(section)));
  });
}

/** Whether this is a separate debug file: one that lists code but does not hold it. */
export function isDebugFile(elf: ElfFile): boolean {
  const code = elf.sections.filter((section) => section.flags & SectionFlag.Execute);
  return code.length > 0 && !code.some(hasBytes);
}

/**
 * The loadable segments of the binary that a debug file was split from, as far as they can be told.
 * objcopy keeps their addresses but not their offsets. Linkers put each at the first free offset that
 * agrees with its address modulo the alignment; after a wide gap or a `.bss` that is no longer certain.
 */
export function originalSegments(debugFile: ElfFile): Segment[] {
  const loads = debugFile.segments.filter((segment) => segment.type === SegmentType.Load);
  const code = loads.filter((segment) => segment.flags & SegmentFlag.Execute);
  if (code.every((segment) => segment.fileSize === segment.memorySize)) return loads; // eu-strip keeps them whole

  const restored: Segment[] = [];
  for (const segment of loads) {
    const previous = restored.at(-1);
    let offset = 0;
    if (previous) {
      const gap = segment.address - (previous.address + previous.memorySize);
      if (previous.flags & SegmentFlag.Write || gap < 0 || gap >= 2 * segment.alignment) break;
      offset = previous.offset + previous.memorySize + (gap % segment.alignment);
    } else if (segment.offset !== 0 || segment.address % segment.alignment !== 0) break;
    restored.push({ ...segment, offset, fileSize: segment.memorySize });
  }
  return restored;
}
