import { type Address, type ByteReader, orError, PerfloomError } from "@perfloom/bytes";
import type { Abbreviations } from "./abbreviations.ts";
import { Attribute, Form } from "./constants.ts";
import { Entry } from "./entry.ts";
import { createParseError, hex } from "./errors.ts";
import { readOffset } from "./forms.ts";
import type { IndexStore } from "./index-store.ts";
import { LineHeader } from "./line-header.ts";
import type { Section } from "./section.ts";
import type { Session } from "./session.ts";
import type { UnitContext } from "./unit-context.ts";
import type { UnitHeader } from "./unit-header.ts";

/** Beyond one for each byte of the unit. Entries may share a range list, so sizes alone do not bound the work. */
const MAX_EXTRA_RANGES = 2 ** 20;
const MIN_POOLED_SIZE = 64 * 1024;
const MAX_POOLED_SIZE = 64 * 2 ** 20;

export type UnitEntry = Entry<Unit>;

/** Where an entry is: its unit, and its offset from the start of that. */
export interface EntryLocation {
  readonly unit: Unit;
  readonly offset: number;
}

/** What a unit requires of its file. `DwarfFile` implements it. */
export interface UnitFile {
  readonly session: Session;
  readonly indexes: IndexStore;
  /** Added to an offset of `.debug_info`, it gives a number that no entry of another file has. */
  readonly firstEntryId: number;
  section(name: string): Section;
  supplementary(): UnitFile | undefined;
  abbreviations(header: UnitHeader): Abbreviations;
  locateEntry(offset: number): EntryLocation;
}

/** A unit of `.debug_info`, and the tables that give its entries' values their meaning. */
export class Unit implements UnitContext {
  readonly file: UnitFile;
  readonly header: UnitHeader;
  readonly abbreviations: Abbreviations;
  readonly root: UnitEntry;
  /** All ones, as far as an `Address` holds them. */
  readonly highestAddress: Address;
  /** For a split unit: the one in the linked file, which keeps its addresses and lines. */
  skeleton: Unit | undefined;
  /** How many entries of range lists have been read since the unit was last indexed. */
  rangeCount = 0;
  #reader: ByteReader | undefined;
  #baseAddress: Address | undefined;
  #lineHeader: LineHeader | null | undefined;

  constructor(file: UnitFile, header: UnitHeader) {
    this.file = file;
    this.header = header;
    this.abbreviations = file.abbreviations(header);
    this.highestAddress = header.addressSize === 4 ? 0xffffffff : Number.MAX_SAFE_INTEGER;
    this.root = this.entry(header.rootOffset);
  }

  /** A shared reader of the whole unit. */
  get reader(): ByteReader {
    return this.#reader ?? this.#read(undefined);
  }

