import type { CodeLines, CodeList } from "./code-list.ts";
import type { JitFunction } from "./jit-function.ts";

/** How to interpret the names and line tables that one JIT compiler writes. Several runtimes may share it. */
export interface JitCompiler {
  readonly name: string;
  readonly dumpQuirks?: DumpQuirks;
  /** Undefined unless `codeName` has this compiler's form. */
  parseName(codeName: string): JitFunction | undefined;
  /** Gives `func`, which is that of the code at `index`, its own id if other functions have the same name. */
  qualifyFunction?(func: JitFunction, list: CodeList, index: number): JitFunction;
  /** For a compiler whose line tables are inexact: returns a function that gives each row's file and line. */
  correctLines?(func: JitFunction, list: CodeList, lines: CodeLines): (row: number) => { file: string; line: number };
  /** Imported on first use. Without it, line tables are taken as they are. */
  loadFrameResolver?(): Promise<FrameResolver>;
}

/** How a compiler's dumps deviate from the jitdump specification. */
export interface DumpQuirks {
  /** The value of `JitHeader.reserved` that identifies its dumps. */
  readonly signature: number;
  /** It adds the size of an ELF header to each line's address. */
  readonly shiftsLineAddresses: boolean;
  /** The size in a debug record's prefix may be too small or too large. */
  readonly miscountsDebugRecords: boolean;
}

/** Sampled positions in one load, or one function of a perf map. */
export interface SampledCode {
  readonly func: JitFunction;
  /** Its index in the `CodeList`; undefined in a perf map. */
  readonly load: number | undefined;
  /** From the start of the code, ascending. */
  readonly offsets: readonly number[];
}

export interface FrameContext {
  readonly code: CodeList;
  /** A source file's text, unless it is missing or was modified after `maxModifiedAt`, in milliseconds since 1970. */
  readText(path: string, maxModifiedAt?: number): Promise<string | undefined>;
  /** Demangles C++ and Rust names, and leaves others unchanged. */
  demangleNative(names: readonly string[]): Promise<readonly string[]>;
}

export interface FrameFunction {
  readonly name: string;
  /** Never empty. */
  readonly linkageName: string;
  readonly file?: string;
  readonly line?: number;
}

export interface JitFrame {
  readonly function: FrameFunction;
  readonly file?: string;
  readonly line?: number;
  readonly discriminator?: number;
  readonly inlinedAt?: JitFrame;
}

export interface SourceProblem {
  readonly problem: "source-map-rejected";
  readonly detail: string;
  readonly sourceFile: string;
}

export interface ResolvedCode {
  /** For each `SampledCode`, the innermost frame at each of its offsets. */
  readonly frames: readonly (readonly (JitFrame | undefined)[])[];
  readonly problems: readonly SourceProblem[];
}

/** `sampled` is all the sampled code of one compiler in one dump or perf map, in file order. */
export type FrameResolver = (sampled: readonly SampledCode[], context: FrameContext) => Promise<ResolvedCode>;
