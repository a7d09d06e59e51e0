import type { Address } from "@perfloom/bytes";
import type { CodeRules } from "./code-rules.ts";

/** Where a sample's user registers and stack dump lie. One object can be filled anew for each sample. */
export interface StackSample {
  readonly view: DataView;
  readonly littleEndian: boolean;
  /** The byte in `view` of the first register, after the ABI word. */
  readonly registersOffset: number;
  /** The event's `sample_regs_user`. */
  readonly registerMask: bigint;
  /** The registers' ABI word says that this is a 32-bit process. Only its leaf is given. */
  readonly is32Bit: boolean;
  /** The byte in `view` of the stack dump, and how many of its bytes are valid (`dyn_size`). */
  readonly stackOffset: number;
  readonly stackSize: number;
}

/** The executable mappings of one process at one time. */
export interface CodeMap {
  /** A 32-bit integer that no other map has had. It must change whenever `codeAt` could answer differently. */
  readonly version: number;
  /** Undefined if the run-time address is in no executable mapping. */
  codeAt(address: Address): Code | undefined;
}

export interface Code {
  /** A run-time address minus its ELF address. */
  readonly bias: number;
  /** Undefined for code that has no file, such as most JIT code. It is unwound by frame pointers. */
  readonly rules: CodeRules | undefined;
  /** The code comes from a file that could not be had. A stack ends there, with `binary-missing`. */
  readonly isMissing: boolean;
}
