// The numbers of linux/perf_event.h and of perf's own headers, under their names less the prefix.

/** Types below 64 come from the kernel. The others are perf's own. */
export const RecordType = {
  MMAP: 1,
  LOST: 2,
  COMM: 3,
  EXIT: 4,
  THROTTLE: 5,
  UNTHROTTLE: 6,
  FORK: 7,
  READ: 8,
  SAMPLE: 9,
  MMAP2: 10,
  AUX: 11,
  ITRACE_START: 12,
  LOST_SAMPLES: 13,
  SWITCH: 14,
  SWITCH_CPU_WIDE: 15,
  NAMESPACES: 16,
  KSYMBOL: 17,
  BPF_EVENT: 18,
  CGROUP: 19,
  TEXT_POKE: 20,
  AUX_OUTPUT_HW_ID: 21,
  CALLCHAIN_DEFERRED: 22,
  ATTR: 64,
  EVENT_TYPE: 65,
  TRACING_DATA: 66,
  BUILD_ID: 67,
  FINISHED_ROUND: 68,
  ID_INDEX: 69,
  AUXTRACE_INFO: 70,
  AUXTRACE: 71,
  AUXTRACE_ERROR: 72,
  THREAD_MAP: 73,
  CPU_MAP: 74,
  STAT_CONFIG: 75,
  STAT: 76,
  STAT_ROUND: 77,
  EVENT_UPDATE: 78,
  TIME_CONV: 79,
  FEATURE: 80,
  COMPRESSED: 81,
  FINISHED_INIT: 82,
  COMPRESSED2: 83,
  BPF_METADATA: 84,
  SCHEDSTAT_CPU: 85,
  SCHEDSTAT_DOMAIN: 86,
  SIMPLEPERF_KERNEL_SYMBOL: 32769,
  SIMPLEPERF_DSO: 32770,
  SIMPLEPERF_SYMBOL: 32771,
  SIMPLEPERF_SPLIT: 32772,
  SIMPLEPERF_SPLIT_END: 32773,
  SIMPLEPERF_EVENT_ID: 32774,
  SIMPLEPERF_CALLCHAIN: 32775,
  SIMPLEPERF_UNWINDING_RESULT: 32776,
  SIMPLEPERF_TRACING_DATA: 32777,
  SIMPLEPERF_DEBUG: 32778,
} as const;

/** Bits of a record's `misc`. The upper ones mean different things in different records. */
export const Misc = {
  CPUMODE_MASK: 7,
  PROC_MAP_PARSE_TIMEOUT: 0x1000,
  MMAP_DATA: 0x2000,
  COMM_EXEC: 0x2000,
  FORK_EXEC: 0x2000,
  SWITCH_OUT: 0x2000,
  EXACT_IP: 0x4000,
  SWITCH_OUT_PREEMPT: 0x4000,
  MMAP_BUILD_ID: 0x4000,
  BUILD_ID_SIZE: 0x8000,
  LOST_SAMPLES_BPF: 0x8000,
} as const;

/** Values of `misc & Misc.CPUMODE_MASK`. */
export const CpuMode = { UNKNOWN: 0, KERNEL: 1, USER: 2, HYPERVISOR: 3, GUEST_KERNEL: 4, GUEST_USER: 5 } as const;

/** Bits of `attr.sampleType`. */
export const SampleField = {
  IP: 0x1,
  TID: 0x2,
  TIME: 0x4,
  ADDR: 0x8,
  READ: 0x10,
  CALLCHAIN: 0x20,
  ID: 0x40,
  CPU: 0x80,
  PERIOD: 0x100,
  STREAM_ID: 0x200,
  RAW: 0x400,
  BRANCH_STACK: 0x800,
  REGS_USER: 0x1000,
  STACK_USER: 0x2000,
  WEIGHT: 0x4000,
  DATA_SRC: 0x8000,
  IDENTIFIER: 0x10000,
  TRANSACTION: 0x20000,
  REGS_INTR: 0x40000,
  PHYS_ADDR: 0x80000,
  AUX: 0x100000,
  CGROUP: 0x200000,
  DATA_PAGE_SIZE: 0x400000,
  CODE_PAGE_SIZE: 0x800000,
  WEIGHT_STRUCT: 0x1000000,
} as const;

