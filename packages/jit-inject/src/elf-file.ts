import type { ByteWriter } from "@perfloom/bytes";

export const SectionType = { progbits: 1, symtab: 2, strtab: 3, note: 7 } as const;
export const SectionFlag = { alloc: 2, execute: 4 } as const;
export const SegmentType = { load: 1, note: 4, ehFrame: 0x6474e550 } as const;
export const SegmentFlag = { execute: 1, read: 4 } as const;

const ET_DYN = 3;
/** Space for the file header and three program headers. The first section starts here. */
export const HEADERS_SIZE = 0x100;

export interface ElfTarget {
  readonly littleEndian: boolean;
  readonly machine: number;
  readonly addressSize: number;
}

export interface SectionOptions {
  readonly flags?: number;
  readonly alignment?: number;
  readonly link?: number;
  readonly info?: number;
  readonly entrySize?: number;
}

export interface Extent {
  readonly start: number;
  readonly end: number;
}

/** Lays out a shared object in which everything that is loaded has its file offset for an address. */
export class ElfFile {
  readonly writer: ByteWriter;
  readonly #target: ElfTarget;
  readonly #sections: (Extent & SectionOptions & { nameAt: number; type: number })[] = [];
  readonly #segments: (Extent & { type: number; flags: number })[] = [];
  #sectionNames = "\0";

  /** It empties `writer`, and `finish` returns a view of it. */
  constructor(target: ElfTarget, writer: ByteWriter) {
    this.#target = target;
    this.writer = writer;
    writer.length = 0;
    writer.zeros(HEADERS_SIZE);
  }

  /** The index that the next section will have. */
  get nextSection(): number {
    return this.#sections.length + 1;
  }

  /** Adds a section that holds whatever `write` appends. */
  section(name: string, type: number, options: SectionOptions, write: (writer: ByteWriter) => unknown): Extent {
    const nameAt = this.#sectionNames.length;
    this.#sectionNames += `${name}\0`;
    const start = this.writer.align(options.alignment ?? 1).length;
    write(this.writer);
    const { flags, alignment, link, info, entrySize } = options;
    const section = { start, end: this.writer.length, nameAt, type, flags, alignment, link, info, entrySize };
    this.#sections.push(section);
    return section;
  }

  segment(type: number, flags: number, { start, end }: Extent): void {
    this.#segments.push({ type, flags, start, end });
  }

  /** Writes an address, offset or size. */
  word(value: number): ByteWriter {
    const { writer } = this;
    if (this.#target.addressSize === 4) return writer.u32(value);
    return writer.littleEndian ? writer.u32(value).u32(0) : writer.u32(0).u32(value);
  }

  finish(): Uint8Array {
    const { writer } = this;
    this.section(".shstrtab", SectionType.strtab, {}, () => writer.text(this.#sectionNames));
    const sectionsAt = writer.align(8).length;
    this.#sectionHeaders();
    const length = writer.length;
    writer.length = 0;
    this.#fileHeader(sectionsAt);
    this.#programHeaders();
    writer.length = length;
    return writer.written();
  }

  get #is64(): boolean {
    return this.#target.addressSize === 8;
  }

  #fileHeader(sectionsAt: number): void {
    const { writer } = this;
    const [headerSize, segmentSize, sectionSize] = this.#is64 ? [64, 56, 64] : [52, 32, 40];
    const elfClass = this.#is64 ? 2 : 1;
    const formatByteOrder = writer.littleEndian ? 1 : 2;
    writer.text("\x7fELF").u8(elfClass).u8(formatByteOrder).u8(1).zeros(9);
    writer.u16(ET_DYN).u16(this.#target.machine).u32(1);
    for (const value of [HEADERS_SIZE, headerSize, sectionsAt]) this.word(value);
    writer.u32(0).u16(headerSize).u16(segmentSize).u16(this.#segments.length);
    writer.u16(sectionSize).u16(this.nextSection).u16(this.#sections.length);
  }

  #programHeaders(): void {
    for (const { type, flags, start, end } of this.#segments) {
      this.writer.u32(type);
      if (this.#is64) this.writer.u32(flags);
      for (const value of [start, start, start, end - start, end - start]) this.word(value);
      if (!this.#is64) this.writer.u32(flags);
      this.word(4);
    }
  }

  #sectionHeaders(): void {
    this.writer.zeros(this.#is64 ? 64 : 40);
    for (const { start, end, nameAt, type, flags, alignment, link, info, entrySize } of this.#sections) {
      this.writer.u32(nameAt).u32(type);
      this.word(flags ?? 0);
      this.word(flags ? start : 0);
      this.word(start);
      this.word(end - start)
        .u32(link ?? 0)
        .u32(info ?? 0);
      this.word(alignment ?? 1);
      this.word(entrySize ?? 0);
    }
  }
}
