import { PerfloomError } from "@perfloom/bytes";
import { type CompilerDialect, countBinary, type RequestedBinary } from "@perfloom/llvm-profile-writer";
import type { Profile } from "@perfloom/records";
import { encodeAutoFdo } from "./encode.ts";

export { findGccVersion } from "./gcc-version.ts";

/** Earlier versions pad the format's strings. */
const MIN_GCC_VERSION = 12;
const FIRST_GCC_WITH_FORMAT_3 = 16;

export interface GccProfileOptions {
  /** A path is short for `{ path }`. */
  readonly binary: string | RequestedBinary;
  /** The major version of the GCC that will read it. Each accepts one version of the format. */
  readonly gccVersion: number;
}

/**
 * Writes one binary's part of a symbolized profile for `gcc -fauto-profile`. It counts from branch records if
 * there are any, and else from the samples of the first event. It throws if the profile would be empty.
 */
export function toGccProfile(profile: Profile, { binary, gccVersion }: GccProfileOptions): Uint8Array {
  if (!(gccVersion >= MIN_GCC_VERSION)) {
    throw new PerfloomError(
      "unsupported-gcc",
      `cannot write a profile for GCC ${gccVersion}; build with GCC ${MIN_GCC_VERSION} or later, and record again`,
    );
  }
  const formatVersion = gccVersion >= FIRST_GCC_WITH_FORMAT_3 ? 3 : 2;
  const dialect: CompilerDialect = {
    errorCode: "no-gcc-profile",
    debugFlags: "-g",
    // Readers of version 2 look up by line alone. Later ones keep the base discriminator in the low byte.
    getBaseDiscriminator: (packed) => (formatVersion === 3 ? packed & 0xff : 0),
    getDuplicationFactor: () => 1,
  };
  return encodeAutoFdo(countBinary(profile, binary, dialect), formatVersion);
}
