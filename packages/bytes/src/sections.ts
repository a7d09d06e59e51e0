// The parts of a binary, as `binaries` hands them to `dwarf`.
import type { Address } from "./address.ts";
import type { ByteStore } from "./sources.ts";

/** The DWARF of one file. Sections are decompressed, and read as they are used. */
export interface DebugSections {
  readonly littleEndian: boolean;
  /** By name without `.debug_` or `.dwo`: `info`, `abbrev`, `line`, `str_offsets`, `cu_index`… */
  section(name: string): ByteStore | undefined;
  /** The file that dwz moved shared entries to. */
  readonly supplementary?: DebugSections;
  /** The `.dwp` or `.dwo` files that may hold a skeleton unit's entries. The caller checks the unit's id. */
  splitCandidates?(dwoName: string, compilationDirectory: string): AsyncIterable<DebugSections>;
}

/** The sections of one binary that describe its call frames. They are read as they are used. */
export interface FrameSections {
  readonly littleEndian: boolean;
  readonly addressSize: number;
  readonly ehFrame?: LoadedSection;
  readonly ehFrameHeader?: LoadedSection;
  readonly debugFrame?: ByteStore;
  /** The ELF addresses of `.plt` and its kin, for which some linkers write no rules. */
  readonly stubs?: readonly { readonly start: Address; readonly end: Address }[];
}

export interface LoadedSection {
  readonly address: Address;
  readonly bytes: ByteStore;
}