/** Bits of `attr.readFormat`. */
export const ReadFormat = { TOTAL_TIME_ENABLED: 1, TOTAL_TIME_RUNNING: 2, ID: 4, GROUP: 8, LOST: 16 } as const;

/** Bits of `attr.branchSampleType`. */
export const BranchSample = {
  USER: 0x1,
  KERNEL: 0x2,
  HV: 0x4,
  ANY: 0x8,
  ANY_CALL: 0x10,
  ANY_RETURN: 0x20,
  IND_CALL: 0x40,
  ABORT_TX: 0x80,
  IN_TX: 0x100,
  NO_TX: 0x200,
  COND: 0x400,
  CALL_STACK: 0x800,
  IND_JUMP: 0x1000,
  CALL: 0x2000,
  NO_FLAGS: 0x4000,
  NO_CYCLES: 0x8000,
  TYPE_SAVE: 0x10000,
  HW_INDEX: 0x20000,
  PRIV_SAVE: 0x40000,
  COUNTERS: 0x80000,
} as const;

/** The parts of the number that `cursor.branchFlags` gives. */
export const BranchFlag = {
  MISPREDICTED: 1,
  PREDICTED: 2,
  IN_TRANSACTION: 4,
  ABORT: 8,
  CYCLES_SHIFT: 4,
  CYCLES_MASK: 0xffff,
  TYPE_SHIFT: 20,
  TYPE_MASK: 0xf,
  SPECULATION_SHIFT: 24,
  SPECULATION_MASK: 3,
  NEW_TYPE_SHIFT: 26,
  NEW_TYPE_MASK: 0xf,
} as const;

/** A branch entry is three 64-bit words: from, to and flags. */
export const BRANCH_ENTRY_SIZE = 24;

/**
 * Markers in a callchain, as signed numbers: each says whose addresses follow. Every value from
 * `MAX` to -1 is a marker. A cookie follows `USER_DEFERRED`.
 */
export const CallchainContext = {
  HV: -32,
  KERNEL: -128,
  USER: -512,
  USER_DEFERRED: -640,
  GUEST: -2048,
  GUEST_KERNEL: -2176,
  GUEST_USER: -2560,
  MAX: -4095,
} as const;

/** The fixed values of `attr.type`. Other PMUs get their numbers at boot: see `features.pmuMappings`. */
export const EventType = { HARDWARE: 0, SOFTWARE: 1, TRACEPOINT: 2, HW_CACHE: 3, RAW: 4, BREAKPOINT: 5 } as const;

/** Values of a register set's `abi`. */
export const RegisterAbi = { NONE: 0, BITS_32: 1, BITS_64: 2 } as const;

/** The sections that describe a recording. */
export const Feature = {
  TRACING_DATA: 1,
  BUILD_ID: 2,
  HOSTNAME: 3,
  OSRELEASE: 4,
  VERSION: 5,
  ARCH: 6,
  NRCPUS: 7,
  CPUDESC: 8,
  CPUID: 9,
  TOTAL_MEM: 10,
  CMDLINE: 11,
  EVENT_DESC: 12,
  CPU_TOPOLOGY: 13,
  NUMA_TOPOLOGY: 14,
  BRANCH_STACK: 15,
  PMU_MAPPINGS: 16,
  GROUP_DESC: 17,
  AUXTRACE: 18,
  STAT: 19,
  CACHE: 20,
  SAMPLE_TIME: 21,
  MEM_TOPOLOGY: 22,
  CLOCKID: 23,
  DIR_FORMAT: 24,
  BPF_PROG_INFO: 25,
  BPF_BTF: 26,
  COMPRESSED: 27,
  CPU_PMU_CAPS: 28,
  CLOCK_DATA: 29,
  HYBRID_TOPOLOGY: 30,
  PMU_CAPS: 31,
  CPU_DOMAIN_INFO: 32,
  E_MACHINE: 33,
  SIMPLEPERF_META_INFO: 129,
} as const;
