import { getHexDigit } from "@perfloom/bytes";

const SPACE = 0x20;
export const ADDRESS_WIDTH = 16;

/** Overwrites `ADDRESS_WIDTH` bytes at `offset` with the address in right-aligned hex. */
export function setAddress(bytes: Uint8Array, offset: number, high: number, low: number): void {
  let isLeading = true;
  for (let index = 0; index < ADDRESS_WIDTH; index++) {
    const digit = ((index < 8 ? high : low) >>> (28 - 4 * (index & 7))) & 0xf;
    isLeading &&= digit === 0 && index < ADDRESS_WIDTH - 1;
    bytes[offset + index] = isLeading ? SPACE : getHexDigit(digit);
  }
}
