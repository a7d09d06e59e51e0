import type { DebugInfo } from "@perfloom/dwarf";

/** Work is counted in bytes of DWARF units to scan. One lookup takes about as long as this many. */
export const WORK_PER_ADDRESS = 3 * 1024;
/** About five milliseconds: the longest that the main thread should wait for a worker's last shard. */
const MIN_SHARD_WORK = 2 * 2 ** 20;

/** Splits ascending `addresses` where their compilation unit changes, into at least `minCount` shards if it can. */
export function splitIntoShards(
  addresses: Float64Array,
  debugInfo: DebugInfo,
  minCount: number,
): { shards: Float64Array[]; totalWork: number } {
  const maxLength = addresses.length / minCount;
  const shards: Float64Array[] = [];
  let [start, shardWork, totalWork] = [0, 0, 0];
  let previousOffset: number | undefined;
  for (let index = 0; index < addresses.length; index++) {
    const unit = debugInfo.findUnit(addresses[index]!);
    let work = WORK_PER_ADDRESS;
    if (unit && unit.offset !== previousOffset) {
      if (shardWork >= MIN_SHARD_WORK || index - start >= maxLength) {
        shards.push(addresses.slice(start, index));
        [start, shardWork] = [index, 0];
      }
      previousOffset = unit.offset;
      work += unit.size;
    }
    shardWork += work;
    totalWork += work;
  }
  return { shards: [...shards, addresses.slice(start)], totalWork };
}
