import { type Address, addressFromHalves } from "./address.ts";
import { PerfloomError } from "./errors.ts";
import { decodePaddedText, decodeText } from "./text.ts";

/**
 * A cursor over bytes that cannot leave its bounds: reading past them throws a `PerfloomError`
 * with the code `out-of-bounds`. Positions count from the start of `bytes`, also after `take`.
 */
export class ByteReader {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly littleEndian: boolean;
  position = 0;
  /** One past the last byte that may be read. */
  end: number;

  constructor(bytes: Uint8Array, littleEndian = true, view = createView(bytes)) {
    this.bytes = bytes;
    this.view = view;
    this.littleEndian = littleEndian;
    this.end = bytes.length;
  }

  get remaining(): number {
    return this.end - this.position;
  }

  /** Moves past `length` bytes and returns where they start. */
  skip(length: number): number {
    const start = this.position;
    if (!(length >= 0 && length <= this.end - start)) throw this.#outOfBounds(length);
    this.position = start + length;
    return start;
  }

  seek(position: number): this {
    if (!(position >= 0 && position <= this.end)) throw this.#outOfBounds(position - this.position);
    this.position = position;
    return this;
  }

  /** Moves to the next multiple of `alignment`, or to the end if the padding was left out. */
  align(alignment: number): void {
    this.position = Math.min(alignUp(this.position, alignment), this.end);
  }

  /** Splits off a reader for the next `length` bytes, so that a corrupt entry cannot read its neighbour. */
  take(length: number): ByteReader {
    const piece = new ByteReader(this.bytes, this.littleEndian, this.view);
    piece.position = this.skip(length);
    piece.end = this.position;
    return piece;
  }

  /** A view of the next `length` bytes, not a copy. */
  subarray(length: number): Uint8Array {
    return this.bytes.subarray(this.skip(length), this.position);
  }

  u8(): number {
    if (this.position >= this.end) throw this.#outOfBounds(1);
    return this.bytes[this.position++]!;
  }

  i8(): number {
    return this.view.getInt8(this.skip(1));
  }

  u16(): number {
    return readU16(this.view, this.skip(2), this.littleEndian);
  }

  i16(): number {
    return this.view.getInt16(this.skip(2), this.littleEndian);
  }

  u32(): number {
    return readU32(this.view, this.skip(4), this.littleEndian);
  }

  i32(): number {
    return this.view.getInt32(this.skip(4), this.littleEndian);
  }

  u64(): bigint {
    return this.view.getBigUint64(this.skip(8), this.littleEndian);
  }

  i64(): bigint {
    return this.view.getBigInt64(this.skip(8), this.littleEndian);
  }

  /** A 64-bit size, offset or count. It is rounded above 2^53, where it fails any bounds check. */
  u64Number(): number {
    const at = this.skip(8);
    return highHalf(this.view, at, this.littleEndian) * 2 ** 32 + lowHalf(this.view, at, this.littleEndian);
  }

  /** An address of 4 or 8 bytes. */
  address(size: number): Address {
    return size === 4 ? this.u32() : readAddress(this.view, this.skip(8), this.littleEndian);
  }

  /** An unsigned LEB128 number, rounded above 2^53. */
  uleb(): number {
    let byte = this.u8();
    let value = byte & 0x7f;
    for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
      if (scale > LAST_LEB_SCALE) throw this.#overlongNumber();
      byte = this.u8();
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  /** A signed LEB128 number, rounded beyond ±2^53. */
  sleb(): number {
    const start = this.position;
    this.skipLeb();
    // From the top down, so that a small negative number padded to ten bytes stays exact.
    let value = (this.bytes[this.position - 1]! << 25) >> 25;
    for (let at = this.position - 2; at >= start; at--) value = value * 0x80 + (this.bytes[at]! & 0x7f);
    return value;
  }

  skipLeb(): void {
    while (this.u8() >= 0x80);
  }

  /** A NUL-terminated UTF-8 string. */
  cString(): string {
    const start = this.position;
    this.skipCString();
    return decodeText(this.bytes.subarray(start, this.position - 1));
  }

  skipCString(): void {
    while (this.u8() !== 0);
  }

  /** A UTF-8 string in a field of `length` bytes, filled up with NULs. */
  paddedString(length: number): string {
    return decodePaddedText(this.subarray(length));
  }

  #outOfBounds(length: number): PerfloomError {
    return new PerfloomError(
      "out-of-bounds",
      `${length} bytes are needed at byte ${this.position}, but ${this.remaining} are left`,
    );
  }

  #overlongNumber(): PerfloomError {
    return new PerfloomError("overlong-number", `the number before byte ${this.position} is longer than 64 bits`);
  }
}

/** The weight of the tenth byte, which completes 64 bits. */
const LAST_LEB_SCALE = 2 ** 63;

export function alignUp(position: number, alignment: number): number {
  return Math.ceil(position / alignment) * alignment;
}

// V8's mid-tier compiler inlines only the signed getters of a `DataView`, and most of a short run stays in that tier.

export function readU16(view: DataView, at: number, littleEndian: boolean): number {
  return view.getInt16(at, littleEndian) & 0xffff;
}

export function readU32(view: DataView, at: number, littleEndian: boolean): number {
  return view.getInt32(at, littleEndian) >>> 0;
}

/** Bits 32 to 63 of the 64-bit value at byte `at`. */
export function highHalf(view: DataView, at: number, littleEndian: boolean): number {
  return view.getInt32(littleEndian ? at + 4 : at, littleEndian) >>> 0;
}

/** Bits 0 to 31 of the 64-bit value at byte `at`. */
export function lowHalf(view: DataView, at: number, littleEndian: boolean): number {
  return view.getInt32(littleEndian ? at : at + 4, littleEndian) >>> 0;
}

/** The 64-bit address at byte `at`. */
export function readAddress(view: DataView, at: number, littleEndian: boolean): Address {
  const first = view.getInt32(at, littleEndian);
  const second = view.getInt32(at + 4, littleEndian);
  return littleEndian ? addressFromHalves(second, first) : addressFromHalves(first, second);
}

export function createView(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
