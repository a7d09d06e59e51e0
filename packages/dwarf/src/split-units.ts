import { type ByteStore, type DebugSections, subStore } from "@perfloom/bytes";
import { Attribute } from "./constants.ts";
import { createParseError } from "./errors.ts";
import { DwarfFile } from "./file.ts";
import type { Section } from "./section.ts";
import type { Unit } from "./unit.ts";

/** The columns of a package's index that are needed. GNU's version 2 uses 8 for macros, which no DWARF 4 unit asks for by this name. */
const SECTION_NAMES: Record<number, string> = { 1: "info", 3: "abbrev", 6: "str_offsets", 8: "rnglists" };

/** Finds the other halves of skeleton units, in `.dwo` files and `.dwp` packages. */
export class SplitUnits {
  readonly #linked: DebugSections;
  readonly #candidates = new WeakMap<DebugSections, DwarfFile | Package>();

  constructor(linked: DebugSections) {
    this.#linked = linked;
  }

  /** Undefined, and reported, if no file holds a unit with the skeleton's id. */
  async find(skeleton: Unit): Promise<Unit | undefined> {
    const { root } = skeleton;
    const name = skeleton.attempt("names", () => root.string(Attribute.dwoName));
    const directory = skeleton.attempt("names", () => root.string(Attribute.compilationDirectory));
    if (name === undefined) return undefined;
    for await (const candidate of this.#linked.splitCandidates?.(name, directory ?? "") ?? []) {
      const unit = skeleton.attempt("split part", () => this.#findIn(candidate, skeleton));
      if (unit) return unit;
    }
    skeleton.file.session.report("no-split-file", `its split debug file ${name} is missing or from another build`);
    return undefined;
  }

  #findIn(candidate: DebugSections, skeleton: Unit): Unit | undefined {
    const id = skeleton.dwoId;
    if (id === undefined) throw createParseError("it has no id");
    let holder = this.#candidates.get(candidate);
    if (!holder) {
      const whole = new DwarfFile(candidate, skeleton.file.session);
      holder = whole.section("cu_index").length > 0 ? new Package(candidate, whole) : whole;
      this.#candidates.set(candidate, holder);
    }
    const file = holder instanceof Package ? holder.getFraction(id) : holder;
    const units = file?.getUnitOffsets().flatMap((offset) => file.unit(offset) ?? []) ?? [];
    const found = units.find((unit) => unit.dwoId === id);
    // With LTO, a unit may refer to others in its file, and these have no lines of their own either.
    if (found) for (const unit of units) unit.skeleton = unit === found ? skeleton : (unit.skeleton ?? skeleton);
    return found;
  }
}

/** A `.dwp` file: the sections of many `.dwo` files laid end to end, with an index. */
class Package {
  readonly #source: DebugSections;
  readonly #whole: DwarfFile;
  readonly #index: Section;
  /** From a unit's id to its row, counted from 1. */
  readonly #rows = new Map<number, number>();
  readonly #columns: (string | undefined)[] = [];
  readonly #unitCount: number;
  /** Where the row of column names starts. The rows of offsets follow, and then those of sizes. */
  readonly #tableOffset: number;

  constructor(source: DebugSections, whole: DwarfFile) {
    this.#source = source;
    this.#whole = whole;
    this.#index = whole.section("cu_index");
    const reader = this.#index.from(4); // After the version.
    const columnCount = reader.u32();
    this.#unitCount = reader.u32();
    const slotCount = reader.u32();
    const ids = reader.take(8 * slotCount);
    while (ids.remaining > 0) {
      const id = ids.u64Number();
      const row = reader.u32();
      if (row !== 0) this.#rows.set(id, row);
    }
    this.#tableOffset = reader.position;
    while (this.#columns.length < columnCount) this.#columns.push(SECTION_NAMES[reader.u32()]);
  }

  /** One unit's parts of the sections, as if they were a `.dwo` file. */
  getFraction(id: number): DwarfFile | undefined {
    const row = this.#rows.get(id);
    if (row === undefined) return undefined;
    const section = (name: string): ByteStore | undefined => {
      const column = this.#columns.indexOf(name);
      const store = this.#source.section(name);
      if (column < 0 || !store) return undefined;
      return subStore(store, this.#cell(row, column), this.#cell(this.#unitCount + row, column));
    };
    const strings: [string, Section] = ["str", this.#whole.section("str")];
    return new DwarfFile({ littleEndian: this.#source.littleEndian, section }, this.#whole.session, [strings]);
  }

  #cell(row: number, column: number): number {
    return this.#index.from(this.#tableOffset + 4 * (row * this.#columns.length + column)).u32();
  }
}
