import type { EventTotals } from "@perfloom/profile";

/** A function's source lines and instructions, without costs. It is plain data, and survives JSON. */
export interface Listing {
  readonly name: string;
  /** The short name of its binary. */
  readonly binary: string;
  /** Where it is declared. */
  readonly file?: string;
  readonly line?: number;
  /** In source order. The lines of an inlined call follow the line that makes the call. */
  readonly lines: readonly ListedLine[];
  /** Block after block, and by address within each. */
  readonly instructions: readonly ListedInstruction[];
  /** The most sampled first. */
  readonly blocks: readonly CodeBlock[];
  /** One for each file that `lines` name. */
  readonly sources: readonly SourceStatus[];
}

export interface ListedLine {
  readonly file?: string;
  /** 0 for code whose line is unknown. */
  readonly line: number;
  /** Absent if the file is missing or has changed. */
  readonly text?: string;
  /** The function that the line belongs to. */
  readonly function: string;
  /** The number of inlined calls between the listed function and this line. */
  readonly depth: number;
  /** If `depth` is not 0: the index in `lines` of the call. */
  readonly parentIndex?: number;
  /** The rows of `Profile.locations` whose innermost line this is. */
  readonly locations?: readonly number[];
}

export type Architecture = "x86-64" | "x86" | "aarch64";

/** Contiguous machine code: a symbol, one load of JIT code, or the part of either where the function was inlined. */
export interface CodeBlock {
  /** The function that the code was compiled as. */
  readonly name: string;
  /** Whether the listed function is inlined in `name`, in which case only its own instructions are listed. */
  readonly isInlined: boolean;
  /** In hex, with `0x`. */
  readonly address: string;
  readonly size: number;
  readonly architecture?: Architecture;
  /** Why there is no disassembly. The block's instructions are then the sampled addresses, with an empty `text`. */
  readonly problem?: string;
}

export interface Instruction {
  /** In hex, with `0x`: as `objdump` shows it, or the run-time address of JIT code. */
  readonly address: string;
  /** In bytes from the start of its block. */
  readonly offset: number;
  readonly size: number;
  /** With the name of its target, if any: `call 0x1139 <parse>`. */
  readonly text: string;
  /** `branch` is a conditional jump. Absent if execution goes on to the next instruction. */
  readonly flow?: "call" | "jump" | "branch" | "return";
  /** Of a direct call or jump. */
  readonly target?: { readonly address: string; readonly name?: string };
}

export interface ListedInstruction extends Instruction {
  readonly blockIndex: number;
  /** The index in `lines` of its innermost line. */
  readonly lineIndex?: number;
  /** The index in `instructions` of a jump's target. */
  readonly targetIndex?: number;
  /** For a call whose target has no name: the functions that were sampled directly below it. */
  readonly callees?: readonly string[];
  /** The rows of `Profile.locations` that lie in it. */
  readonly locations?: readonly number[];
  /** From branch records: how often it ran. */
  readonly runs?: number;
  /** From branch records. */
  readonly branch?: { readonly taken: number; readonly notTaken: number; readonly mispredicted: number };
}

export interface SourceStatus {
  /** As the debug data has it. */
  readonly path: string;
  /** `unverified` text is shown, but may not be what was compiled. There is no text if it is `changed` or `missing`. */
  readonly status: "current" | "unverified" | "changed" | "missing";
  /** Why it is not `current`, as a clause. */
  readonly detail?: string;
}

export interface SourceFile extends SourceStatus {
  readonly text?: string;
}

/** In the event's unit. */
export interface Costs {
  /** The samples that make up `self`. */
  readonly samples: number;
  readonly self: number;
  /** With all that it calls. Each sample counts once, however often it recurses. */
  readonly total: number;
}

export interface SourceCosts extends Costs {
  /** The self cost of the code that was inlined here, which is not part of `self`. */
  readonly inlined: number;
}

export type AnnotatedLine = Omit<ListedLine, "locations"> & SourceCosts;
export type AnnotatedInstruction = Omit<ListedInstruction, "locations"> & Costs;

export interface AnnotatedFunction extends Omit<Listing, "lines" | "instructions">, SourceCosts {
  readonly lines: readonly AnnotatedLine[];
  readonly instructions: readonly AnnotatedInstruction[];
}

export interface Annotation {
  readonly event: EventTotals;
  /** One, unless several files or binaries have a function of that name. The heaviest is first. */
  readonly functions: readonly AnnotatedFunction[];
}
