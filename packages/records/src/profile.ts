import type { Binary } from "./binary.ts";
import type { Table } from "./columns.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { PROFILE_TABLES, TableName } from "./tables.ts";

/**
 * Where a program spent its events, as tables of parallel arrays joined by index. `PROFILE_TABLES` declares them.
 * Without a timeline, its size follows the number of distinct stacks, not the length of the recording.
 *
 *     timeline ─► samples ─► stacks ─► locations ─► frames ─► functions ─► binaries
 *
 * `replay` leaves `frames`, `functions`, `nativeSymbols` and `files` empty, and `symbolize` fills them.
 * A stage never changes the profile it is given, so two profiles may share tables.
 */
export interface Profile {
  /** One for each input, and never none. */
  readonly recordings: readonly ProfileRecording[];
  readonly events: readonly ProfileEvent[];
  readonly threads: readonly Thread[];
  readonly binaries: readonly Binary[];
  /** Paths of source files. */
  readonly files: readonly string[];
  readonly functions: FunctionTable;
  readonly frames: FrameTable;
  readonly nativeSymbols: NativeSymbolTable;
  readonly locations: LocationTable;
  readonly stacks: StackTable;
  readonly samples: SampleTable;
  readonly branches: BranchTable;
  readonly ranges: RangeTable;
  readonly timeline?: TimelineTable;
  readonly threadStates?: ThreadStateTable;
  readonly sources?: ProfileTable<"sources">;
  readonly machineCode?: ProfileTable<"machineCode">;
  readonly diagnostics: Diagnostics;
}

/** What is known about one input. */
export interface ProfileRecording {
  /** The format that the samples first came in, which saving does not change. */
  readonly format?: "perf.data" | "pprof" | "folded" | "cpuprofile";
  /** When the first sample was taken, in milliseconds since 1970. */
  readonly startTime?: number;
  /** From the first sample to the last, in nanoseconds. */
  readonly duration?: number;
  /** Time 0 of the timeline, in nanoseconds on the recording's clock. Absent if samples have no times. */
  readonly timeOrigin?: bigint;
  readonly hostname?: string;
  /** That of the recorder, such as `perf record -g ./app`. */
  readonly commandLine?: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
}

/** What was counted. The costs of different events are never added together. */
export interface ProfileEvent {
  readonly name: string;
  /** An imported profile may have any other unit. */
  readonly unit: "nanoseconds" | "count" | "bytes" | (string & {});
  /** The input had costs only, so `samples.count` is no number of samples and gives no measure of noise. */
  readonly lacksSampleCounts?: boolean;
}

/**
 * A thread under one name: one that is renamed has a row for each.
 * Rows with the same `recording`, `tid` and `generation` are one thread.
 */
export interface Thread {
  readonly pid: number;
  readonly tid: number;
  readonly name: string;
  /** The name of its process's main thread at the time. */
  readonly processName: string;
  /** A row of `Profile.recordings`; 0 if absent. */
  readonly recording?: number;
  /** Tells apart the threads that had this `tid` one after another; 0 if absent. */
  readonly generation?: number;
}

/** What a taken branch does. A tail call is a call. */
export const BranchKind = { UNKNOWN: 0, JUMP: 1, CALL: 2, RETURN: 3 } as const;

export const ThreadState = { RUNNING: 0, RUNNABLE: 1, BLOCKED: 2 } as const;

export type ProfileTable<Name extends TableName> = Table<(typeof PROFILE_TABLES)[Name]>;
export type FunctionTable = ProfileTable<"functions">;
export type FrameTable = ProfileTable<"frames">;
export type NativeSymbolTable = ProfileTable<"nativeSymbols">;
export type LocationTable = ProfileTable<"locations">;
export type StackTable = ProfileTable<"stacks">;
export type SampleTable = ProfileTable<"samples">;
export type BranchTable = ProfileTable<"branches">;
export type RangeTable = ProfileTable<"ranges">;
export type TimelineTable = ProfileTable<"timeline">;
export type ThreadStateTable = ProfileTable<"threadStates">;
