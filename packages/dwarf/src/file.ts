import { byteStore, type DebugSections, lastAtOrBelow } from "@perfloom/bytes";
import { Abbreviations } from "./abbreviations.ts";
import { createParseError, hex } from "./errors.ts";
import { type DebugCache, IndexStore } from "./index-store.ts";
import { Section } from "./section.ts";
import type { Session } from "./session.ts";
import { type EntryLocation, Unit, type UnitFile } from "./unit.ts";
import { readUnitHeader, readUnitSize, type UnitHeader } from "./unit-header.ts";

const NO_BYTES = byteStore(new Uint8Array());

/** The sections and units of one file: the linked one, a dwz file, a `.dwo`, or a unit's contribution to a `.dwp`. */
export class DwarfFile implements UnitFile {
  readonly session: Session;
  readonly indexes: IndexStore;
  readonly firstEntryId: number;
  readonly #source: DebugSections;
  readonly #sections: Map<string, Section>;
  readonly #units = new Map<number, Unit | undefined>();
  readonly #abbreviations = new Map<string, Abbreviations>();
  #unitOffsets: number[] | undefined;
  #supplementary: DwarfFile | undefined;

  /** `shared` are sections that another file has opened already. */
  constructor(
    source: DebugSections & { readonly cache?: DebugCache | undefined },
    session: Session,
    shared: Iterable<[string, Section]> = [],
  ) {
    this.session = session;
    this.firstEntryId = session.entryIdCount;
    session.entryIdCount += source.section("info")?.byteLength ?? 0;
    this.indexes = new IndexStore(source.cache, session);
    this.#source = source;
    this.#sections = new Map(shared);
  }

  /** A section that is not there is empty. */
  section(name: string): Section {
    let section = this.#sections.get(name);
    if (!section) {
      section = new Section(
        name,
        this.#source.section(name) ?? NO_BYTES,
        this.#source.littleEndian,
        this.session.pages,
      );
      this.#sections.set(name, section);
    }
    return section;
  }

  /** The dwz file. Call it only for a value that points there, as its absence is reported. */
  supplementary(): DwarfFile | undefined {
    const source = this.#source.supplementary;
    if (source) this.#supplementary ??= new DwarfFile(source, this.session);
    else this.session.report("no-dwz-file", "the dwz file that holds part of its debug information was not found");
    return this.#supplementary;
  }

  abbreviations(header: UnitHeader): Abbreviations {
    const key = `${header.abbreviationOffset} ${header.version} ${header.addressSize} ${header.offsetSize}`;
    let table = this.#abbreviations.get(key);
    if (!table) {
      table = new Abbreviations(this.section("abbrev").from(header.abbreviationOffset), header);
      this.#abbreviations.set(key, table);
    }
    return table;
  }

  /** The unit that starts at an offset of `.debug_info`; undefined if it is corrupt. */
  unit(offset: number): Unit | undefined {
    if (!this.#units.has(offset)) {
      this.#units.set(offset, undefined);
      try {
        this.#units.set(offset, new Unit(this, readUnitHeader(this.section("info"), offset)));
      } catch (error) {
        this.session.reportParseError(`the DWARF unit at ${hex(offset)}`, error);
      }
    }
    return this.#units.get(offset);
  }

  /** Where the units start, up to the first whose length is corrupt. */
  getUnitOffsets(): readonly number[] {
    if (this.#unitOffsets) return this.#unitOffsets;
    this.#unitOffsets = [];
    let offset = 0;
    try {
      for (const info = this.section("info"); offset < info.length; offset += readUnitSize(info, offset)) {
        this.#unitOffsets.push(offset);
      }
    } catch (error) {
      this.session.reportParseError(`the DWARF unit at ${hex(offset)}`, error);
    }
    return this.#unitOffsets;
  }

  /** Finds the unit that holds an offset of `.debug_info`. */
  locateEntry(offset: number): EntryLocation {
    const offsets = this.getUnitOffsets();
    const start = offsets[lastAtOrBelow(offsets, offset)];
    const unit = start === undefined ? undefined : this.unit(start);
    if (!unit) throw createParseError(`no unit holds the entry at ${hex(offset)}`);
    return { unit, offset: offset - unit.header.offset };
  }
}
