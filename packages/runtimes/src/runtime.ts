import type { JitCompiler } from "./jit-compiler.ts";

/** What a language runtime's user must do about a kind of finding. Each is a sentence without its full stop. */
export interface RuntimeAdvice {
  /** A frame-pointer chain ends in a binary that implements the runtime, or that its compiler built. */
  readonly missingFramePointers: string;
  /** A frame-pointer chain ends in its generated code. */
  readonly missingJitFramePointers: string;
  /** DWARF unwinding ends in such a binary. */
  readonly missingUnwindInfo: string;
  /** DWARF unwinding ends in its generated code. */
  readonly missingJitUnwindInfo: string;
  /** How to get complete stacks without stack dumps. */
  readonly useFramePointers: string;
  readonly stripped: string;
  /** Its generated code has no jitdump or perf map. */
  readonly missingJitDump: string;
  readonly truncatedJitDump: string;
  /** Its dump does not identify the functions that were inlined. */
  readonly unknownInlinedCode: string;
}

/** What is needed to read a runtime's profiles. What is needed to record them is its `RuntimeRecorder`. */
export interface Runtime {
  readonly name: string;
  readonly jitCompiler?: JitCompiler;
  /** Matches the file name of the binaries that implement it. */
  readonly binaryName?: RegExp;
  /** Matches the name of a process that runs it. */
  readonly processName?: RegExp;
  /** Matches linkage names that only its compiler emits. */
  readonly linkageName?: RegExp;
  /** Matches the linkage names of the functions where its stacks begin. */
  readonly rootFunction?: RegExp;
  /** Its stacks can only be unwound by frame pointers, or are far cheaper that way, so a larger stack dump is no fix. */
  readonly prefersFramePointers?: boolean;
  /** Where this has no entry, the advice for native code applies. */
  readonly advice: Partial<RuntimeAdvice>;
}
