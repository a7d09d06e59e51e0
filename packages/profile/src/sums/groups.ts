import { addressToBigInt, TripleIndex } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import { binaryName } from "../binary-name.ts";
import type { InlineChains } from "../inline-chains.ts";
import { numbered } from "../symbol-tables.ts";
import type { Keys } from "./costs.ts";
import type { Subject } from "./types.ts";

/** A way to group code into rows. `subject` gives nothing for a key that deserves no row. */
export interface CodeGroups extends Keys {
  subject(key: number): Subject | undefined;
}

export function getFunctionSubject({ functions, binaries, files }: Profile, row: number): Subject {
  return {
    name: functions.name[row]!,
    binary: binaryName(binaries[functions.binary[row]!]!),
    file: files[functions.file[row]!],
    line: functions.line[row] || undefined,
  };
}

export function groupByFunction(profile: Profile, chains: InlineChains): CodeGroups {
  const subject = (row: number) => getFunctionSubject(profile, row);
  return { count: profile.functions.length, first: chains.first, key: chains.function, subject };
}

export function groupByLine(profile: Profile, chains: InlineChains): CodeGroups & { getFunction(key: number): number } {
  const { frames, functions, binaries, files } = profile;
  const lines = new TripleIndex();
  const key = chains.frame.map((frame, site) =>
    lines.intern(chains.function[site]!, frames.file[frame]!, frames.line[frame]!),
  );
  const getFunction = (row: number) => lines.key(row, 0);
  const subject = (row: number) => {
    const func = getFunction(row);
    if (binaries[functions.binary[func]!]!.kind === "marker") return undefined;
    const { name, binary } = getFunctionSubject(profile, func);
    const file = files[lines.key(row, 1)];
    const line = lines.key(row, 2) || undefined;
    return { name: file && line ? `${file}:${line}` : name, function: name, binary, file, line };
  };
  return { count: lines.size, first: chains.first, key, subject, getFunction };
}

/** Needs no names. Binaries with the same short name share a row, as in perf. */
export function groupByBinary({ binaries, locations }: Profile): CodeGroups {
  const numbers = new Map<string, number>();
  const keyOfBinary = binaries.map((binary) =>
    binary.kind === "marker" ? NONE : numbered(numbers, binaryName(binary)),
  );
  const names = [...numbers.keys()];
  const notCode = names.length;
  return {
    count: notCode + 1,
    first: new Int32Array(locations.length + 1).map((_, location) => location),
    key: locations.binary.map((binary) => (keyOfBinary[binary] === NONE ? notCode : keyOfBinary[binary]!)),
    subject: (row) => (row === notCode ? undefined : { name: names[row]! }),
  };
}

/** Code with no known source file has a row for each binary. */
export function groupByFile({ frames, files, locations, binaries }: Profile, chains: InlineChains): CodeGroups {
  const numbers = new Map<string, number>();
  const binaryKeys = binaries.map((binary) => numbered(numbers, binary.kind === "marker" ? "" : binaryName(binary)));
  const names = [...numbers.keys()];
  const key = chains.frame.map((frame, site) =>
    frames.file[frame] === NONE
      ? files.length + binaryKeys[locations.binary[chains.location[site]!]!]!
      : frames.file[frame]!,
  );
  const subject = (row: number) => {
    if (row < files.length) return { name: files[row]!, file: files[row]! };
    const binary = names[row - files.length];
    return binary ? { name: binary, binary } : undefined;
  };
  return { count: files.length + names.length, first: chains.first, key, subject };
}

/** A row has the innermost function and line at its address. */
export function groupByAddress(profile: Profile, chains: InlineChains): CodeGroups {
  const { locations, frames, files, binaries } = profile;
  const subject = (location: number) => {
    const { kind } = binaries[locations.binary[location]!]!;
    if (kind === "marker") return undefined;
    const site = chains.first[location + 1]! - 1;
    const { name, binary } = getFunctionSubject(profile, chains.function[site]!);
    const address = kind === "unknown" ? undefined : `0x${addressToBigInt(locations.address[location]!).toString(16)}`;
    const frame = chains.frame[site]!;
    const [file, line] = [files[frames.file[frame]!], frames.line[frame] || undefined];
    return { name: address ?? name, address, function: name, binary, file, line };
  };
  return { count: locations.length, first: chains.first, key: chains.location, subject };
}
