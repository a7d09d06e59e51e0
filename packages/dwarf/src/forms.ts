import type { ByteReader } from "@perfloom/bytes";
import { Form } from "./constants.ts";
import { createParseError, hex } from "./errors.ts";

/** What the sizes of a unit's values depend on. */
export interface Format {
  readonly version: number;
  readonly addressSize: number;
  /** 4, or 8 in 64-bit DWARF. */
  readonly offsetSize: number;
}

/** How a value is stored: a number of bytes from 0 up, or one of these. */
export const Encoding = {
  uleb: -1,
  sleb: -2,
  cString: -3,
  blockUleb: -4,
  block1: -5,
  block2: -6,
  block4: -7,
  address: -8,
  indirect: -9,
  ulebAndU32: -10,
} as const;

const FORMS_BY_ENCODING: [encoding: number, forms: number[]][] = [
  [0, [Form.flagPresent, Form.implicitConst]],
  [1, [Form.data1, Form.flag, Form.ref1, Form.strx1, Form.addrx1]],
  [2, [Form.data2, Form.ref2, Form.strx2, Form.addrx2]],
  [3, [Form.strx3, Form.addrx3]],
  [4, [Form.data4, Form.ref4, Form.refSup4, Form.strx4, Form.addrx4]],
  [8, [Form.data8, Form.ref8, Form.refSup8, Form.refSig8]],
  [16, [Form.data16]],
  [Encoding.uleb, [Form.udata, Form.refUdata, Form.strx, Form.addrx, Form.loclistx, Form.rnglistx]],
  [Encoding.sleb, [Form.sdata]],
  [Encoding.cString, [Form.string]],
  [Encoding.blockUleb, [Form.block, Form.exprloc]],
  [Encoding.block1, [Form.block1]],
  [Encoding.block2, [Form.block2]],
  [Encoding.block4, [Form.block4]],
  [Encoding.address, [Form.addr]],
  [Encoding.indirect, [Form.indirect]],
];
const ENCODINGS: (number | undefined)[] = [];
for (const [encoding, forms] of FORMS_BY_ENCODING) for (const form of forms) ENCODINGS[form] = encoding;
const OFFSET_FORMS = new Set<number>([
  Form.strp,
  Form.lineStrp,
  Form.secOffset,
  Form.strpSup,
  Form.gnuRefAlt,
  Form.gnuStrpAlt,
]);

export function getEncoding(form: number, format: Format): number {
  const encoding = ENCODINGS[form];
  if (encoding !== undefined) return encoding;
  if (OFFSET_FORMS.has(form)) return format.offsetSize;
  if (form === Form.gnuAddrIndex || form === Form.gnuStrIndex) return Encoding.uleb;
  if (form === Form.llvmAddrxOffset) return Encoding.ulebAndU32;
  if (form === Form.refAddr) return format.version === 2 ? format.addressSize : format.offsetSize;
  throw createParseError(`the form ${hex(form)} is unknown`);
}

/** Reads the form that an indirect value starts with. */
export function readIndirectForm(reader: ByteReader): number {
  const form = reader.uleb();
  if (form === Form.indirect) throw createParseError("an indirect form names itself");
  return form;
}

/** Whether `readValue` yields the position of such a value, which is decoded on demand. */
export function isReadInPlace(encoding: number): boolean {
  return encoding === Encoding.cString || encoding === Encoding.blockUleb || encoding === Encoding.ulebAndU32;
}

/** Reads a number, or skips any other value and returns its position. */
export function readValue(reader: ByteReader, encoding: number, format: Format): number {
  const start = reader.position;
  switch (encoding) {
    case 4:
      return reader.u32();
    case 1:
      return reader.u8();
    case 2:
      return reader.u16();
    case 8:
      return reader.u64Number();
    case Encoding.address:
      return reader.address(format.addressSize);
    case Encoding.uleb:
      return reader.uleb();
    case Encoding.blockUleb:
      reader.skip(reader.uleb());
      return start;
    case Encoding.cString:
      reader.skipCString();
      return start;
    case Encoding.ulebAndU32:
      reader.skipLeb();
      reader.skip(4);
      return start;
    case Encoding.sleb:
      return reader.sleb();
    case Encoding.block1:
      return reader.skip(reader.u8());
    case Encoding.block2:
      return reader.skip(reader.u16());
    case Encoding.block4:
      return reader.skip(reader.u32());
    case 3:
      return reader.littleEndian ? reader.u16() + (reader.u8() << 16) : (reader.u16() << 8) + reader.u8();
    case Encoding.indirect:
      return readValue(reader, getEncoding(readIndirectForm(reader), format), format);
    default:
      return reader.skip(encoding);
  }
}

export function readOffset(reader: ByteReader, offsetSize: number): number {
  return offsetSize === 4 ? reader.u32() : reader.u64Number();
}

const LENGTH_FOLLOWS_IN_64_BITS = 0xffffffff;

/** Reads the length that opens a unit or table, whose own size tells 32-bit from 64-bit DWARF. */
export function readInitialLength(reader: ByteReader): { length: number; offsetSize: number } {
  const length = reader.u32();
  if (length === LENGTH_FOLLOWS_IN_64_BITS) return { length: reader.u64Number(), offsetSize: 8 };
  return { length, offsetSize: 4 };
}

export function checkVersion(version: number): number {
  if (version < 2 || version > 5) throw createParseError(`DWARF version ${version} is not supported`);
  return version;
}

export function checkAddressSize(size: number): number {
  if (size !== 4 && size !== 8) throw createParseError(`addresses of ${size} bytes are not supported`);
  return size;
}
