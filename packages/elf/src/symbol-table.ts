import {
  type Address,
  type ByteStore,
  createView,
  highHalf,
  lastAtOrBelow,
  lowHalf,
  readAddress,
  readAll,
  readU16,
  readU32,
} from "@perfloom/bytes";
import { ESCAPED, SectionType } from "./constants.ts";
import { DynamicTables, Tag } from "./dynamic.ts";
import type { ElfFile } from "./elf-file.ts";
import { createParseError, type Section } from "./headers.ts";
import { StringTable } from "./string-table.ts";

/** The low half of `st_info`. */
export const SymbolType = { None: 0, Object: 1, Function: 2, File: 4, IndirectFunction: 10 } as const;

/** The high half of `st_info`. */
export const Binding = { Local: 0, Global: 1, Weak: 2 } as const;

const FIRST_RESERVED_SECTION = 0xff00;
const HIDDEN_VERSION = 0x8000;

interface Parts {
  readonly entries: ByteStore;
  readonly names: ByteStore;
  readonly versions?: ByteStore | undefined;
  readonly sectionIndices?: ByteStore | undefined;
}

/** A symbol table, read field by field so that going through it allocates nothing. */
export class SymbolTable {
  readonly elf: ElfFile;
  readonly length: number;
  readonly #names: StringTable;
  readonly #entries: DataView;
  readonly #versions: DataView | undefined;
  readonly #sectionIndices: DataView | undefined;
  readonly #littleEndian: boolean;
  readonly #wide: boolean;
  readonly #entrySize: number;
  readonly #infoOffset: number;
  #fileEntries: number[] | undefined;

  constructor(elf: ElfFile, { entries, names, versions, sectionIndices }: Parts) {
    this.elf = elf;
    this.#littleEndian = elf.littleEndian;
    this.#wide = elf.addressSize === 8;
    this.#entrySize = entrySize(elf);
    this.#infoOffset = this.#wide ? 4 : 12;
    this.length = Math.floor(entries.byteLength / this.#entrySize);
    this.#names = new StringTable(names);
    this.#entries = createView(readAll(entries));
    if (versions && versions.byteLength >= 2 * this.length) this.#versions = createView(readAll(versions));
    if (sectionIndices && sectionIndices.byteLength >= 4 * this.length)
      this.#sectionIndices = createView(readAll(sectionIndices));
  }

  /** As written, with any `@VERSION`. */
  name(index: number): string {
    return this.#names.at(this.#nameOffset(index));
  }

  /** The first byte of the name, without decoding it. */
  nameInitial(index: number): number {
    return this.#names.getByte(this.#nameOffset(index));
  }

  value(index: number): Address {
    const at = index * this.#entrySize;
    return this.#wide
      ? readAddress(this.#entries, at + 8, this.#littleEndian)
      : readU32(this.#entries, at + 4, this.#littleEndian);
  }

  size(index: number): number {
    const at = index * this.#entrySize;
    if (!this.#wide) return readU32(this.#entries, at + 8, this.#littleEndian);
    const high = highHalf(this.#entries, at + 16, this.#littleEndian);
    return high * 2 ** 32 + lowHalf(this.#entries, at + 16, this.#littleEndian);
  }

  /** See `SymbolType`. */
  type(index: number): number {
    return this.#entries.getInt8(index * this.#entrySize + this.#infoOffset) & 0xf;
  }

  /** See `Binding`. */
  binding(index: number): number {
    return this.#entries.getUint8(index * this.#entrySize + this.#infoOffset) >> 4;
  }

  /** The section that defines it; 0 for an undefined, absolute or common symbol. */
  sectionIndex(index: number): number {
    const section = readU16(this.#entries, index * this.#entrySize + this.#infoOffset + 2, this.#littleEndian);
    if (section < FIRST_RESERVED_SECTION) return section;
    return section === ESCAPED ? (this.#sectionIndices?.getUint32(4 * index, this.#littleEndian) ?? 0) : 0;
  }

  /** The name of the source file that a local symbol is listed under; undefined if there is none. */
  sourceFile(index: number): string | undefined {
    if (this.binding(index) !== Binding.Local) return undefined;
    if (!this.#fileEntries) {
      this.#fileEntries = [0];
      for (let entry = 1; entry < this.length; entry++) {
        if (this.type(entry) === SymbolType.File) this.#fileEntries.push(entry);
      }
    }
    return this.name(this.#fileEntries[lastAtOrBelow(this.#fileEntries, index)]!) || undefined;
  }

  /** False for a hidden, internal or protected symbol, which was global in its object file. */
  hasDefaultVisibility(index: number): boolean {
    return (this.#entries.getUint8(index * this.#entrySize + this.#infoOffset + 1) & 3) === 0;
  }

  /** Whether the version table says that only programs linked long ago can reach it. */
  hasHiddenVersion(index: number): boolean {
    return ((this.#versions?.getUint16(2 * index, this.#littleEndian) ?? 0) & HIDDEN_VERSION) !== 0;
  }

  #nameOffset(index: number): number {
    return readU32(this.#entries, index * this.#entrySize, this.#littleEndian);
  }
}

/** `.symtab`, unless it was stripped or is corrupt. */
export function fullSymbols(elf: ElfFile): SymbolTable | undefined {
  const section = elf.sections.find(({ type }) => type === SectionType.Symbols);
  return section && elf.salvage("symbol table", () => readFromSection(elf, section));
}

/** `.dynsym`. In a file with no section headers it is found as the loader finds it. */
export function dynamicSymbols(elf: ElfFile): SymbolTable | undefined {
  return elf.salvage("dynamic symbol table", () => {
    if (elf.sections.length === 0) return readFromDynamicSegment(elf);
    const section = elf.sections.find(({ type }) => type === SectionType.DynamicSymbols);
    return section && readFromSection(elf, section);
  });
}

function readFromSection(elf: ElfFile, section: Section): SymbolTable {
  const names = elf.sections[section.link];
  if (names?.type !== SectionType.Strings) throw createParseError(`section ${section.link} does not hold its names`);
  const companion = (expectedType: number) => {
    const found = elf.sections.find(({ type, link }) => type === expectedType && link === section.index);
    return found && elf.contents(found);
  };
  return new SymbolTable(elf, {
    entries: elf.contents(section),
    names: elf.contents(names),
    versions: companion(SectionType.SymbolVersions),
    sectionIndices: companion(SectionType.SymbolSections),
  });
}

function readFromDynamicSegment(elf: ElfFile): SymbolTable | undefined {
  const dynamic = new DynamicTables(elf);
  const count = dynamic.symbolCount();
  const entries = dynamic.table(Tag.Symbols, count * entrySize(elf));
  const names = dynamic.table(Tag.Strings, dynamic.value(Tag.StringsSize));
  if (!entries || !names) return undefined;
  return new SymbolTable(elf, { entries, names, versions: dynamic.table(Tag.SymbolVersions, count * 2) });
}

function entrySize(elf: ElfFile): number {
  return elf.addressSize === 8 ? 24 : 16;
}
