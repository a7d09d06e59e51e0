import type { Address } from "@perfloom/bytes";
import { FileType, Machine, SectionFlag, SegmentFlag, SegmentType } from "./constants.ts";
import type { ElfFile } from "./elf-file.ts";
import type { AddressRange } from "./headers.ts";
import type { SectionLayout } from "./relocations.ts";
import { type SortedSymbols, sortSymbols } from "./symbol-index.ts";
import { type SymbolTable, SymbolType } from "./symbol-table.ts";

/** The function symbols of some tables: a row for each, and their order. Names stay in the tables. */
export type SymbolColumns = SortedSymbols & {
  readonly addresses: Float64Array;
  /** Where the section that holds it ends. */
  readonly codeEnds: Float64Array;
  readonly tables: Uint8Array;
  readonly entries: Int32Array;
};

const DOLLAR = 0x24;
const DOT = 0x2e;

export function createSymbolColumns(symbolTables: readonly SymbolTable[], layout?: SectionLayout): SymbolColumns {
  const maxRowCount = symbolTables.reduce((sum, table) => sum + table.length, 0);
  const addresses = new Float64Array(maxRowCount);
  const sizes = new Float64Array(maxRowCount);
  const codeEnds = new Float64Array(maxRowCount);
  const tables = new Uint8Array(maxRowCount);
  const entries = new Int32Array(maxRowCount);
  let rowCount = 0;
  for (const [tableIndex, table] of symbolTables.entries()) {
    const { elf } = table;
    const relocatable = elf.type === FileType.Relocatable;
    const codeBySection = getCodeSections(elf, relocatable ? (layout?.(elf) ?? new Map()) : undefined);
    const hasThumbBit = elf.machine === Machine.Arm;
    for (let entry = 1; entry < table.length; entry++) {
      const type = table.type(entry);
      const section = table.sectionIndex(entry);
      const isFunction = type === SymbolType.Function || type === SymbolType.IndirectFunction;
      if (section === 0 || !(isFunction || type === SymbolType.None)) continue;
      let address = table.value(entry);
      if (hasThumbBit && isFunction) address -= address % 2;
      const code = codeBySection.length > 0 ? codeBySection[section] : findCodeSegment(elf, address);
      if (!code || (!isFunction && isAssemblerMark(table, entry))) continue;
      if (relocatable) address += code.start;
      if (address < code.start || address >= code.end) continue;

      const row = rowCount++;
      addresses[row] = address;
      sizes[row] = Math.min(table.size(entry), code.end - address);
      codeEnds[row] = code.end;
      tables[row] = tableIndex;
      entries[row] = entry;
    }
  }
  return {
    ...sortSymbols(addresses.subarray(0, rowCount), sizes),
    addresses: addresses.subarray(0, rowCount),
    codeEnds: codeEnds.subarray(0, rowCount),
    tables: tables.subarray(0, rowCount),
    entries: entries.subarray(0, rowCount),
  };
}

/** The addresses of each section that holds code, by index. */
function getCodeSections(elf: ElfFile, layout: ReadonlyMap<number, Address> | undefined): (AddressRange | undefined)[] {
  return elf.sections.map(({ index, flags, address, size }) => {
    const start = layout ? layout.get(index) : address;
    return start !== undefined && flags & SectionFlag.Execute ? { start, end: start + size } : undefined;
  });
}

export function findCodeSegment(elf: ElfFile, target: Address): AddressRange | undefined {
  const segment = elf.segments.find(
    ({ type, flags, address, memorySize }) =>
      type === SegmentType.Load && flags & SegmentFlag.Execute && address <= target && target < address + memorySize,
  );
  return segment && { start: segment.address, end: segment.address + segment.memorySize };
}

/** `$x`, `$d` and `$t` tell code from data on ARM and RISC-V; `.L1` and `.annobin_f` are the tools' own labels. */
function isAssemblerMark(table: SymbolTable, entry: number): boolean {
  const first = table.nameInitial(entry);
  return first === DOLLAR || first === DOT || first === 0;
}
