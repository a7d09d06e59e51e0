import { type Address, TripleIndex } from "@perfloom/bytes";
import type { InlineChains } from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import type { PbfWriter } from "pbf";
import { FUNCTION, LINE, LOCATION, MAPPING, PROFILE } from "./fields.ts";
import { getMappingRanges } from "./mapping-ranges.ts";
import type { StringTable } from "./strings.ts";

const LIBRARY_PATH = /\.so($|\.)/;

/** Writes the mappings, locations and functions. The id of a mapping or location is its row plus one. */
export function writeCode(out: PbfWriter, profile: Profile, chains: InlineChains, strings: StringTable): void {
  const rows = findUsedLocations(profile);
  writeMappings(out, profile, rows, strings);
  const functions = writeLocations(out, profile, rows, chains);
  writeFunctions(out, profile, functions, strings);
}

/** A transform leaves unused rows. What it removed from the stacks must not be in a file that is shared. */
function findUsedLocations({ locations, stacks }: Profile): number[] {
  const isUsed = new Uint8Array(locations.length);
  for (let stack = 0; stack < stacks.length; stack++) isUsed[stacks.location[stack]!] = 1;
  return [...isUsed.keys()].filter((row) => isUsed[row]);
}

function writeMappings(out: PbfWriter, profile: Profile, rows: number[], strings: StringTable): void {
  const { binaries } = profile;
  const ranges = getMappingRanges(profile, rows);
  const writeMapping = (binary: number) => {
    const { start, limit, offset } = ranges.get(binary)!;
    out.writeVarintField(MAPPING.id, binary + 1);
    out.writeVarintField(MAPPING.memoryStart, toSignedAddress(start));
    out.writeVarintField(MAPPING.memoryLimit, toSignedAddress(limit - 1) + 1);
    out.writeVarintField(MAPPING.fileOffset, toSignedAddress(offset));
    out.writeVarintField(MAPPING.filename, strings.intern(binaries[binary]!.path));
    out.writeVarintField(MAPPING.buildId, strings.intern(binaries[binary]!.buildId));
    // Set even where names are missing: pprof would otherwise take them from whatever file is at that path now.
    out.writeBooleanField(MAPPING.hasFunctions, true);
    out.writeBooleanField(MAPPING.hasFilenames, true);
    out.writeBooleanField(MAPPING.hasLineNumbers, true);
    out.writeBooleanField(MAPPING.hasInlineFrames, true);
  };
  for (const binary of sortMainBinaryFirst(profile)) {
    if (ranges.has(binary)) out.writeMessage(PROFILE.mapping, writeMapping, binary);
  }
}

/** pprof names a profile after its first mapping, so programs go before libraries, and the most sampled first. */
function sortMainBinaryFirst({ binaries, locations, stacks, samples }: Profile): number[] {
  const counts = new Float64Array(binaries.length);
  for (let row = 0; row < samples.length; row++) {
    counts[locations.binary[stacks.location[samples.stack[row]!]!]!]! += samples.count[row]!;
  }
  const isProgram = ({ kind, path }: Binary) => Number(kind === "elf" && !LIBRARY_PATH.test(path));
  return [...binaries.keys()].sort(
    (a, b) => isProgram(binaries[b]!) - isProgram(binaries[a]!) || counts[b]! - counts[a]!,
  );
}

/**
 * Returns pprof's functions, as pairs of function and file. A pprof line has no file of its own,
 * so a function with code from two files is two there, of one name.
 */
function writeLocations(
  out: PbfWriter,
  { locations, frames, functions }: Profile,
  rows: number[],
  chains: InlineChains,
): TripleIndex {
  const pprofFunctions = new TripleIndex();
  const writeLine = (site: number) => {
    const frame = chains.frame[site]!;
    const func = chains.function[site]!;
    const file = frames.file[frame] === NONE ? functions.file[func]! : frames.file[frame]!;
    out.writeVarintField(LINE.functionId, pprofFunctions.intern(func, file, 0) + 1);
    out.writeVarintField(LINE.line, frames.line[frame]!);
  };
  const writeLocation = (row: number) => {
    out.writeVarintField(LOCATION.id, row + 1);
    out.writeVarintField(LOCATION.mappingId, locations.binary[row]! + 1);
    out.writeVarintField(LOCATION.address, toSignedAddress(locations.address[row]!));
    for (let site = chains.first[row + 1]! - 1; site >= chains.first[row]!; site--) {
      out.writeMessage(LOCATION.line, writeLine, site);
    }
  };
  for (const row of rows) out.writeMessage(PROFILE.location, writeLocation, row);
  return pprofFunctions;
}

function writeFunctions(
  out: PbfWriter,
  { functions, files }: Profile,
  pprofFunctions: TripleIndex,
  strings: StringTable,
): void {
  const writeFunction = (row: number) => {
    const func = pprofFunctions.key(row, 0);
    const file = pprofFunctions.key(row, 1);
    const name = functions.name[func]!;
    const linkageName = functions.linkageName[func]!;
    out.writeVarintField(FUNCTION.id, row + 1);
    out.writeVarintField(FUNCTION.name, strings.intern(name));
    // Where the two names are equal, pprof takes them for mangled, and removes whatever is in brackets.
    if (linkageName !== name) out.writeVarintField(FUNCTION.systemName, strings.intern(linkageName));
    out.writeVarintField(FUNCTION.filename, strings.intern(files[file]));
    if (file === functions.file[func]) out.writeVarintField(FUNCTION.startLine, functions.line[func]!);
  };
  for (let row = 0; row < pprofFunctions.size; row++) out.writeMessage(PROFILE.function, writeFunction, row);
}

/** A kernel address as the negative number with the same 64 bits, which a number holds exactly. */
function toSignedAddress(address: Address): number {
  return address < 2 ** 52 ? address : address - 2 ** 53;
}
