import type { PerfEventAttr } from "./attr.ts";

/** What a recording says about itself. That of a pipe grows as its records are read. */
export interface PerfHeader {
  layout: "file" | "pipe" | "directory";
  littleEndian: boolean;
  events: PerfEvent[];
  /** The table of build ids. MMAP2 records may carry more. */
  buildIds: BuildIdEntry[];
  features: PerfFeatures;
  /** From the TIME_CONV record, once that has been read. */
  timeConversion?: TimeConversion;
}

export interface PerfEvent {
  /** Its index in `header.events`. */
  index: number;
  /** As recorded, or else derived from `attr`. */
  name: string;
  attr: PerfEventAttr;
  /** The kernel's ids for it: one for each CPU or thread that it was opened on. */
  ids: bigint[];
  unit?: string;
  scale?: number;
  tracepoint?: TracepointFormat;
}

export interface BuildIdEntry {
  /** Lowercase hexadecimal. */
  id: string;
  path: string;
  /** -1 for the host, or else the process of a virtual machine. */
  pid: number;
  /** A `CpuMode`. */
  cpuMode: number;
  /** Whether the length was omitted, as old perf does. Trailing zeros may then belong to the id. */
  padded?: boolean;
}

export interface PerfFeatures {
  hostname?: string;
  osRelease?: string;
  /** The version of perf. */
  version?: string;
  /** As `uname -m` prints it. */
  arch?: string;
  cpus?: { available: number; online: number };
  cpuDescription?: string;
  cpuId?: string;
  totalMemoryKb?: number;
  cmdline?: string[];
  numaNodes?: { node: number; totalMemoryKb: number; freeMemoryKb: number; cpus: string }[];
  /** The `attr.type` of each PMU. */
  pmuMappings?: { type: number; name: string }[];
  /** Each group is `size` events in a row, from the index `leader` on. */
  groups?: { name: string; leader: number; size: number }[];
  caches?: {
    level: number;
    lineSize: number;
    sets: number;
    ways: number;
    type: string;
    size: string;
    cpus: string;
  }[];
  sampleTime?: { first: bigint; last: bigint };
  clockResolutionNs?: number;
  /** One moment on the wall clock and on the recording's clock, in nanoseconds. */
  clockData?: { version: number; clockid: number; wallClockNs: bigint; clockNs: bigint };
  compression?: { version: number; type: number; level: number; ratio: number; mmapLength: number };
  cpuCapabilities?: { name: string; value: string }[];
  pmuCapabilities?: { capabilities: { name: string; value: string }[]; pmu: string }[];
  hybridCpus?: { pmu: string; cpus: string }[];
  elfMachine?: { machine: number; flags: number };
  /** simpleperf's notes on the device and the run. */
  simpleperf?: Record<string, string>;
  /** The sections that have no field above, by their `Feature` number. */
  raw?: Record<number, Uint8Array>;
}

/** Nanoseconds are `timeZero + (cycles * timeMult >> timeShift)`. Old recordings have only these three. */
export interface TimeConversion {
  timeShift: bigint;
  timeMult: bigint;
  timeZero: bigint;
  /** With `capUserTimeShort`, cycles are first reduced to `timeCycles + ((cycles - timeCycles) & timeMask)`. */
  timeCycles?: bigint;
  timeMask?: bigint;
  capUserTimeZero?: boolean;
  capUserTimeShort?: boolean;
}

export interface TracepointFormat {
  system: string;
  name: string;
  /** The `attr.config` of its events. */
  id: number;
  littleEndian: boolean;
  fields: TracepointField[];
}

export interface TracepointField {
  name: string;
  /** The C type, such as `char[16]` or `__data_loc char[]`. */
  type: string;
  offset: number;
  size: number;
  signed: boolean;
}

/** Something in a recording that could not be read. */
export interface Damage {
  /** Stable, and meant for programs: `cut-short`, `unfinished`, `bad-record`… */
  code: string;
  /** One line that names the file, the cause and what it cost. */
  message: string;
}

/** The file that a recording came from. */
export interface RecordingFile {
  /** Absolute. Standard input has one only where the system tells it. */
  readonly path?: string;
  readonly mtimeMs: number;
  readonly uid: number;
}

/** The recording that a record was read from, as plain data that survives `structuredClone`. */
export interface RecordSource {
  readonly name: string;
  readonly header: PerfHeader;
  readonly file: RecordingFile | undefined;
  readonly damage: readonly Damage[];
}

/** Which samples to keep. A sample must meet every condition, and one entry of each list. */
export interface SampleFilter {
  /** Event names. The modifiers may be left out: `cycles` finds `cycles:u`. */
  event?: string | readonly string[];
  pid?: number | readonly number[];
  tid?: number | readonly number[];
  /** The thread's name at the time of the sample. */
  comm?: string | readonly string[];
  time?: TimeRange | readonly TimeRange[];
}

/** Nanoseconds on the recording's clock. Both bounds are inclusive. */
export interface TimeRange {
  from?: bigint;
  to?: bigint;
}
