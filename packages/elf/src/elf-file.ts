import {
  type Address,
  ByteReader,
  type ByteStore,
  byteStore,
  orError,
  PerfloomError,
  readAll,
  subStore,
} from "@perfloom/bytes";
import { ESCAPED, SectionType, SegmentType } from "./constants.ts";
import {
  createParseError,
  type FileHeader,
  type HeaderTable,
  readFileHeader,
  readSection,
  readSegment,
  type Section,
  type Segment,
} from "./headers.ts";
import { StringTable } from "./string-table.ts";

const MAX_HEADER_COUNT = 1_000_000;
const MAX_SECTION_NAME_LENGTH = 1024;

/**
 * An ELF file of either width and byte order. Only the file header is read at first, and it alone
 * must be valid: the constructor throws `not-elf` or `spoiled-elf`.
 */
export class ElfFile {
  readonly store: ByteStore;
  readonly addressSize: 4 | 8;
  readonly littleEndian: boolean;
  /** See `FileType`. */
  readonly type: number;
  readonly machine: number;
  /** A message for each part that was corrupt and left out. It grows as parts are read. */
  readonly damage = new Set<string>();
  readonly #header: FileHeader;
  #segments: readonly Segment[] | undefined;
  #sections: readonly Section[] | undefined;

  constructor(data: ByteStore | Uint8Array) {
    this.store = data instanceof Uint8Array ? byteStore(data) : data;
    this.#header = readFileHeader(this.store);
    this.addressSize = this.#header.addressSize;
    this.littleEndian = this.#header.littleEndian;
    this.type = this.#header.type;
    this.machine = this.#header.machine;
  }

  get segments(): readonly Segment[] {
    this.#segments ??= this.salvage("program headers", () => this.#readSegments()) ?? [];
    return this.#segments;
  }

  get sections(): readonly Section[] {
    this.#sections ??= this.salvage("section headers", () => this.#readSections()) ?? [];
    return this.#sections;
  }

  /** The first section of that name whose bytes are in the file. A debug file lists `.text`, but lacks it. */
  section(name: string): Section | undefined {
    return this.sections.find((section) => section.name === name && hasBytes(section));
  }

  /** A section's bytes as they lie in the file, not yet read. */
  contents(section: Section): ByteStore {
    return subStore(this.store, section.offset, hasBytes(section) ? section.size : 0);
  }

  /** The ELF address that a byte of the file is loaded at. */
  addressOf(offset: number): Address | undefined {
    return addressIn(this.segments, offset);
  }

  /** The file's bytes from an ELF address to the end of its segment, not yet read. */
  contentsFrom(address: Address): ByteStore | undefined {
    for (const segment of this.segments) {
      const into = address - segment.address;
      if (segment.type !== SegmentType.Load || into < 0 || into >= segment.fileSize) continue;
      const length = Math.min(segment.fileSize, this.store.byteLength - segment.offset) - into;
      if (length > 0) return subStore(this.store, segment.offset + into, length);
    }
    return undefined;
  }

  /** Reads all of `part` and returns a cursor in the file's byte order. */
  reader(part: ByteStore): ByteReader {
    return new ByteReader(readAll(part), this.littleEndian);
  }

  /** Runs `read`. If the bytes are corrupt, notes that in `damage` and returns undefined. */
  salvage<T>(part: string, read: () => T): T | undefined {
    const result = orError(read);
    if (!(result instanceof PerfloomError)) return result;
    this.damage.add(`its ${part} cannot be read (${result.message})`);
    return undefined;
  }

  #readSegments(): Segment[] {
    const table = this.#header.segments;
    const count = table.count === ESCAPED ? this.#readSectionHeader(0).info : table.count;
    return this.#readTable({ ...table, count }, (entry) => readSegment(entry, this.addressSize));
  }

  #readSections(): Section[] {
    const { sections: table, sectionNamesIndex } = this.#header;
    if (table.offset === 0) return [];
    // Values too large for the file header are kept in section 0.
    const count = table.count || this.#readSectionHeader(0).size;
    const namesIndex = sectionNamesIndex === ESCAPED ? this.#readSectionHeader(0).link : sectionNamesIndex;
    const names = new StringTable(this.contents(this.#readSectionHeader(namesIndex)));
    const getName = (offset: number) => names.at(offset, MAX_SECTION_NAME_LENGTH);
    return this.#readTable({ ...table, count }, (entry, index) => readSection(entry, this.addressSize, index, getName));
  }

  /** One section, without its name. */
  #readSectionHeader(index: number): Section {
    const { offset, entrySize } = this.#header.sections;
    const entry = this.reader(subStore(this.store, offset + index * entrySize, entrySize));
    return readSection(entry, this.addressSize, index, () => "");
  }

  #readTable<T>({ offset, entrySize, count }: HeaderTable, read: (entry: ByteReader, index: number) => T): T[] {
    if (offset === 0 || count === 0) return [];
    if (count > MAX_HEADER_COUNT) throw createParseError(`there are ${count}, and the limit is ${MAX_HEADER_COUNT}`);
    const table = this.reader(subStore(this.store, offset, count * entrySize));
    return Array.from({ length: count }, (_, index) => read(table.take(entrySize), index));
  }
}

export function hasBytes(section: Section): boolean {
  return section.type !== SectionType.NoBits && section.type !== SectionType.Null;
}

/** The address that `segments` load a file offset at. */
export function addressIn(segments: readonly Segment[], offset: number): Address | undefined {
  for (const segment of segments) {
    const into = offset - segment.offset;
    if (segment.type === SegmentType.Load && into >= 0 && into < segment.fileSize) return segment.address + into;
  }
  return undefined;
}
