import type { Address, DebugSections } from "@perfloom/bytes";
import { Attribute } from "./constants.ts";
import { readDefinedNames } from "./defined-names.ts";
import { DwarfFile } from "./file.ts";
import { Functions } from "./functions.ts";
import type { DebugCache } from "./index-store.ts";
import { Session } from "./session.ts";
import { SplitUnits } from "./split-units.ts";
import type { DebugProblem, SourceFrame } from "./types.ts";
import type { Unit } from "./unit.ts";
import { UnitCode } from "./unit-code.ts";
import { UnitIndex } from "./unit-index.ts";

export interface DebugInfoOptions {
  /** Whether real code starts at address 0, as in an object file. Otherwise what is there counts as discarded. */
  readonly codeAtZero?: boolean;
}

/**
 * Turns addresses into source lines and chains of inlined calls. It decodes only the units and
 * functions that lookups fall in, and ascending addresses suit it best. Bad input never throws:
 * it costs the detail of the part that is corrupt, and is listed in `problems`.
 */
export class DebugInfo {
  readonly #session: Session;
  readonly #units: UnitIndex;
  readonly #splitUnits: SplitUnits;
  readonly #functions = new Functions();
  readonly #code = new Map<Unit, UnitCode>();
  readonly #definedNames = new Map<Unit, Set<string | undefined>>();
  /** Both by skeleton. */
  readonly #searches = new Map<Unit, Promise<void>>();
  readonly #found = new Map<Unit, Unit>();

  /** `sections.addressBias` is the address in the image minus that in a debug file with another layout. */
  constructor(
    sections: DebugSections & { readonly addressBias?: number; readonly cache?: DebugCache | undefined },
    { codeAtZero = false }: DebugInfoOptions = {},
  ) {
    this.#session = new Session(codeAtZero, sections.addressBias ?? 0, sections.section("info")?.byteLength ?? 0);
    this.#units = new UnitIndex(new DwarfFile(sections, this.#session));
    this.#splitUnits = new SplitUnits(sections);
  }

  /** The parts that could not be used, up to eight of each kind. It grows as lookups reach them. */
  get problems(): readonly DebugProblem[] {
    return this.#session.problems;
  }

  get codeAtZero(): boolean {
    return this.#session.codeAtZero;
  }

  /** Where in `.debug_info` the unit with code at `address` is. Finding that out decodes only its header. */
  findUnit(address: Address): { readonly offset: number; readonly size: number } | undefined {
    return this.#units.find(address - this.#session.addressBias)?.header;
  }

  /** Opens the `.dwo` or `.dwp` files for these addresses. Without this, split DWARF gives lines but no functions. */
  async loadSplitUnits(addresses: Iterable<Address>): Promise<void> {
    for (const skeleton of this.#findSkeletons(addresses)) {
      if (!this.#searches.has(skeleton)) this.#searches.set(skeleton, this.#search(skeleton));
      await this.#searches.get(skeleton);
    }
  }

  /** The innermost frame at an address; `inlinedAt` leads outwards. Undefined if no unit describes the address. */
  lookup(address: Address): SourceFrame | undefined {
    return this.#codeAt(address)?.lookup(address - this.#session.addressBias);
  }

  /** The addresses in one function, from `start` up to `end`, at which the line or the inlined call may change. */
  lineStarts(start: Address, end: Address): Address[] {
    const bias = this.#session.addressBias;
    const starts = this.#codeAt(start)?.lineStarts(start - bias, end - bias) ?? [];
    return starts.map((address) => address + bias);
  }

  /** Whether the unit with code at `address` defines a function with this symbol. An alias has no definition. */
  definesFunction(address: Address, symbolName: string): boolean {
    const found = this.#units.find(address - this.#session.addressBias);
    const unit = found && (this.#found.get(found) ?? found);
    if (!unit) return false;
    return this.#definedNames.getOrInsertComputed(unit, () => readDefinedNames(unit, this.#functions)).has(symbolName);
  }

  /** The MD5 of the source file at `path`, if the unit with code at `address` has it. Clang records it in DWARF 5. */
  findSourceMd5(address: Address, path: string): Uint8Array | undefined {
    return this.#units.find(address - this.#session.addressBias)?.lineHeader?.findMd5(path);
  }

  #codeAt(address: Address): UnitCode | undefined {
    const unit = this.#units.find(address - this.#session.addressBias);
    return unit && (this.#code.get(unit) ?? this.#decode(unit));
  }

  #decode(unit: Unit): UnitCode {
    const code = new UnitCode(this.#found.get(unit) ?? unit, this.#functions);
    this.#code.set(unit, code);
    this.#session.decodedUnits.keep(code.byteLength, () => this.#code.delete(unit));
    return code;
  }

  #findSkeletons(addresses: Iterable<Address>): Unit[] {
    const units = new Set<Unit | undefined>();
    for (const address of addresses) units.add(this.#units.find(address - this.#session.addressBias));
    return [...units].filter((unit): unit is Unit => unit?.root.has(Attribute.dwoName) ?? false);
  }

  async #search(skeleton: Unit): Promise<void> {
    const unit = await this.#splitUnits.find(skeleton);
    if (!unit) return;
    this.#found.set(skeleton, unit);
    this.#code.delete(skeleton);
  }
}
