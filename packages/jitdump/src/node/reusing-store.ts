import { type ByteStore, boundedStore } from "@perfloom/bytes";

/** A dump is read in thousands of small pieces, and fresh memory for each would cost more than the reading. */
export function createReusingStore(file: ByteStore): ByteStore {
  let reused = new Uint8Array(0);
  return boundedStore(file.byteLength, (position, length) => {
    if (length > reused.length) reused = new Uint8Array(2 * length);
    return file.read(position, length, reused.subarray(0, length));
  });
}
