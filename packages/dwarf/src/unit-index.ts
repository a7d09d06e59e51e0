import type { Address, ByteReader } from "@perfloom/bytes";
import { Attribute, Tag } from "./constants.ts";
import { createParseError } from "./errors.ts";
import type { DwarfFile } from "./file.ts";
import { checkAddressSize, readInitialLength, readOffset } from "./forms.ts";
import { LineTable } from "./line-table.ts";
import { RangeIndex } from "./range-index.ts";
import type { Unit } from "./unit.ts";

const ARANGES_VERSION = 2;

/** Which unit holds the code at an address. */
export class UnitIndex {
  readonly #file: DwarfFile;
  // Both to the offsets of units. They stay apart, so that a result never depends on earlier lookups.
  #listed: RangeIndex | undefined;
  #unlisted: RangeIndex | undefined;

  constructor(file: DwarfFile) {
    this.#file = file;
  }

  /** Of several units that claim it, as with an inline function that each compiled, linkers keep the first's code. */
  find(address: Address): Unit | undefined {
    this.#listed ??= this.#load("aranges", () => this.#indexListed());
    let offset = this.#listed.findFirst(address);
    if (offset === undefined) {
      this.#unlisted ??= this.#load("info", () => this.#indexUnlisted());
      offset = this.#unlisted.findFirst(address);
    }
    return offset === undefined ? undefined : this.#file.unit(offset);
  }

  #load(section: string, build: () => RangeIndex): RangeIndex {
    const file = this.#file;
    return file.indexes.load(`units by ${section}`, file.section(section).length, () => ({ units: build() })).units;
  }

  #indexListed(): RangeIndex {
    const ranges = new RangeIndex();
    try {
      const aranges = this.#file.section("aranges");
      for (const reader = aranges.slice(0, aranges.length); reader.remaining > 0;) this.#addListed(reader, ranges);
    } catch (error) {
      this.#file.session.reportParseError(".debug_aranges", error);
    }
    return ranges;
  }

  #addListed(section: ByteReader, ranges: RangeIndex): void {
    const start = section.position;
    const { length, offsetSize } = readInitialLength(section);
    const reader = section.take(length);
    const version = reader.u16();
    if (version !== ARANGES_VERSION) throw createParseError(`its version ${version} is not supported`);
    const unitOffset = readOffset(reader, offsetSize);
    const addressSize = checkAddressSize(reader.u8());
    const pairSize = 2 * addressSize;
    reader.skip(1); // The size of a segment selector.
    reader.skip((pairSize - ((reader.position - start) % pairSize)) % pairSize);
    // The ranges of discarded code start at 0 and can look like the end mark, so the length decides.
    while (reader.remaining >= pairSize) {
      const address = reader.address(addressSize);
      const size = reader.address(addressSize);
      if (size === 0 || (address === 0 && !this.#file.session.codeAtZero)) continue;
      ranges.add(address, address + size, unitOffset);
    }
  }

  /** clang and Go list no units, so a binary's list may be missing or speak for only some. */
  #indexUnlisted(): RangeIndex {
    const ranges = new RangeIndex();
    const listedUnits = new Set<number>();
    this.#listed?.visit((_start, _end, offset) => listedUnits.add(offset));
    for (const offset of this.#file.getUnitOffsets()) {
      const unit = listedUnits.has(offset) ? undefined : this.#file.unit(offset);
      if (!unit || (unit.root.tag !== Tag.compileUnit && unit.root.tag !== Tag.skeletonUnit)) continue;
      const { root } = unit;
      const add = (start: Address, end: Address) => ranges.add(start, end, offset);
      if (root.has(Attribute.ranges) || root.has(Attribute.highPc))
        unit.attempt("addresses", () => root.visitRanges(add));
      else new LineTable(unit).sequences.visit(add);
    }
    return ranges;
  }
}
