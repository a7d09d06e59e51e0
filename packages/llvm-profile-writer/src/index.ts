import type { Profile } from "@perfloom/records";
import { countBinary } from "./count-binary.ts";
import type { CompilerDialect } from "./dialect.ts";
import { getBaseDiscriminator, getDuplicationFactor } from "./discriminator.ts";
import type { RequestedBinary } from "./select-binary.ts";
import { formatFunctions } from "./text.ts";

export { type FunctionSamples, type LineKey, splitLineKey } from "./function-samples.ts";
export { type CompilerDialect, countBinary, type RequestedBinary };

const CLANG: CompilerDialect = {
  errorCode: "no-llvm-profile",
  debugFlags: "-g -fdebug-info-for-profiling",
  getBaseDiscriminator,
  getDuplicationFactor,
};

export interface LlvmProfileOptions {
  /** A path is short for `{ path }`. */
  readonly binary: string | RequestedBinary;
}

/**
 * Writes one binary's part of a symbolized profile as an LLVM sample profile in text form, for
 * `clang -fprofile-sample-use`. It counts from branch records if there are any, and else from the
 * samples of the first event. Rather than give an empty profile, it throws and gives the cause there is none.
 */
export function toLlvmProfile(profile: Profile, { binary }: LlvmProfileOptions): string {
  return formatFunctions(countBinary(profile, binary, CLANG));
}
