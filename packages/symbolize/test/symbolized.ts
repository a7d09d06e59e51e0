import { readFileSync } from "node:fs";
import { localBinaries } from "@perfloom/binaries";
import { ElfFile, SegmentType } from "@perfloom/elf";
import { ProfileBuilder } from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import { symbolize } from "@perfloom/symbolize";
import { createBinary } from "@perfloom/testing/llvm-reference";

export function createProfile(binary: Binary, offsets: readonly number[]): Profile {
  const builder = new ProfileBuilder();
  builder.binaries.push(binary);
  for (const offset of offsets) builder.location(0, offset);
  return builder.finish();
}

export function getFileOffsets(path: string, addresses: readonly number[]): number[] {
  const loads = new ElfFile(readFileSync(path)).segments.filter(({ type }) => type === SegmentType.Load);
  return addresses.map((address) => {
    const segment = loads.findLast((load) => load.address <= address)!;
    return address - segment.address + segment.offset;
  });
}

/** A symbolized profile with a location for each of these distinct ELF addresses. */
export function symbolizeAddresses(path: string, addresses: readonly number[]): Promise<Profile> {
  return symbolize(createProfile(createBinary(path), getFileOffsets(path, addresses)), { binaries: localBinaries() });
}

/** A location's frames, innermost first. */
export function getLocationFrames({ locations, frames, functions, files }: Profile, location: number) {
  const found = [];
  for (let frame = locations.frame[location]!; frame !== NONE; frame = frames.inlinedAt[frame]!) {
    const row = frames.function[frame]!;
    found.push({
      row,
      name: functions.name[row]!,
      linkageName: functions.linkageName[row]!,
      file: files[frames.file[frame]!] ?? "",
      line: frames.line[frame]!,
      inlined: frames.inlinedAt[frame] !== NONE,
    });
  }
  return found;
}
