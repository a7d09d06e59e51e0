import type { Address } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";

const PAGE_SIZE = 4096;
const ADDRESS_LIMIT = 2 ** 53;

export interface MappingRange {
  start: Address;
  /** Exclusive. */
  limit: Address;
  /** The file offset of `start`. */
  offset: number;
}

/**
 * For each binary of the locations `rows`, a range of ELF addresses. pprof takes `start` for the start of the code
 * segment, and computes a load bias from it, so the range is that segment where it is known. It always covers the
 * pages of the sampled functions.
 */
export function getMappingRanges({ binaries, locations, nativeSymbols }: Profile, rows: readonly number[]) {
  const ranges = new Map<number, MappingRange>();
  for (const row of rows) {
    const binary = locations.binary[row]!;
    const address = locations.address[row]!;
    const offset = locations.offset[row]!;
    const symbol = locations.nativeSymbol[row]!;
    let start = symbol === NONE ? address : Math.min(address, nativeSymbols.start[symbol]!);
    let limit = Math.max(address + 1, symbol === NONE ? 0 : nativeSymbols.start[symbol]! + nativeSymbols.size[symbol]!);
    const mapping = binaries[binary]!.mappings?.find(
      ({ fileOffset, length }) => offset >= fileOffset && offset < fileOffset + length,
    );
    if (mapping) {
      start = Math.max(address - (offset - mapping.fileOffset), 0);
      limit = Math.max(limit, start + mapping.length);
    }
    start = Math.max(start - (start % PAGE_SIZE), address - offset);
    limit = Math.min(Math.ceil(limit / PAGE_SIZE) * PAGE_SIZE, ADDRESS_LIMIT);

    const range = ranges.get(binary);
    if (range && range.start <= start) range.limit = Math.max(range.limit, limit);
    else ranges.set(binary, { start, limit: Math.max(range?.limit ?? 0, limit), offset: offset - (address - start) });
  }
  return ranges;
}
