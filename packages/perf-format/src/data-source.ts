/** `perf_mem_data_src`, in the words of linux/perf_event.h. What the hardware does not know is left out. */
export interface DataSource {
  /** Such as `load` or `store`. */
  operation: string[];
  /** Where the data was looked for, and `hit` or `miss`. */
  level: string[];
  remote: boolean;
  snoop: string[];
  locked: boolean;
  tlb: string[];
  /** What blocked the access: `data` or `address`. */
  blocked: string[];
  /** 1 for another core, 2 for another node, 3 for another socket, 4 for another board; 0 if unknown. */
  hops: number;
}

// The names of each field's bits, lowest first. Most fields start with a bit for "not available".
const OPERATION = ["", "load", "store", "prefetch", "execute"];
const LEVEL = [
  "",
  "hit",
  "miss",
  "L1",
  "LFB",
  "L2",
  "L3",
  "local-RAM",
  "remote-RAM-1",
  "remote-RAM-2",
  "remote-cache-1",
  "remote-cache-2",
  "IO",
  "uncached",
];
const SNOOP = ["", "none", "hit", "miss", "hit-modified"];
const MORE_SNOOP = ["forward", "peer"];
const TLB = ["", "hit", "miss", "L1", "L2", "walker", "OS"];
const BLOCKED = ["", "data", "address"];
/** Newer kernels also give the level as a number. */
const NUMBERED_LEVEL = [
  "",
  "L1",
  "L2",
  "L3",
  "L4",
  "L2-MHB",
  "MSC",
  "L0",
  "uncached",
  "CXL",
  "IO",
  "any-cache",
  "LFB",
  "RAM",
  "PMEM",
];

/** Takes a sample's `dataSource` apart. */
export function decodeDataSource(dataSource: bigint): DataSource {
  const field = (shift: number, width: number) => Number(BigInt.asUintN(width, dataSource >> BigInt(shift)));
  const named = (shift: number, names: string[]) => names.filter((name, bit) => name && field(shift + bit, 1));
  const numbered = NUMBERED_LEVEL[field(33, 4)];
  return {
    operation: named(0, OPERATION),
    level: [...new Set([...named(5, LEVEL), ...(numbered ? [numbered] : [])])],
    remote: field(37, 1) === 1,
    snoop: [...named(19, SNOOP), ...named(38, MORE_SNOOP)],
    locked: field(25, 1) === 1,
    tlb: named(26, TLB),
    blocked: named(40, BLOCKED),
    hops: field(43, 3),
  };
}
