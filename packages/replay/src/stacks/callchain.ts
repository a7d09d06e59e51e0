import type { RecordCursor } from "@perfloom/perf-format";
import { CallchainContext } from "@perfloom/records";

export const ENTRY_SIZE = 8;
/** A record is at most 64 KiB, and a deferred chain joins two. */
export const MAX_CHAIN_LENGTH = (2 * 2 ** 16) / ENTRY_SIZE;
const { KERNEL, USER, MAX: LOWEST_MARKER } = CallchainContext;

/**
 * Where the parts of a sample's callchain lie. Each has the interrupted instruction first, then
 * return addresses. That leaves out a guest's frames, and the cookie of a deferred chain that never came.
 */
export class Callchain {
  kernelOffset = 0;
  kernelDepth = 0;
  userOffset = 0;
  userDepth = 0;

  find({ view, littleEndian, callchainAt, callchainLength }: RecordCursor, isInKernel: boolean): void {
    const end = callchainAt + ENTRY_SIZE * Math.min(callchainLength, MAX_CHAIN_LENGTH);
    const highOffset = littleEndian ? 4 : 0;
    let context: number = isInKernel ? KERNEL : USER;
    let at = callchainAt;
    this.kernelDepth = 0;
    for (; at < end; at += ENTRY_SIZE) {
      const low = view.getInt32(at + 4 - highOffset, littleEndian);
      if (low < 0 && low >= LOWEST_MARKER && view.getInt32(at + highOffset, littleEndian) === -1) context = low;
      // The user part comes last. What looks like a marker in it was read from the stack, like any other entry.
      else if (context === USER) break;
      else if (context === KERNEL && this.kernelDepth++ === 0) this.kernelOffset = at;
    }
    this.userOffset = at;
    this.userDepth = (end - at) >> 3;
  }
}
