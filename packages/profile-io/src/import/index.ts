import { PerfloomError } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { isCpuProfile, parseCpuProfile } from "./cpuprofile.ts";
import { isFolded, parseFolded } from "./folded.ts";
import { isPprof, parsePprof } from "./pprof/index.ts";

export type ImportFormat = "pprof" | "folded" | "cpuprofile";

interface Importer {
  /** For messages. */
  readonly title: string;
  matches(head: Uint8Array): boolean;
  /** Its errors are clauses about "it", the file. */
  parse(bytes: Uint8Array, name: string): Profile;
}

/** In the order of detection: the most specific test comes first. */
const IMPORTERS: Record<ImportFormat, Importer> = {
  cpuprofile: { title: "a .cpuprofile", matches: isCpuProfile, parse: parseCpuProfile },
  pprof: { title: "a pprof file", matches: isPprof, parse: parsePprof },
  folded: { title: "folded stacks", matches: isFolded, parse: parseFolded },
};

/** The format of a file, from up to 64 KiB of its start after decompression. */
export function detectImportFormat(head: Uint8Array): ImportFormat | undefined {
  return (Object.keys(IMPORTERS) as ImportFormat[]).find((format) => IMPORTERS[format].matches(head));
}

/** A symbolized profile from a decompressed file. `name` is the file's, for messages. */
export function importProfile(bytes: Uint8Array, format: ImportFormat, name: string): Profile {
  const { title, parse } = IMPORTERS[format];
  try {
    return parse(bytes, name);
  } catch (cause) {
    if (!(cause instanceof PerfloomError)) throw cause;
    const isTooLarge = cause.code === "too-large";
    const fix = isTooLarge ? "; profile a shorter run, or filter it first" : "; copy or write it again";
    const detail = cause.code === "out-of-bounds" ? `it is truncated or corrupt (${cause.message})` : cause.message;
    const message = `cannot read ${name} as ${title}: ${detail}${detail.includes("; pass ") ? "" : fix}`;
    throw new PerfloomError(isTooLarge ? cause.code : `bad-${format}`, message, { cause });
  }
}
