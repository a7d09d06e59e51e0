import type { PerfEventAttr } from "./attr.ts";
import type { BuildIdEntry, PerfEvent, RecordSource, TimeConversion } from "./header.ts";
import type { CounterReading, SampleRecord } from "./sample.ts";

/** What every record but a sample has. Those from the kernel say where and when, if `attr.sampleIdAll` is set. */
export interface RecordBase<Kind extends string> {
  kind: Kind;
  /** `Misc` bits. */
  misc: number;
  /** The event that it came with; the first one if it does not say. */
  event?: PerfEvent;
  pid?: number;
  tid?: number;
  /** Nanoseconds on the recording's clock. It is 0 in what perf synthesized for things that existed before. */
  time?: bigint;
  cpu?: number;
  id?: bigint;
  streamId?: bigint;
  /** The thread that was running, if the record is about another. */
  runningPid?: number;
  runningTid?: number;
  /** What a newer writer has added after the known fields. */
  extra?: Uint8Array;
  /** On the first record of each kind in each process. */
  source?: RecordSource;
}

export interface ThreadRecord<Kind extends string> extends RecordBase<Kind> {
  pid: number;
  tid: number;
}

export interface MappingRecord<Kind extends string> extends ThreadRecord<Kind> {
  /** A `CpuMode`. */
  cpuMode: number;
  start: bigint;
  length: bigint;
  /** In bytes. For the kernel, the address of the symbol that ends `path`. */
  fileOffset: bigint;
  path: string;
  /** Whether it is not executable. */
  data: boolean;
}

export type MmapRecord = MappingRecord<"mmap">;

/** It has either a build id or a device and inode. */
export interface Mmap2Record extends MappingRecord<"mmap2"> {
  buildId?: string;
  major?: number;
  minor?: number;
  inode?: bigint;
  inodeGeneration?: bigint;
  /** PROT_* bits. */
  prot: number;
  /** MAP_* bits. */
  flags: number;
}

export interface CommRecord extends ThreadRecord<"comm"> {
  comm: string;
  /** Whether an exec gave the name. */
  exec: boolean;
}

export interface TaskRecord<Kind extends string> extends ThreadRecord<Kind> {
  parentPid: number;
  parentTid: number;
  /** The time in the record's body, which may differ a little from `time`. */
  ownTime: bigint;
}

export interface ForkRecord extends TaskRecord<"fork"> {
  /** Whether perf made it up for a thread that existed before. It then inherits no mappings. */
  synthesized: boolean;
}

export type ExitRecord = TaskRecord<"exit">;

/** The ring buffer was full. */
export interface LostRecord extends RecordBase<"lost"> {
  eventId: bigint;
  lost: bigint;
}

/** The hardware dropped samples. perf also ends a recording with one of these, untimed, that repeats the LOST counts. */
export interface LostSamplesRecord extends RecordBase<"lost-samples"> {
  lost: bigint;
}

export interface ThrottleRecord<Kind extends string = "throttle"> extends RecordBase<Kind> {
  ownTime: bigint;
  eventId: bigint;
  eventStreamId: bigint;
}

export interface ReadRecord extends ThreadRecord<"read"> {
  read: CounterReading;
}

export interface AuxRecord extends RecordBase<"aux"> {
  offset: bigint;
  size: bigint;
  flags: bigint;
}

export interface SwitchRecord<Kind extends string = "switch"> extends RecordBase<Kind> {
  /** Whether the thread leaves the CPU. */
  out: boolean;
  preempted: boolean;
}

export interface SwitchCpuWideRecord extends SwitchRecord<"switch-cpu-wide"> {
  /** The next thread when switching out, the previous one when switching in. */
  otherPid: number;
  otherTid: number;
}

export interface NamespacesRecord extends ThreadRecord<"namespaces"> {
  /** In the order net, uts, ipc, pid, user, mnt, cgroup. */
  namespaces: { device: bigint; inode: bigint }[];
}

export interface KsymbolRecord extends RecordBase<"ksymbol"> {
  start: bigint;
  length: number;
  /** 1 for BPF, 2 for other generated code. */
  symbolType: number;
  /** Bit 0 says that the symbol is gone. */
  flags: number;
  name: string;
}

export interface BpfEventRecord extends RecordBase<"bpf-event"> {
  /** 1 for a load, 2 for an unload. */
  action: number;
  flags: number;
  programId: number;
  tag: string;
}

export interface CgroupRecord extends RecordBase<"cgroup"> {
  cgroupId: bigint;
  path: string;
}

