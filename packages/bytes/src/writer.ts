import { alignUp } from "./reader.ts";

const encoder = new TextEncoder();

/** Appends numbers and text to a buffer that grows as needed. */
export class ByteWriter {
  readonly littleEndian: boolean;
  /** How many bytes are written. Set it to 0 to use the buffer again. */
  length = 0;
  #bytes: Uint8Array<ArrayBuffer>;
  #view: DataView;

  constructor(littleEndian = true, capacity = 256) {
    this.littleEndian = littleEndian;
    this.#bytes = new Uint8Array(capacity);
    this.#view = new DataView(this.#bytes.buffer);
  }

  /** A view of what is written. Later writes may change it. */
  written(): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(0, this.length);
  }

  u8(value: number): this {
    const at = this.#claim(1);
    this.#bytes[at] = value;
    return this;
  }

  u16(value: number): this {
    return this.setU16(this.#claim(2), value);
  }

  /** Also writes negative numbers, in two's complement. */
  u32(value: number): this {
    return this.setU32(this.#claim(4), value);
  }

  /** Also writes negative numbers, in two's complement. */
  u64(value: bigint | number): this {
    return this.setU64(this.#claim(8), value);
  }

  /** Overwrites a field written earlier, such as a length that was not known then. */
  setU16(at: number, value: number): this {
    this.#view.setUint16(at, value, this.littleEndian);
    return this;
  }

  setU32(at: number, value: number): this {
    this.#view.setUint32(at, value, this.littleEndian);
    return this;
  }

  setU64(at: number, value: bigint | number): this {
    this.#view.setBigUint64(at, BigInt(value), this.littleEndian);
    return this;
  }

  uleb(value: number): this {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.u8((rest & 0x7f) | 0x80);
    return this.u8(rest);
  }

  sleb(value: number): this {
    let rest = value;
    for (; rest >= 0x40 || rest < -0x40; rest = Math.floor(rest / 0x80)) this.u8((rest & 0x7f) | 0x80);
    return this.u8(rest & 0x7f);
  }

  bytes(bytes: Uint8Array): this {
    const at = this.#claim(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  zeros(count: number): this {
    const at = this.#claim(count);
    this.#bytes.fill(0, at, this.length);
    return this;
  }

  /** Pads with zeros to the next multiple of `alignment`. */
  align(alignment: number): this {
    return this.zeros(alignUp(this.length, alignment) - this.length);
  }

  /** Writes UTF-8, with no terminator. */
  text(text: string): this {
    const at = this.#claim(text.length * 3);
    this.length = at + encoder.encodeInto(text, this.#bytes.subarray(at)).written;
    return this;
  }

  cString(text: string): this {
    return this.text(text).u8(0);
  }

  /** Reserves `count` bytes and returns where they start. It may replace the buffer, so call it first. */
  #claim(count: number): number {
    const at = this.length;
    this.length = at + count;
    if (this.length > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(this.length, this.#bytes.length * 2));
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    return at;
  }
}
