import { existsSync, realpathSync } from "node:fs";
import { decodeText, orError, PerfloomError, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { ElfFile } from "@perfloom/elf";
import { readBuildId } from "@perfloom/elf-buildid/node";
import { findGccVersion, toGccProfile } from "@perfloom/gcc-profile-writer";
import { type RequestedBinary, toLlvmProfile } from "@perfloom/llvm-profile-writer";
import type { Profile } from "@perfloom/records";

export function createLlvmProfile(profile: Profile, path: string): string {
  return toLlvmProfile(profile, { binary: identifyBinary(path) });
}

export function createGccProfile(profile: Profile, path: string): Uint8Array {
  const gccVersion = readGccVersion(path);
  if (gccVersion) return toGccProfile(profile, { binary: identifyBinary(path), gccVersion });
  throw new PerfloomError(
    "unsupported-gcc",
    `cannot tell which GCC built ${path} from its .comment section; name a binary that has one, or use -f llvm for clang`,
  );
}

/** Undefined if the file is missing, is not ELF, or was built by another compiler. */
export function readGccVersion(path: string): number | undefined {
  const elf = existsSync(path) ? orError(() => new ElfFile(openRegularFile(path))) : undefined;
  if (!(elf instanceof ElfFile)) return undefined;
  const section = elf.section(".comment");
  return section && elf.salvage("comment", () => findGccVersion(decodeText(readAll(elf.contents(section)))));
}

/** A saved profile outlives its binary, which is then matched by name. */
function identifyBinary(path: string): RequestedBinary {
  return existsSync(path) ? { path: realpathSync.native(path), buildId: readBuildId(path) } : { path };
}
