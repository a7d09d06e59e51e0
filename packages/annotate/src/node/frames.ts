import type { Binaries } from "@perfloom/binaries";
import { createTable, stripQualifier } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";

/** A position in one function. Unlike a row of `Profile.frames`, it means the same in every profile. */
export interface Frame {
  readonly name: string;
  /** What identifies the function within a binary. */
  readonly functionKey: string;
  readonly declarationFile: string | undefined;
  readonly declarationLine: number;
  readonly file: string | undefined;
  readonly line: number;
}

export function getFunctionKey({ functions, files }: Profile, row: number): string {
  return `${functions.linkageName[row] || stripQualifier(functions.name[row]!)}\0${files[functions.file[row]!] ?? ""}`;
}

/** Returns a function that gives the frames of a location, outermost first. Equal chains are one array. */
export function createChainReader(profile: Profile): (location: number) => readonly Frame[] {
  const { locations, frames, functions, files } = profile;
  const chains = new Map<number, Frame[]>();
  return (location) =>
    chains.getOrInsertComputed(locations.frame[location]!, (innermost) => {
      const chain: Frame[] = [];
      for (let frame = innermost; frame !== NONE; frame = frames.inlinedAt[frame]!) {
        const func = frames.function[frame]!;
        chain.push({
          name: functions.name[func]!,
          functionKey: getFunctionKey(profile, func),
          declarationFile: files[functions.file[func]!],
          declarationLine: functions.line[func]!,
          file: files[frames.file[frame]!],
          line: frames.line[frame]!,
        });
      }
      return chain.reverse();
    });
}

/** What a verified binary itself has at an offset. */
export interface ResolvedOffset {
  readonly chain: readonly Frame[];
  readonly address: number;
  /** Whether a symbol or a call-frame entry covers it. */
  readonly isCode: boolean;
}

/**
 * Symbolizes offsets in the binaries of `profile` afresh. The frames of a saved or imported profile could name any
 * file, so only these decide which source files may be read.
 */
export async function resolveOffsets(
  profile: Profile,
  positions: readonly { binary: number; offset: number }[],
  binaries: Binaries,
): Promise<ResolvedOffset[]> {
  if (positions.length === 0) return [];
  const offset = Float64Array.from(positions, (position) => position.offset);
  const binary = Int32Array.from(positions, (position) => position.binary);
  const addresses: Profile = {
    recordings: profile.recordings,
    events: profile.events,
    threads: [],
    binaries: profile.binaries,
    files: [],
    functions: createTable("functions", 0),
    frames: createTable("frames", 0),
    nativeSymbols: createTable("nativeSymbols", 0),
    locations: createTable("locations", positions.length, { binary, offset, address: offset }),
    stacks: createTable("stacks", 0),
    samples: createTable("samples", 0),
    branches: createTable("branches", 0),
    ranges: createTable("ranges", 0),
    diagnostics: { ...profile.diagnostics, binaries: [] },
  };
  const resolved = await (await import("@perfloom/symbolize")).symbolize(addresses, { binaries });
  const getChain = createChainReader(resolved);
  return positions.map((_, row) => ({
    chain: getChain(row),
    address: resolved.locations.address[row]!,
    isCode: resolved.locations.nativeSymbol[row] !== NONE,
  }));
}
