import { EventType } from "./constants.ts";

/** The one-bit settings of `perf_event_attr`. */
export type AttrFlag =
  | "disabled"
  | "inherit"
  | "pinned"
  | "exclusive"
  | "excludeUser"
  | "excludeKernel"
  | "excludeHv"
  | "excludeIdle"
  | "mmap"
  | "comm"
  | "freq"
  | "inheritStat"
  | "enableOnExec"
  | "task"
  | "watermark"
  | "mmapData"
  | "sampleIdAll"
  | "excludeHost"
  | "excludeGuest"
  | "excludeCallchainKernel"
  | "excludeCallchainUser"
  | "mmap2"
  | "commExec"
  | "useClockid"
  | "contextSwitch"
  | "writeBackward"
  | "namespaces"
  | "ksymbol"
  | "bpfEvent"
  | "auxOutput"
  | "cgroup"
  | "textPoke"
  | "buildId"
  | "inheritThread"
  | "removeOnExec"
  | "sigtrap"
  | "deferCallchain"
  | "deferOutput";

/** `perf_event_attr`: what an event counts and what its samples hold. See perf_event_open(2). */
export interface PerfEventAttr extends Record<AttrFlag, boolean> {
  /** An `EventType`, or the number of a PMU. */
  type: number;
  /** The structure's length in bytes. Fields beyond it are zero. */
  size: number;
  config: bigint;
  /** Events per sample or, if `freq` is set, samples per second. */
  samplePeriod: bigint;
  /** `SampleField` bits. */
  sampleType: number;
  /** `ReadFormat` bits. */
  readFormat: number;
  /** 0 to 3: how little skid is asked for. */
  preciseIp: number;
  /** The 24 flag bits that have no name yet. */
  reservedFlags: number;
  /** Events or, if `watermark` is set, bytes. */
  wakeup: number;
  bpType: number;
  /** Also a breakpoint's address. */
  config1: bigint;
  /** Also a breakpoint's length. */
  config2: bigint;
  /** `BranchSample` bits. */
  branchSampleType: number;
  sampleRegsUser: bigint;
  sampleStackUser: number;
  /** A POSIX clock, such as 1 for CLOCK_MONOTONIC. It counts only if `useClockid` is set. */
  clockid: number;
  sampleRegsIntr: bigint;
  auxWatermark: number;
  sampleMaxStack: number;
  auxSampleSize: number;
  auxAction: number;
  sigData: bigint;
  config3: bigint;
  config4: bigint;
  /** What a newer kernel has added after the known fields. */
  extra?: Uint8Array;
}

/** `PERF_COUNT_SW_CPU_CLOCK`, `PERF_COUNT_SW_TASK_CLOCK` and `PERF_COUNT_SW_DUMMY`. */
const CPU_CLOCK = 0n;
const TASK_CLOCK = 1n;
const DUMMY = 9n;
/** `PERF_COUNT_SW_BPF_OUTPUT`. */
const BPF_OUTPUT = 10n;

/** Whether the event counts nanoseconds. */
export function isClockEvent({ type, config }: PerfEventAttr): boolean {
  return type === EventType.SOFTWARE && (config === CPU_CLOCK || config === TASK_CLOCK);
}

/** Whether the event takes no samples, and only carries side-band records such as MMAP and COMM. */
export function isDummyEvent({ type, config }: PerfEventAttr): boolean {
  return type === EventType.SOFTWARE && config === DUMMY;
}

/** The event that `perf record --off-cpu` writes. Its periods are blocked time in nanoseconds. */
export const BPF_OFF_CPU_EVENT = "offcpu-time";

export function isOffCpuEvent({ name, attr }: { name: string; attr: PerfEventAttr }): boolean {
  return attr.type === EventType.SOFTWARE && attr.config === BPF_OUTPUT && name.startsWith(BPF_OFF_CPU_EVENT);
}
