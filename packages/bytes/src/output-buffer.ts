import { withRoom } from "./columns.ts";

const SPACE = 0x20;
const ZERO = 0x30;
const LOWERCASE_A = 0x61;
/** Up to this size, a loop is faster than the call to `set`. */
const MAX_LOOPED_COPY_SIZE = 24;
const MAX_UTF8_BYTES_PER_CODE_UNIT = 3;

const encoder = new TextEncoder();

/** Text as bytes. Output runs to gigabytes, so nothing is allocated or encoded per sample. */
export class OutputBuffer {
  length = 0;
  #bytes = new Uint8Array(2 ** 19);

  /** Empties the buffer. The result is valid until the next write. */
  take(): Uint8Array {
    const written = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return written;
  }

  writeBytes(bytes: Uint8Array): void {
    const offset = this.#reserve(bytes.length);
    const target = this.#bytes;
    if (bytes.length > MAX_LOOPED_COPY_SIZE) target.set(bytes, offset);
    else for (let index = 0; index < bytes.length; index++) target[offset + index] = bytes[index]!;
  }

  writeByte(byte: number): void {
    const offset = this.#reserve(1);
    this.#bytes[offset] = byte;
  }

  /** For keywords and punctuation, which take less time to copy than to pass to the encoder. */
  writeAscii(text: string): void {
    const offset = this.#reserve(text.length);
    const bytes = this.#bytes;
    for (let index = 0; index < text.length; index++) bytes[offset + index] = text.charCodeAt(index);
  }

  /** Writes UTF-8. */
  writeText(text: string): void {
    const offset = this.#reserve(MAX_UTF8_BYTES_PER_CODE_UNIT * text.length);
    this.length = offset + encoder.encodeInto(text, this.#bytes.subarray(offset)).written;
  }

  /** Writes the 64-bit number with these 32-bit halves, without leading zeros. */
  writeHex(high: number, low: number): void {
    const digitCount = high === 0 ? 8 - (Math.clz32(low | 1) >> 2) : 16 - (Math.clz32(high) >> 2);
    const last = this.#reserve(digitCount) + digitCount - 1;
    const bytes = this.#bytes;
    for (let index = 0; index < digitCount; index++) {
      bytes[last - index] = getHexDigit(((index < 8 ? low : high) >> (4 * (index & 7))) & 0xf);
    }
  }

  /** Right-aligns a non-negative safe integer. */
  writeInteger(value: number, minWidth = 0, padding = SPACE): void {
    let digitCount = 1;
    for (let limit = 10; limit <= value; limit *= 10) digitCount++;
    const start = this.#reserve(Math.max(digitCount, minWidth));
    const bytes = this.#bytes;
    let offset = this.length;
    for (let rest = value; digitCount > 0; digitCount--) {
      const quotient = rest < 2 ** 31 ? ((rest | 0) / 10) | 0 : Math.floor(rest / 10);
      bytes[--offset] = ZERO + (rest - 10 * quotient);
      rest = quotient;
    }
    while (offset > start) bytes[--offset] = padding;
  }

  #reserve(count: number): number {
    const offset = this.length;
    this.length += count;
    if (this.length > this.#bytes.length) this.#bytes = withRoom(this.#bytes, this.length);
    return offset;
  }
}

/** The character code of a lowercase hexadecimal digit. */
export function getHexDigit(digit: number): number {
  return digit < 10 ? ZERO + digit : LOWERCASE_A + digit - 10;
}
