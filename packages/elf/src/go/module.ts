// Finds a Go binary's `pclntab`, and the runtime's `moduledata`, which has the addresses that its offsets count from.
import type { Address, ByteReader } from "@perfloom/bytes";
import { SectionType } from "../constants.ts";
import type { ElfFile } from "../elf-file.ts";
import { createParseError, type Section } from "../headers.ts";

const MAGIC_1_18 = 0xffff_fff0;
const MAGIC_1_20 = 0xffff_fff1;
/** An external linker merges the table of a PIE into `.data.rel.ro`. */
const TABLE_SECTIONS = [".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"];
const MODULE_SECTIONS = [".go.module", ".noptrdata", ".data"];
const HEADER_WORD_COUNT = 8;
// Word indexes in `moduledata`.
const TEXT_INDEX = 22;
const GOFUNC_INDEX_1_18 = 38;
const GOFUNC_INDEX_1_20 = 40;

export interface GoHeader {
  readonly address: Address;
  /** Whether it has the layout of Go 1.20 and later. */
  readonly hasStartLines: boolean;
  readonly instructionAlignment: number;
  readonly functionCount: number;
  // The subtables, as offsets in the section.
  readonly namesOffset: number;
  readonly unitsOffset: number;
  readonly filesOffset: number;
  readonly pcTablesOffset: number;
  readonly functionsOffset: number;
}

export interface GoModule {
  readonly header: GoHeader;
  /** The section that holds the table. */
  readonly table: ByteReader;
  /** The start of Go's own code, which follows C code in a cgo binary. */
  readonly textAddress: Address;
  /** The base of the offsets of inline trees. */
  readonly functionDataAddress: Address;
}

/** Undefined unless Go 1.18 or later built the file. */
export function findGoModule(elf: ElfFile): GoModule | undefined {
  if (!elf.section(".go.buildinfo") && !elf.section(".gopclntab")) return undefined;
  let hasHeader = false;
  for (const section of TABLE_SECTIONS.flatMap((name) => elf.section(name) ?? [])) {
    const table = elf.reader(elf.contents(section));
    const lastOffset = section.name.endsWith(".gopclntab") ? 0 : table.end - 8 - HEADER_WORD_COUNT * elf.addressSize;
    for (let offset = 0; offset <= lastOffset; offset += elf.addressSize) {
      const header = readHeader(table.seek(offset), section, elf.addressSize);
      if (!header) continue;
      hasHeader = true;
      const addresses = findModuleAddresses(elf, header, section.address + header.namesOffset);
      if (addresses) return { header, table, ...addresses };
    }
  }
  if (hasHeader) throw createParseError("no moduledata refers to the pclntab");
  return undefined;
}

function readHeader(table: ByteReader, section: Section, addressSize: number): GoHeader | undefined {
  const start = table.position;
  const magic = table.u32();
  if ((magic !== MAGIC_1_18 && magic !== MAGIC_1_20) || table.u16() !== 0) return undefined;
  const instructionAlignment = table.u8();
  if (![1, 2, 4].includes(instructionAlignment) || table.u8() !== addressSize) return undefined;
  const functionCount = table.address(addressSize);
  table.skip(2 * addressSize);
  const readOffset = () => start + table.address(addressSize);
  return {
    address: section.address + start,
    hasStartLines: magic === MAGIC_1_20,
    instructionAlignment,
    functionCount,
    namesOffset: readOffset(),
    unitsOffset: readOffset(),
    filesOffset: readOffset(),
    pcTablesOffset: readOffset(),
    functionsOffset: readOffset(),
  };
}

/** `moduledata` has no symbol in a stripped file, but starts with pointers to the header and to the names. */
function findModuleAddresses(elf: ElfFile, header: GoHeader, namesAddress: Address) {
  const { addressSize } = elf;
  const dataIndex = header.hasStartLines ? GOFUNC_INDEX_1_20 : GOFUNC_INDEX_1_18;
  for (const section of MODULE_SECTIONS.flatMap((name) => elf.section(name) ?? [])) {
    const data = elf.reader(elf.contents(section));
    const addends = readRelativeAddends(elf, section);
    const readWord = (index: number) =>
      addends.get(index * addressSize) ?? data.seek(index * addressSize).address(addressSize);
    for (let index = 0; (index + dataIndex + 1) * addressSize <= data.end; index++) {
      if (readWord(index) !== header.address || readWord(index + 1) !== namesAddress) continue;
      return { textAddress: readWord(index + TEXT_INDEX), functionDataAddress: readWord(index + dataIndex) };
    }
  }
  return undefined;
}

/** By offset in `target`. Some linkers leave the pointers of a PIE zero, and write them only as addends. */
function readRelativeAddends(elf: ElfFile, target: Section): Map<number, Address> {
  const addends = new Map<number, Address>();
  if (elf.addressSize !== 8) return addends;
  for (const section of elf.sections.filter(({ type }) => type === SectionType.Relocations)) {
    const entries = elf.reader(elf.contents(section));
    while (entries.remaining >= 24) {
      const offset = entries.address(8) - target.address;
      const hasSymbol = entries.u64Number() >= 2 ** 32;
      const addend = entries.address(8);
      if (!hasSymbol && offset >= 0 && offset < target.size) addends.set(offset, addend);
    }
  }
  return addends;
}
