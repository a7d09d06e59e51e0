import type { Address } from "@perfloom/bytes";

/** Returns up to `length` bytes of machine code from an ELF address on; none if the file does not hold them. */
export type CodeReader = (address: Address, length: number) => Uint8Array;

export const NO_CODE = new Uint8Array();
const BLOCK_SIZE = 16 * 1024;
const INSTRUCTION_ALIGNMENT = 4;

/** Serves the many small reads around an address from one read of the file. Blocks overlap, so that few reads span two. */
export function createCachedCodeReader(code: CodeReader): CodeReader {
  const blocks = new Map<Address, Uint8Array>();
  return (address, length) => {
    if (address < 0) return NO_CODE;
    const offset = address % BLOCK_SIZE;
    const start = address - offset;
    let block = blocks.get(start);
    if (!block) {
      block = code(start, 2 * BLOCK_SIZE);
      blocks.set(start, block);
    }
    return offset + length <= block.length ? block.subarray(offset, offset + length) : code(address, length);
  };
}

/** Up to `maxLength` bytes that end at `address`; fewer near the start of a segment. `maxLength` is a power of two. */
export function readCodeBefore(code: CodeReader, address: Address, maxLength: number): Uint8Array {
  let found: Uint8Array = NO_CODE;
  for (let step = maxLength; step >= INSTRUCTION_ALIGNMENT && found.length < maxLength; step /= 2) {
    const length = found.length + step;
    const bytes = code(address - length, length);
    if (bytes.length === length) found = bytes;
  }
  return found;
}
