import { NONE, type Profile } from "@perfloom/records";
import { isKernel } from "../kernel-code.ts";

/** What each location holds, as far as user stacks are concerned. */
export enum LocationKind {
  /** Kernel code, or a marker. */
  Other,
  /** An address that no mapping covers. */
  Unmapped,
  UserCode,
}

export function classifyLocations({ binaries, locations, frames, functions, diagnostics }: Profile): Int32Array {
  const kinds = binaries.map((binary) => {
    const { kind } = binary;
    if (kind === "marker" || isKernel(binary)) return LocationKind.Other;
    return kind === "unknown" ? LocationKind.Unmapped : LocationKind.UserCode;
  });
  for (const { binary, code } of diagnostics.binaries) if (code === "kernel-hidden") kinds[binary] = LocationKind.Other;
  return locations.binary.map((binary, location) => {
    const frame = locations.frame[location]!;
    // An imported frame has a name and no mapping.
    const isImported =
      kinds[binary] === LocationKind.Unmapped && frame !== NONE && functions.linkageName[frames.function[frame]!];
    return isImported ? LocationKind.Other : kinds[binary]!;
  });
}

/** For each stack, its outermost location in mapped user code, or `NONE`. */
export function findOutermostUserLocations({ stacks }: Profile, kinds: Int32Array): Int32Array {
  const outermost = new Int32Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    const inherited = stacks.parent[stack] === NONE ? NONE : outermost[stacks.parent[stack]!]!;
    const location = stacks.location[stack]!;
    outermost[stack] = inherited === NONE && kinds[location] === LocationKind.UserCode ? location : inherited;
  }
  return outermost;
}
