import type { Binaries, Problem } from "@perfloom/binaries";
import type { Binary } from "@perfloom/records";
import type { SymbolizeWorkers } from "./workers/symbolize-workers.ts";

/**
 * Finds out what code lies at some offsets of one binary. The offsets are distinct and ascending.
 * A resolver returns plain data: `symbolize` turns it into rows, and labels what is left unnamed.
 * A file that is missing or corrupt is a problem in the result, never a rejection.
 */
export type Resolver = (
  binary: Binary,
  offsets: Float64Array,
  binaries: Binaries,
  workers?: SymbolizeWorkers,
) => Promise<Resolution>;

/** Its arrays run parallel to the offsets. */
export interface Resolution {
  /** The innermost frame at each offset. Where there is none, the code is unnamed. */
  readonly frames: readonly (ResolvedFrame | undefined)[];
  /** The ELF addresses, if they are not the offsets themselves. */
  readonly addresses?: Float64Array;
  /** The contiguous code that holds each offset, where it is known. */
  readonly nativeSymbols?: readonly (CodeRange | undefined)[];
  readonly problems: readonly Problem[];
}

/** An ELF symbol, the range of an FDE, or one load of JIT code. Reusing one object for equal ranges saves time. */
export interface CodeRange {
  /** Counted like `Resolution.addresses`. */
  readonly address: number;
  readonly size: number;
}

/** A position in a function's source. Reusing one object for equal frames or functions saves time. */
export interface ResolvedFrame {
  readonly function: ResolvedFunction | UnnamedFunction;
  readonly file?: string;
  readonly line?: number;
  readonly discriminator?: number;
  /** The call that this code was inlined at. */
  readonly inlinedAt?: ResolvedFrame;
}

/** Within a binary, functions that are equal in all of these are one function. */
export interface ResolvedFunction {
  /** Human-readable. */
  readonly name: string;
  /** As the linker or runtime knows it. Never empty. */
  readonly linkageName: string;
  /** Where it is declared. */
  readonly file?: string;
  readonly line?: number;
}

/** Code whose function has no name, but a known start. */
export interface UnnamedFunction {
  readonly startOffset: number;
}
