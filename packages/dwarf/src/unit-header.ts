import { UnitType } from "./constants.ts";
import { createParseError } from "./errors.ts";
import { checkAddressSize, checkVersion, type Format, readInitialLength, readOffset } from "./forms.ts";
import type { Section } from "./section.ts";

/** That of a type unit in 64-bit DWARF. */
const MAX_HEADER_SIZE = 40;

export interface UnitHeader extends Format {
  /** Where the unit starts in `.debug_info`. */
  readonly offset: number;
  /** In bytes, with the header. */
  readonly size: number;
  readonly abbreviationOffset: number;
  /** What joins a skeleton and its split unit in DWARF 5, rounded to 53 significant bits. */
  readonly dwoId: number | undefined;
  /** Where the first entry starts in the unit. */
  readonly rootOffset: number;
}

export function readUnitSize(info: Section, offset: number): number {
  const reader = info.sliceUpTo(offset, MAX_HEADER_SIZE);
  const { length } = readInitialLength(reader);
  // Zeros would otherwise count as millions of units.
  if (length === 0) throw createParseError("it is empty");
  return reader.position + length;
}

export function readUnitHeader(info: Section, offset: number): UnitHeader {
  const reader = info.sliceUpTo(offset, MAX_HEADER_SIZE);
  const { length, offsetSize } = readInitialLength(reader);
  const size = reader.position + length;
  if (offset + size > info.length) throw createParseError("it runs past the end of .debug_info");
  const version = checkVersion(reader.u16());
  let addressSize: number;
  let abbreviationOffset: number;
  let dwoId: number | undefined;
  if (version < 5) {
    abbreviationOffset = readOffset(reader, offsetSize);
    addressSize = reader.u8();
  } else {
    const type = reader.u8();
    addressSize = reader.u8();
    abbreviationOffset = readOffset(reader, offsetSize);
    if (type === UnitType.skeleton || type === UnitType.splitCompile) dwoId = reader.u64Number();
    if (type === UnitType.type || type === UnitType.splitType) reader.skip(8 + offsetSize);
  }
  checkAddressSize(addressSize);
  return { version, addressSize, offsetSize, offset, size, abbreviationOffset, dwoId, rootOffset: reader.position };
}