export interface TextPokeRecord extends RecordBase<"text-poke"> {
  address: bigint;
  oldBytes: Uint8Array;
  newBytes: Uint8Array;
}

export interface AuxOutputHwIdRecord extends RecordBase<"aux-output-hw-id"> {
  hardwareId: bigint;
}

/** The user part of the callchains that end in this cookie. */
export interface CallchainDeferredRecord extends RecordBase<"callchain-deferred"> {
  cookie: bigint;
  callchain: bigint[];
}

export interface AttrRecord extends RecordBase<"attr"> {
  attr: PerfEventAttr;
  ids: bigint[];
}

export interface EventTypeRecord extends RecordBase<"event-type"> {
  config: bigint;
  name: string;
}

export interface TracingDataRecord extends RecordBase<"tracing-data"> {
  data: Uint8Array;
}

export interface BuildIdRecord extends RecordBase<"build-id"> {
  entry: BuildIdEntry;
}

export interface IdIndexRecord extends RecordBase<"id-index"> {
  entries: { id: bigint; index: bigint; cpu: bigint; tid: bigint }[];
}

export interface AuxtraceInfoRecord extends RecordBase<"auxtrace-info"> {
  traceType: number;
  data: Uint8Array;
}

/** A piece of hardware trace, undecoded. */
export interface AuxtraceRecord extends RecordBase<"auxtrace"> {
  offset: bigint;
  reference: bigint;
  index: number;
  tid: number;
  cpu: number;
  data: Uint8Array;
}

export interface AuxtraceErrorRecord extends ThreadRecord<"auxtrace-error"> {
  errorType: number;
  code: number;
  cpu: number;
  format: number;
  ip: bigint;
  message: string;
}

export interface ThreadMapRecord extends RecordBase<"thread-map"> {
  threads: { tid: bigint; comm: string }[];
}

export interface CpuMapRecord extends RecordBase<"cpu-map"> {
  /** -1 stands for any CPU. */
  cpus: number[];
}

export interface StatConfigRecord extends RecordBase<"stat-config"> {
  terms: { tag: bigint; value: bigint }[];
}

export interface StatRecord extends RecordBase<"stat"> {
  eventId: bigint;
  cpuIndex: number;
  threadIndex: number;
  value: bigint;
  timeEnabled: bigint;
  timeRunning: bigint;
}

export interface StatRoundRecord extends RecordBase<"stat-round"> {
  /** 0 for an interval, 1 for the end. */
  roundType: bigint;
  elapsed: bigint;
}

/** It has one of the optional fields. */
export interface EventUpdateRecord extends RecordBase<"event-update"> {
  eventId: bigint;
  unit?: string;
  scale?: number;
  name?: string;
  cpus?: number[];
}

export interface TimeConvRecord extends RecordBase<"time-conv">, TimeConversion {}

export interface FeatureRecord extends RecordBase<"feature"> {
  /** A `Feature`. */
  feature: number;
  data: Uint8Array;
}

/** A record of a type that has no decoder, or one too short for its type. */
export interface UnknownRecord extends RecordBase<"unknown"> {
  type: number;
  /** All that follows the 8-byte record header. */
  data: Uint8Array;
}

export type PerfRecord =
  | SampleRecord
  | MmapRecord
  | Mmap2Record
  | CommRecord
  | ForkRecord
  | ExitRecord
  | LostRecord
  | LostSamplesRecord
  | ThrottleRecord
  | ThrottleRecord<"unthrottle">
  | ReadRecord
  | AuxRecord
  | ThreadRecord<"itrace-start">
  | SwitchRecord
  | SwitchCpuWideRecord
  | NamespacesRecord
  | KsymbolRecord
  | BpfEventRecord
  | CgroupRecord
  | TextPokeRecord
  | AuxOutputHwIdRecord
  | CallchainDeferredRecord
  | AttrRecord
  | EventTypeRecord
  | TracingDataRecord
  | BuildIdRecord
  | RecordBase<"finished-round">
  | IdIndexRecord
  | AuxtraceInfoRecord
  | AuxtraceRecord
  | AuxtraceErrorRecord
  | ThreadMapRecord
  | CpuMapRecord
  | StatConfigRecord
  | StatRecord
  | StatRoundRecord
  | EventUpdateRecord
  | TimeConvRecord
  | FeatureRecord
  | RecordBase<"finished-init">
  | UnknownRecord;

/** The record of one kind: `RecordOf<"mmap2">`. */
export type RecordOf<Kind extends PerfRecord["kind"]> = Extract<PerfRecord, { kind: Kind }>;
