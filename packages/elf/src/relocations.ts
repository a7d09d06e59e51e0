import { type Address, ByteReader, type ByteStore, highHalf, lowHalf, readAddress } from "@perfloom/bytes";
import { Machine, SectionFlag, SectionType } from "./constants.ts";
import type { ElfFile } from "./elf-file.ts";
import { createParseError, type Section } from "./headers.ts";
import { fullSymbols } from "./symbol-table.ts";

/** Returns where the loaded sections of a relocatable file lie, by index. */
export type SectionLayout = (elf: ElfFile) => ReadonlyMap<number, Address>;

const ENTRY_SIZE = 24;

/** Most of the relocations of a large program. They only add the load address, so they say nothing of symbols. */
const RELATIVE: Record<number, number> = { [Machine.X86_64]: 8, [Machine.AArch64]: 1027 };

/** Calls `visit` for each entry of a 64-bit `RELA` table, except the relative ones. */
export function forEachRelocation(
  elf: ElfFile,
  table: ByteStore,
  visit: (offset: Address, type: number, symbol: number, addend: number) => void,
): void {
  const { view, littleEndian, end } = elf.reader(table);
  const relative = RELATIVE[elf.machine];
  const typeOffset = littleEndian ? 8 : 12;
  for (let at = 0; at + ENTRY_SIZE <= end; at += ENTRY_SIZE) {
    const type = view.getInt32(at + typeOffset, littleEndian);
    if (type === relative) continue;
    visit(
      readAddress(view, at, littleEndian),
      type,
      highHalf(view, at + 8, littleEndian),
      (highHalf(view, at + 16, littleEndian) | 0) * 2 ** 32 + lowHalf(view, at + 16, littleEndian),
    );
  }
}

/** The width of each relocation type that stores a plain address or offset, which is all that lines need. */
const PLAIN_WIDTHS: Record<number, Record<number, number>> = {
  [Machine.X86_64]: { 1: 8, 10: 4, 11: 4 },
  [Machine.AArch64]: { 257: 8, 258: 4 },
};
/** Where code that is not loaded is put: far from any that is, and each section apart. */
const UNLOADED_FROM = 2 ** 40;
const UNLOADED_SPACING = 2 ** 28;

/** Does to a debug section of a relocatable file what a linker would. `contents`, its expanded bytes, stay as they are. */
export function relocateSection(
  elf: ElfFile,
  section: Section,
  contents: Uint8Array,
  layout: SectionLayout,
): Uint8Array {
  const widths = PLAIN_WIDTHS[elf.machine];
  if (!widths || elf.addressSize !== 8)
    throw createParseError(`relocations for machine ${elf.machine} are not supported`);
  const table = elf.sections.find(({ type, info }) => type === SectionType.Relocations && info === section.index);
  if (!table) return contents;
  const symbols = fullSymbols(elf);
  const sectionAddresses = layout(elf);
  const bases = elf.sections.map(({ index, flags }) =>
    flags & SectionFlag.Allocate ? (sectionAddresses.get(index) ?? UNLOADED_FROM + index * UNLOADED_SPACING) : 0,
  );
  const copy = new ByteReader(new Uint8Array(contents));
  forEachRelocation(elf, elf.contents(table), (offset, type, symbol, addend) => {
    const width = widths[type];
    if (!width) return;
    if (!symbols || symbol >= symbols.length)
      throw createParseError(`a relocation names symbol ${symbol}, which is not there`);
    const value = (bases[symbols.sectionIndex(symbol)] ?? 0) + symbols.value(symbol) + addend;
    const at = copy.seek(offset).skip(width);
    if (width === 4) copy.view.setUint32(at, value, elf.littleEndian);
    else copy.view.setBigInt64(at, BigInt(value), elf.littleEndian);
  });
  return copy.bytes;
}
