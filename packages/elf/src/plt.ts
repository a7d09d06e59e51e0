import { type Address, type ByteStore, readAll, subStore } from "@perfloom/bytes";
import { Machine, SectionFlag, SectionType, SegmentFlag, SegmentType } from "./constants.ts";
import { DynamicTables, Tag } from "./dynamic.ts";
import type { ElfFile } from "./elf-file.ts";
import type { AddressRange, Section } from "./headers.ts";
import { findJumps, type Jump } from "./plt-code.ts";
import { forEachRelocation } from "./relocations.ts";

/** A stub leads to a dynamic symbol, or else to whatever the ifunc resolver at an address picks. */
export type PltStub = Jump & ({ readonly symbol: number } | { readonly resolver: Address });

const PLT_SECTIONS = [".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt"];
const IRELATIVE: Record<number, number> = { [Machine.X86_64]: 37, [Machine.AArch64]: 1032 };

/** Where the stubs are. */
export function pltRanges(elf: ElfFile): AddressRange[] {
  const ranges: { start: Address; end: Address }[] = [];
  for (const { address, size } of elf.sections.length > 0 ? findPltSections(elf) : findPltStubs(elf)) {
    const last = ranges.at(-1);
    // Neighbouring stubs are joined; sections stay as they are.
    if (elf.sections.length === 0 && last?.end === address) last.end += size;
    else ranges.push({ start: address, end: address + size });
  }
  return ranges;
}

/**
 * The PLT stubs of an x86-64 or AArch64 file, in address order. Linkers differ in the size and order
 * of stubs, so each is decoded, and matched with the relocation that fills the slot it jumps through.
 */
export function findPltStubs(elf: ElfFile): PltStub[] {
  if (elf.addressSize !== 8 || !(elf.machine in IRELATIVE)) return [];
  const stubs = elf.salvage("PLT", () =>
    elf.sections.length > 0 ? findStubsInSections(elf) : findStubsInSegments(elf),
  );
  return stubs?.sort((a, b) => a.address - b.address) ?? [];
}

function findPltSections(elf: ElfFile): Section[] {
  return PLT_SECTIONS.flatMap((name) => elf.section(name) ?? []);
}

function findStubsInSections(elf: ElfFile): PltStub[] {
  const jumps = findPltSections(elf).flatMap((section) =>
    findJumps(elf.machine, readAll(elf.contents(section)), section.address),
  );
  const tables = elf.sections.filter(
    ({ type, flags }) => type === SectionType.Relocations && flags & SectionFlag.Allocate,
  );
  return match(
    elf,
    jumps,
    tables.map((section) => elf.contents(section)),
  );
}

/** Only stubs jump through the slots of the PLT's own relocations, so all code may be searched for those. */
function findStubsInSegments(elf: ElfFile): PltStub[] {
  const dynamic = new DynamicTables(elf);
  const table = dynamic.table(Tag.PltRelocations, dynamic.value(Tag.PltRelocationsSize) ?? 0);
  if (!table) return [];
  const jumps = elf.segments
    .filter(({ type, flags }) => type === SegmentType.Load && flags & SegmentFlag.Execute)
    .flatMap(({ offset, fileSize, address }) => {
      const unaligned = (8 - (address % 8)) % 8;
      const code = subStore(elf.store, offset + unaligned, Math.max(0, fileSize - unaligned));
      return findJumps(elf.machine, readAll(code), address + unaligned);
    });
  return match(elf, jumps, [table]);
}

function match(elf: ElfFile, jumps: Jump[], tables: ByteStore[]): PltStub[] {
  const irelative = IRELATIVE[elf.machine];
  const targets = new Map<Address, { symbol: number } | { resolver: Address }>();
  for (const table of tables) {
    forEachRelocation(elf, table, (slot, type, symbol, addend) => {
      if (type === irelative) targets.set(slot, { resolver: addend });
      else if (symbol !== 0) targets.set(slot, { symbol });
    });
  }
  return jumps.flatMap((jump) => {
    const target = targets.get(jump.slot);
    return target ? { ...jump, ...target } : [];
  });
}
