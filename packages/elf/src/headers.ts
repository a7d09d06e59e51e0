import { type Address, ByteReader, type ByteStore, PerfloomError } from "@perfloom/bytes";

export interface Segment {
  readonly type: number;
  readonly flags: number;
  readonly offset: number;
  readonly address: Address;
  readonly fileSize: number;
  readonly memorySize: number;
  readonly alignment: number;
}

export interface Section {
  readonly index: number;
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: Address;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
  readonly alignment: number;
}

/** From the address `start` up to, but not including, `end`. */
export interface AddressRange {
  readonly start: Address;
  readonly end: Address;
}

export interface HeaderTable {
  readonly offset: number;
  readonly entrySize: number;
  readonly count: number;
}

export interface FileHeader {
  readonly addressSize: 4 | 8;
  readonly littleEndian: boolean;
  readonly type: number;
  readonly machine: number;
  readonly segments: HeaderTable;
  readonly sections: HeaderTable;
  readonly sectionNamesIndex: number;
}

const MAGIC = [0x7f, 0x45, 0x4c, 0x46];
const IDENTITY_SIZE = 16;
const MAX_HEADER_SIZE = 64;

/** Whether `bytes` begin as an ELF file does. Four are enough to tell. */
export function isElf(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, index) => bytes[index] === byte);
}

export function readFileHeader(store: ByteStore): FileHeader {
  const bytes = store.read(0, Math.min(MAX_HEADER_SIZE, store.byteLength));
  if (!isElf(bytes)) throw new PerfloomError("not-elf", "it is not an ELF file");
  const [, , , , wordClass, byteOrder] = bytes;
  const addressSize = wordClass === 1 ? 4 : 8;
  if (bytes.length < 40 + 3 * addressSize) throw createParseError("its ELF header is truncated");
  if (wordClass !== 1 && wordClass !== 2) throw createParseError(`its ELF header has the unknown class ${wordClass}`);
  if (byteOrder !== 1 && byteOrder !== 2)
    throw createParseError(`its ELF header has the unknown byte order ${byteOrder}`);

  const reader = new ByteReader(bytes, byteOrder === 1).seek(IDENTITY_SIZE);
  const type = reader.u16();
  const machine = reader.u16();
  reader.skip(4 + addressSize); // version, entry point
  const segmentsOffset = readWord(reader, addressSize);
  const sectionsOffset = readWord(reader, addressSize);
  reader.skip(6); // flags, header size
  return {
    addressSize,
    littleEndian: reader.littleEndian,
    type,
    machine,
    segments: { offset: segmentsOffset, entrySize: reader.u16(), count: reader.u16() },
    sections: { offset: sectionsOffset, entrySize: reader.u16(), count: reader.u16() },
    sectionNamesIndex: reader.u16(),
  };
}

export function readSegment(reader: ByteReader, addressSize: number): Segment {
  const type = reader.u32();
  const flagsOf64 = addressSize === 8 ? reader.u32() : undefined;
  const offset = readWord(reader, addressSize);
  const address = reader.address(addressSize);
  reader.skip(addressSize); // physical address
  const fileSize = readWord(reader, addressSize);
  const memorySize = readWord(reader, addressSize);
  const flags = flagsOf64 ?? reader.u32();
  return { type, flags, offset, address, fileSize, memorySize, alignment: readWord(reader, addressSize) };
}

export function readSection(
  reader: ByteReader,
  addressSize: number,
  index: number,
  getName: (offset: number) => string,
): Section {
  return {
    index,
    name: getName(reader.u32()),
    type: reader.u32(),
    flags: readWord(reader, addressSize),
    address: reader.address(addressSize),
    offset: readWord(reader, addressSize),
    size: readWord(reader, addressSize),
    link: reader.u32(),
    info: reader.u32(),
    alignment: readWord(reader, addressSize),
  };
}

/** A size or offset, which is as wide as an address. */
export function readWord(reader: ByteReader, addressSize: number): number {
  return addressSize === 4 ? reader.u32() : reader.u64Number();
}

export function createParseError(message: string): PerfloomError {
  return new PerfloomError("spoiled-elf", message);
}
