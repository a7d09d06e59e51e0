// What the writer passes to the page, as JSON. All names have been through `printable`.
import type { CostChange, Finding, Verdict } from "@perfloom/profile";
import type { Binary, ProfileEvent, Thread } from "@perfloom/records";

export type Warning = Pick<Finding, "summary" | "advice"> & Partial<Pick<Finding, "share">>;

/** The warnings of the processes with one name, of one of those, or with neither field, of the whole profile. */
export interface WarningScope {
  readonly process?: string;
  readonly pid?: number;
  readonly warnings: readonly Warning[];
}

export interface EncodedProfile {
  readonly events: readonly ProfileEvent[];
  readonly threads: readonly Thread[];
  /** Without their directories. */
  readonly binaries: readonly Pick<Binary, "kind" | "path">[];
  readonly files: readonly string[];
  readonly recordingCount: number;
  readonly rowCounts: Readonly<Record<string, number>>;
  /** In the order of their declaration, as are the numeric columns. */
  readonly textColumns: readonly (readonly string[])[];
  /** As `encodeColumns` writes them. */
  readonly numericColumns: string;
}

export interface PageData {
  readonly title: string;
  readonly profile: EncodedProfile;
  /** The row of the event to show first. */
  readonly event: number;
  readonly warningScopes: readonly WarningScope[];
  /** Where source text and disassembly come from: the page's server, the page itself, or nowhere. */
  readonly code?: "server" | EmbeddedCode;
  readonly comparison?: Comparison;
}

/** The profile of a comparison has the old run as its first event, and the new run as its second. */
export const Side = { OLD: 0, NEW: 1 } as const;

export interface Comparison {
  /** What the old run's costs are multiplied by. */
  readonly scale: number;
  /** The rows of `diffProfiles`, which are also the first rows of the profile's functions. */
  readonly rows: readonly ComparisonRow[];
  /** Why the runs cannot show that nothing got slower, as clauses. */
  readonly caveats: readonly string[];
}

export interface ComparisonRow {
  readonly verdict: Verdict;
  readonly self: Pick<CostChange, "old" | "new" | "verdict">;
  readonly total: Pick<CostChange, "old" | "new" | "verdict">;
}

/** `problem` is why there is no text, and `caveat` why it may not be what was compiled. Both are clauses. */
export type SourceText = { readonly text: string; readonly caveat?: string } | { readonly problem: string };
export type Disassembly = { readonly instructions: readonly Instruction[] } | { readonly problem: string };

export interface Instruction {
  /** Counted like `locations.address`. */
  readonly address: number;
  /** In hex, as a disassembler shows it. For JIT code and the kernel, that is another number than `address`. */
  readonly label: string;
  readonly text: string;
  /** The `address` that it jumps to, if that is in the same symbol. */
  readonly target?: number;
  readonly file?: string;
  readonly line?: number;
}

/** Reads the code of one profile. The arguments are rows of its `binaries`, `files` and `nativeSymbols`. */
export interface CodeSource {
  readSource(binary: number, file: number): Promise<SourceText>;
  disassemble(nativeSymbol: number): Promise<Disassembly>;
}

export interface EmbeddedCode {
  /** By `binary/file`. */
  readonly sources: Readonly<Record<string, SourceText>>;
  readonly disassembly: Readonly<Record<number, Disassembly>>;
}
