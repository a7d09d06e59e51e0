import { type Address, alignUp, type ByteReader } from "@perfloom/bytes";
import { createParseError } from "./errors.ts";

// A pointer encoding (DW_EH_PE_*) is a format in its low four bits and a base in the next three.
export const ABSOLUTE_POINTER = 0x00;
export const OMITTED = 0xff;
const FORMAT_BITS = 0x0f;
const BASE_BITS = 0x70;
const FROM_HERE = 0x10;
const FROM_SECTION = 0x30;
const ALIGNED = 0x50;

const ADDRESS_SPACE = 2 ** 53;

/** Reads a pointer without its base: a length, or one to be skipped. */
export function readEncodedNumber(reader: ByteReader, encoding: number, addressSize: number): number {
  switch (encoding & FORMAT_BITS) {
    case 0x0:
      return reader.address(addressSize);
    case 0x1:
      return reader.uleb();
    case 0x2:
      return reader.u16();
    case 0x3:
      return reader.u32();
    case 0x9:
      return reader.sleb();
    case 0xa:
      return reader.i16();
    case 0xb:
      return reader.i32();
    // Addresses wrap at 53 bits, so the sign of a 64-bit number makes no difference.
    case 0x4:
    case 0xc:
      return reader.address(8);
    default:
      throw createEncodingError(encoding);
  }
}

/** Reads a pointer. `origin` is the address of the reader's first byte. */
export function readPointer(reader: ByteReader, encoding: number, addressSize: number, origin: Address): Address {
  const here = origin + reader.position;
  switch (encoding & BASE_BITS) {
    case ABSOLUTE_POINTER:
      return wrappingSum(0, readEncodedNumber(reader, encoding, addressSize), addressSize);
    case FROM_HERE:
      return wrappingSum(here, readEncodedNumber(reader, encoding, addressSize), addressSize);
    case FROM_SECTION:
      return wrappingSum(origin, readEncodedNumber(reader, encoding, addressSize), addressSize);
    case ALIGNED:
      reader.skip(alignUp(here, addressSize) - here);
      return reader.address(addressSize);
    default:
      throw createEncodingError(encoding);
  }
}

function wrappingSum(base: Address, offset: number, addressSize: number): Address {
  if (addressSize === 4) return (base + offset) >>> 0;
  const room = ADDRESS_SPACE - base;
  if (offset >= room) return offset - room;
  return base + offset < 0 ? base + offset + ADDRESS_SPACE : base + offset;
}

function createEncodingError(encoding: number) {
  return createParseError(`pointer encoding 0x${encoding.toString(16)} is unknown`);
}
