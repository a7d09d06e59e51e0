import { type Address, ByteReader, type ByteStore, type FrameSections, readAll } from "@perfloom/bytes";
import { createParseError } from "./errors.ts";
import { ABSOLUTE_POINTER, OMITTED, readEncodedNumber, readPointer } from "./pointers.ts";

/** A sequence of call-frame instructions. */
export interface Instructions {
  readonly reader: ByteReader;
  readonly position: number;
  /** The address of the reader's first byte. */
  readonly origin: Address;
}

/** A common information entry (CIE): what the entries of many functions share. */
export interface CommonEntry {
  readonly version: number;
  readonly addressSize: number;
  readonly codeAlignment: number;
  readonly dataAlignment: number;
  readonly returnAddressRegister: number;
  readonly pointerEncoding: number;
  readonly hasAugmentationData: boolean;
  readonly isSignalFrame: boolean;
  readonly instructions: Instructions;
}

/** A frame description entry (FDE): the CFI of one function. */
export interface FunctionEntry {
  readonly start: Address;
  readonly end: Address;
  readonly common: CommonEntry;
  readonly instructions: Instructions;
}

const LONG_FORMAT = 0xffffffff;
const IS_COMMON = -1;

/** The entries of `.eh_frame` or `.debug_frame`, which differ only in how they point at their common entry. */
export class EntrySection {
  readonly name: ".eh_frame" | ".debug_frame";
  readonly #address: Address;
  readonly #format: FrameSections;
  readonly #commons = new Map<number, CommonEntry>();
  readonly #store: ByteStore;
  #whole: ByteReader | undefined;

  constructor(name: EntrySection["name"], bytes: ByteStore, address: Address, format: FrameSections) {
    this.name = name;
    this.#store = bytes;
    this.#address = address;
    this.#format = format;
  }

  /** Where each entry begins. It throws on reaching a length that cannot be right. */
  *offsets(): Generator<number> {
    const reader = this.#from(0).take(this.#store.byteLength);
    while (reader.remaining >= 4) {
      const offset = reader.position;
      const length = readLength(reader);
      // Without section headers, the terminator is all that tells where `.eh_frame` ends.
      if (length === 0 && this.name === ".eh_frame") return;
      reader.skip(length);
      if (length > 0) yield offset;
    }
  }

  /** The entry at `offset`, or undefined if it is a common one. */
  findFunction(offset: number): FunctionEntry | undefined {
    const { reader, commonOffset } = this.#open(offset);
    if (commonOffset === IS_COMMON) return undefined;
    const common = this.#getCommonEntry(commonOffset);
    const origin = this.#address;
    const start = readPointer(reader, common.pointerEncoding, common.addressSize, origin);
    const end = start + readEncodedNumber(reader, common.pointerEncoding, common.addressSize);
    if (common.hasAugmentationData) reader.skip(reader.uleb());
    return { start, end, common, instructions: { reader, position: reader.position, origin } };
  }

  #getCommonEntry(offset: number): CommonEntry {
    let common = this.#commons.get(offset);
    if (!common) {
      const { reader, commonOffset } = this.#open(offset);
      if (commonOffset !== IS_COMMON) throw createParseError(`there is no common entry at byte ${offset}`);
      common = readCommonEntry(reader, this.#format.addressSize, this.#address);
      this.#commons.set(offset, common);
    }
    return common;
  }

  /** A reader over the entry at `offset` alone, placed after its length and its id. */
  #open(offset: number): { reader: ByteReader; commonOffset: number } {
    const whole = this.#from(offset);
    const reader = whole.take(readLength(whole));
    const idOffset = reader.position;
    if (this.name === ".eh_frame") {
      const distance = reader.u32();
      if (distance > idOffset) throw createParseError(`the entry at byte ${offset} points out of the section`);
      return { reader, commonOffset: distance === 0 ? IS_COMMON : idOffset - distance };
    }
    const isShort = idOffset === offset + 4;
    const id = isShort ? reader.u32() : reader.u64Number();
    return { reader, commonOffset: id === (isShort ? LONG_FORMAT : 2 ** 64) ? IS_COMMON : id };
  }

  /** One read of the whole section takes less time than one for each of a few hundred entries. */
  #from(offset: number): ByteReader {
    this.#whole ??= new ByteReader(readAll(this.#store), this.#format.littleEndian);
    return this.#whole.seek(offset);
  }
}

function readLength(reader: ByteReader): number {
  const length = reader.u32();
  return length === LONG_FORMAT ? reader.u64Number() : length;
}

function readCommonEntry(reader: ByteReader, usualAddressSize: number, origin: Address): CommonEntry {
  const version = reader.u8();
  if (version !== 1 && version !== 3 && version !== 4) throw createParseError(`version ${version} is unknown`);
  const augmentation = reader.cString();
  const addressSize = version === 4 ? reader.u8() : usualAddressSize;
  if (addressSize !== 4 && addressSize !== 8) throw createParseError(`addresses cannot have ${addressSize} bytes`);
  if (version === 4 && reader.u8() !== 0) throw createParseError("addresses have segments");
  const codeAlignment = reader.uleb();
  const dataAlignment = reader.sleb();
  const returnAddressRegister = version === 1 ? reader.u8() : reader.uleb();

  const hasAugmentationData = augmentation.startsWith("z");
  const data = reader.take(hasAugmentationData ? reader.uleb() : 0);
  return {
    version,
    addressSize,
    codeAlignment,
    dataAlignment,
    returnAddressRegister,
    pointerEncoding: readAugmentation(augmentation, data, addressSize),
    hasAugmentationData,
    isSignalFrame: augmentation.includes("S"),
    instructions: { reader, position: reader.position, origin },
  };
}

/** Returns the encoding of code addresses; the rest serves exception handling. */
function readAugmentation(letters: string, data: ByteReader, addressSize: number): number {
  for (const letter of letters) {
    if (letter === "R") return data.u8();
    if (letter === "L") data.u8();
    else if (letter === "P") {
      const encoding = data.u8();
      if (encoding !== OMITTED) readEncodedNumber(data, encoding, addressSize);
    } else if (!"zSBG".includes(letter)) throw createParseError("a common entry has an unknown augmentation");
  }
  return ABSOLUTE_POINTER;
}
