import type { Address, DebugSections, FrameSections } from "@perfloom/bytes";
import type { FunctionSymbol, GoTable } from "@perfloom/elf";
import type { JitDump, PerfMap } from "@perfloom/jitdump";
import type { Binary, BinaryProblemCode } from "@perfloom/records";
import type { ColumnCache } from "./cache/columns.ts";

/**
 * Gives `replay` and `symbolize` the files behind a recording's mappings. `localBinaries` is the
 * usual one; implement or wrap it to use a store of your own. A file that is unavailable is a
 * `Problem`, never a rejection. Callers may repeat a request, so cache what is slow.
 */
export interface Binaries {
  /** For the kinds `elf`, `vdso`, `kernel` and `module`. */
  image(binary: Binary): Promise<Image | Problem>;
  /** For the kind `jitdump`, whose `path` is that of the marker mapping. */
  jitDump(binary: Binary): Promise<JitDump | Problem>;
  /** For the kind `anonymous`. The sampled `addresses` can identify a map that is named by another pid. */
  perfMap(binary: Binary, addresses?: Float64Array): Promise<PerfMap | Problem>;
  /**
   * A script that JIT code was compiled from, or its source map. Undefined if it is missing, or was modified after
   * `maxModifiedAt` (milliseconds since 1970), which defaults to the end of the recording.
   */
  sourceText(path: string, binary: Binary, maxModifiedAt?: number): Promise<string | undefined>;
}

export interface Problem {
  readonly problem: BinaryProblemCode;
  /** What was found, as a clause for people, such as "it has been rebuilt since the recording". */
  readonly detail: string;
  /** The script that it concerns, if not the whole binary. */
  readonly sourceFile?: string;
}

/** A binary that is proven to be the recorded one. Its parts are found and loaded on first use. */
export interface Image {
  /** Where it was found. */
  readonly path: string;
  readonly buildId: string | undefined;
  /** ELF's `e_machine`; 0 if the image is a list of symbols alone. */
  readonly machine: number;
  /** Turns a location's offset (see `BinaryKind`) into an ELF address; undefined outside its segments. */
  addressOf(offset: number): Address | undefined;
  /** Up to `length` bytes of machine code from an ELF address on; empty if the file does not hold them. */
  code(address: Address, length: number): Uint8Array;
  /** Every symbol table that it and its debug files have, and its PLT stubs as `name@plt`. */
  symbols(): Promise<Symbols>;
  /** The table that a Go binary keeps for its own tracebacks. */
  goTable?(): GoTable | undefined;
  /** Its DWARF, from whichever file holds it. */
  debugSections(): Promise<ImageDebugSections | undefined>;
  /** Where its DWARF is, which may be `path` itself. */
  debugPath?(): Promise<string | undefined>;
  /** The text of a source file that its DWARF names, from debuginfod. Undefined if no server has it. */
  downloadSource?(path: string): Promise<string | undefined>;
  frameSections(): Promise<FrameSections>;
  /** Parts that turned out to be corrupt and were skipped. It grows as parts are loaded. */
  readonly problems: readonly Problem[];
}

export interface ImageDebugSections extends DebugSections {
  /** Add it to a DWARF address to get the image's. It is not 0 if the code moved after the debug file was extracted. */
  readonly addressBias?: number;
  /** Keeps what is decoded from exactly these sections. A wrapper that replaces one of them must leave it out. */
  readonly cache?: ColumnCache | undefined;
}

export interface Symbols {
  /** The function that covers an ELF address. A symbol never stretches over a gap that it does not own. */
  at(address: Address): FunctionSymbol | undefined;
  /** The source file that the symbol table gives for the static function that starts at an ELF address. */
  sourceFileAt?(address: Address): string | undefined;
}
