import type { ErrorCode } from "@perfloom/bytes";

/** What differs between the compilers that read counts by function and line. */
export interface CompilerDialect {
  /** The code of the error for a profile that would be empty. */
  readonly errorCode: ErrorCode;
  /** The flags that give a binary the debug information that counting needs. */
  readonly debugFlags: string;
  /** The part of a DWARF discriminator by which the compiler looks up a count. */
  getBaseDiscriminator(packed: number): number;
  getDuplicationFactor(packed: number): number;
}