  /** Reads a large unit into the buffer of an evicted one, so no `Cursor` of any unit may be in use. */
  preload(): void {
    const { size } = this.header;
    const { unitBuffers } = this.file.session;
    if (this.#reader || !unitBuffers.isUseful || size < MIN_POOLED_SIZE || size > MAX_POOLED_SIZE) return;
    this.attempt("functions", () => this.#read(unitBuffers.acquire(size)));
  }

  /** What range lists count from. */
  get baseAddress(): Address {
    this.#baseAddress ??= (this.skeleton ?? this).root.address(Attribute.lowPc) ?? 0;
    return this.#baseAddress;
  }

  get dwoId(): number | undefined {
    return this.header.dwoId ?? this.root.number(Attribute.gnuDwoId);
  }

  /** Null if it has none, or a corrupt one. */
  get lineHeader(): LineHeader | null {
    if (this.skeleton) return this.skeleton.lineHeader;
    if (this.#lineHeader === undefined) {
      const offset = this.root.number(Attribute.lineProgram);
      this.#lineHeader =
        offset === undefined ? null : (this.attempt("lines", () => new LineHeader(this, offset)) ?? null);
    }
    return this.#lineHeader;
  }

  /** A root, or an origin in another unit, is all that is required of its unit, so the rest is left unread if it can be. */
  entry(offset: number): UnitEntry {
    if (!(offset < this.header.size)) throw createParseError(`the entry at ${hex(offset)} lies outside its unit`);
    if (!this.#reader) {
      const entry = orError(
        () => new Entry<Unit>(this, offset, this.file.section("info").at(this.header.offset + offset)),
      );
      if (!(entry instanceof PerfloomError)) return entry;
    }
    return new Entry<Unit>(this, offset, this.reader.seek(offset));
  }

  /** The entry that `entry` completes or is a copy of, which may lie in another unit or file. */
  findOrigin(entry: UnitEntry): EntryLocation | undefined {
    const reference = entry.getOriginReference();
    if (!reference) return undefined;
    const { form, offset } = reference;
    switch (form) {
      case Form.refAddr:
        return this.file.locateEntry(offset);
      case Form.gnuRefAlt:
      case Form.refSup4:
      case Form.refSup8:
        return this.file.supplementary()?.locateEntry(offset);
      case Form.refSig8:
        return undefined;
      default:
        return { unit: this, offset };
    }
  }

  /** A shared reader, valid for one small value at `offset` of the unit. */
  getReaderAt(offset: number): ByteReader {
    return this.#reader?.seek(offset) ?? this.file.section("info").at(this.header.offset + offset);
  }

  /** A string that stands in an entry. */
  readInlineString(offset: number): string {
    return this.#reader?.seek(offset).cString() ?? this.file.section("info").string(this.header.offset + offset);
  }

  /** Runs `decode`. If the input is bad, reports which part of this unit is corrupt and returns undefined. */
  attempt<T>(part: string, decode: () => T): T | undefined {
    try {
      return decode();
    } catch (error) {
      const { offset } = (this.skeleton ?? this).header;
      this.file.session.reportParseError(`the ${part} of the DWARF unit at ${hex(offset)}`, error);
      return undefined;
    }
  }

  /** Linkers leave the debug information of code that they discard, and move it to 0, -1 or -2. */
  isKept(address: Address): boolean {
    return address < this.highestAddress - 1 && (address > 0 || this.file.session.codeAtZero);
  }

  countRange(): void {
    if (++this.rangeCount > this.header.size + MAX_EXTRA_RANGES)
      throw createParseError("it has too many address ranges");
  }

  readIndexedAddress(index: number): Address {
    const { file, root, header } = this.skeleton ?? this;
    const base = root.number(Attribute.addressBase) ?? 0;
    return file
      .section("addr")
      .at(base + index * header.addressSize)
      .address(header.addressSize);
  }

  /** A string that is kept in a section of strings; undefined if that is in a missing dwz file. */
  string(form: number, value: number): string | undefined {
    switch (form) {
      case Form.strp:
        return this.file.section("str").string(value);
      case Form.lineStrp:
        return this.file.section("line_str").string(value);
      case Form.gnuStrpAlt:
      case Form.strpSup:
        return this.file.supplementary()?.section("str").string(value);
      case Form.strx:
      case Form.strx1:
      case Form.strx2:
      case Form.strx3:
      case Form.strx4:
      case Form.gnuStrIndex:
        return this.file.section("str").string(this.#stringOffset(value));
      default:
        throw createParseError(`the form ${hex(form)} holds no string`);
    }
  }

  #read(target: Uint8Array | undefined): ByteReader {
    const { unitBytes, unitBuffers } = this.file.session;
    const reader = this.file.section("info").slice(this.header.offset, this.header.size, target);
    const pooled = reader.bytes === target ? target : undefined;
    if (target && !pooled) unitBuffers.isUseful = false;
    this.#reader = reader;
    unitBytes.keep(this.header.size, () => {
      this.#reader = undefined;
      this.abbreviations.decoded.length = 0;
      if (pooled) unitBuffers.release(pooled);
    });
    return reader;
  }

  #stringOffset(index: number): number {
    const { version, offsetSize } = this.header;
    // A split unit names no base: its offsets follow the table's header, which DWARF 4 lacks.
    const base = this.root.number(Attribute.stringOffsetsBase) ?? (version < 5 ? 0 : 2 * offsetSize);
    return readOffset(this.file.section("str_offsets").at(base + index * offsetSize), offsetSize);
  }
}
