/** Why unwinding a sample's stack ended. Only `root` means that the stack is complete. */
export type StackEnd = "root" | "stack-copy-short" | "other-stack" | "binary-missing" | "no-rules" | "depth-limit";

/** The path of the `marker` binary that is the root of a truncated stack. */
export const TRUNCATION_LABELS: Readonly<Record<Exclude<StackEnd, "root">, string>> = {
  "stack-copy-short": "[cut: stack copy too short]",
  "other-stack": "[cut: on another stack]",
  "binary-missing": "[cut: binary missing]",
  "no-rules": "[cut: no unwind rules]",
  "depth-limit": "[cut: depth limit]",
};

/** The name and linkage name of inlined code whose function cannot be determined. */
export const UNKNOWN_INLINED_FUNCTION = "[unknown inlined function]";

/** Why a binary's code has no names, or less detail than it could. */
export const BINARY_PROBLEM_CODES = [
  /** No file was found. */
  "missing",
  /** The file has another build id, or is newer than the recording. */
  "changed",
  /** The recording has no build id for it and comes from another host. */
  "unverified",
  /** The file is right, but has no symbol for some of the sampled code. */
  "stripped",
  /** The file, or a section of it, is corrupt. */
  "spoiled",
  /** Kernel addresses are hidden from the user who recorded or the user who reads. */
  "kernel-hidden",
  /** Generated code with no jitdump or perf map that can be trusted. */
  "jit-no-dump",
  /** The recording and the jitdump use different clocks. */
  "jit-wrong-clock",
  /** The jitdump ends inside a record, so code loaded after that offset has no names. */
  "jit-dump-truncated",
  /** A script's source map is malformed, or cannot be shown to belong to the recorded script. */
  "source-map-rejected",
] as const;

export type BinaryProblemCode = (typeof BINARY_PROBLEM_CODES)[number];

export interface BinaryProblem {
  /** A row of `Profile.binaries`. */
  readonly binary: number;
  readonly code: BinaryProblemCode;
  /** What was found, as a clause for people. */
  readonly detail: string;
  /** If only one source file's code is affected, its entry in `Profile.files`: the script of a rejected source map. */
  readonly sourceFile?: string;
}

/** A part of the input that could not be parsed. */
export interface ParseErrorInfo {
  /** The `code` of the parser's error. */
  readonly code: string;
  readonly message: string;
}

/** The part of `lostSamples` and `throttledSamples` that belongs to one event. */
export interface EventLosses {
  /** A name in `Profile.events`, or that of an event all of whose samples were lost. */
  readonly event: string;
  readonly lostSamples: number;
  readonly throttledSamples: number;
}

/** In nanoseconds. */
export type CpuUse = {
  /** Summed over threads. */
  readonly cpuTime: number;
  /** From the program's first record to its last. */
  readonly elapsedTime: number;
  /** The part of `elapsedTime` in long gaps between samples. */
  readonly gapTime: number;
};

/** What went wrong on the way to a profile, as data. `findings` in `@perfloom/profile` explains it. */
export interface Diagnostics {
  /** One for each part of the input that could not be read. */
  readonly parseErrors: readonly ParseErrorInfo[];
  /** Samples that the kernel dropped. */
  readonly lostSamples: number;
  /** An estimate of the samples not taken while the kernel throttled an event. */
  readonly throttledSamples: number;
  /** An entry for each event with a loss. */
  readonly eventLosses?: readonly EventLosses[];
  /** MMAP, COMM and FORK records that the kernel dropped. No samples are missing, but names may be. */
  readonly lostSideBandRecords?: number;
  /** Samples whose counters were multiplexed, and the min fraction of time that one ran. */
  readonly multiplexedSamples: number;
  readonly minRunningFraction: number;
  /** For stacks that perfloom unwound or that reached the kernel's limit: samples by how the stack ended. */
  readonly stackEnds: Readonly<Partial<Record<StackEnd, number>>>;
  /** Samples whose user stack is the kernel's walk of frame pointers. */
  readonly chainedSamples: number;
  /** The max size of a sample's stack dump in bytes, among those that were too short if any was; 0 if there are none. */
  readonly stackDumpSize: number;
  /** The highest requested sampling rate, in hertz; 0 with fixed periods. */
  readonly frequency: number;
  /** For a whole recording of a program that has CPU samples and no context switches. */
  readonly cpuUse?: CpuUse;
  /** Branch entries, and ranges between them, that were dropped, by reason. */
  readonly droppedBranches: Readonly<Record<string, number>>;
  readonly binaries: readonly BinaryProblem[];
}
