import type { PerfEvent, RecordSource } from "./header.ts";

/** A sample. Which of the optional fields it has follows from `event.attr.sampleType`. */
export interface SampleRecord {
  kind: "sample";
  /** `Misc` bits. */
  misc: number;
  /** A `CpuMode`: whose code `ip` is in. */
  cpuMode: number;
  event: PerfEvent;
  /** What the sample costs of `event`. If the counter was read, this is its delta since the last sample. */
  period: bigint;
  /** Innermost first, with the `CallchainContext` markers. Empty if none was recorded. */
  callchain: bigint[];
  /** On the first sample of each process. */
  source?: RecordSource;
  ip?: bigint;
  pid?: number;
  tid?: number;
  /** Nanoseconds on the recording's clock. */
  time?: bigint;
  /** The data address. */
  address?: bigint;
  id?: bigint;
  streamId?: bigint;
  cpu?: number;
  read?: CounterReading;
  /** With its padding. */
  raw?: Uint8Array;
  /** A tracepoint's `raw`, decoded. */
  fields?: Record<string, TracepointValue>;
  /** Newest first. */
  branches?: BranchEntry[];
  /** Where the newest branch lay in the hardware's ring, or -1. */
  branchIndex?: bigint;
  userRegisters?: Registers;
  /** The valid part of the copy, from the user stack pointer up. */
  userStack?: Uint8Array;
  /** The first part, where the weight has three. */
  weight?: bigint;
  /** On Intel, the instruction's latency. */
  weight2?: number;
  weight3?: number;
  /** `perf_mem_data_src`; `decodeDataSource` takes it apart. */
  dataSource?: bigint;
  transaction?: bigint;
  interruptRegisters?: Registers;
  physicalAddress?: bigint;
  cgroupId?: bigint;
  dataPageSize?: bigint;
  codePageSize?: bigint;
  /** A piece of hardware trace. */
  aux?: Uint8Array;
  /** What a newer kernel has added after the known fields. */
  extra?: Uint8Array;
}

/** Integers of 8 bytes are bigints. What is neither an integer, a text nor an array of integers stays bytes. */
export type TracepointValue = number | bigint | string | (number | bigint)[] | Uint8Array;

export interface CounterReading {
  timeEnabled?: bigint;
  timeRunning?: bigint;
  /** One for each member of the group, the leader first. */
  values: CounterValue[];
}

export interface CounterValue {
  /** The count so far. */
  value: bigint;
  id?: bigint;
  lost?: bigint;
  /** In samples: the member that was read. */
  event?: PerfEvent;
  /**
   * In samples: the delta since this counter's last sample. A writer adds these up in place of
   * `value`, so that the cost of a dropped sample does not pass to the next.
   */
  period?: bigint;
}

export interface BranchEntry {
  from: bigint;
  to: bigint;
  mispredicted: boolean;
  predicted: boolean;
  inTransaction: boolean;
  abort: boolean;
  /** Since the branch before; 0 if unknown. */
  cycles: number;
  /** PERF_BR_*. At 15, `newType` holds it. */
  type: number;
  /** PERF_BR_SPEC_*: 1 is a branch on a wrongly guessed path. */
  speculation: number;
  newType: number;
  /** PERF_BR_PRIV_*. */
  privilege: number;
  counters?: bigint;
}

export interface Registers {
  /** A `RegisterAbi`. With `NONE`, as in a kernel thread, there are no values. */
  abi: number;
  /** A bit for each register, in the kernel's numbering for the architecture. */
  mask: bigint;
  /** One for each bit of `mask`, the lowest first. */
  values: bigint[];
}
