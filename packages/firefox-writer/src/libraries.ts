import { binaryName } from "@perfloom/profile";
import { type Binary, IMAGE_KINDS, NONE, type Profile } from "@perfloom/records";

/** How the Firefox Profiler identifies a binary in its requests to a symbol server. */
export interface Library {
  readonly debugName: string;
  readonly breakpadId: string;
  /** Subtract it from `locations.address` or `nativeSymbols.start` to get the address in the file. */
  readonly addressBase: number;
}

/** Linkers align an image's base to at least this, and keep a segment's address within this of its file offset. */
const BASE_ALIGNMENT = 2 ** 20;
const GUID_DIGITS = 32;

/** One entry for each of `profile.binaries`, in the order of the file's `libs`. */
export function getLibraries({ binaries, locations, nativeSymbols }: Profile): Library[] {
  const bases = new Float64Array(binaries.length).fill(Number.POSITIVE_INFINITY);
  for (let row = 0; row < locations.length; row++) {
    const binary = locations.binary[row]!;
    const address = locations.address[row]!;
    const symbol = locations.nativeSymbol[row]!;
    const start = symbol === NONE ? address : nativeSymbols.start[symbol]!;
    const base = IMAGE_KINDS.has(binaries[binary]!.kind) ? address - locations.offset[row]! : start;
    bases[binary] = Math.min(bases[binary]!, base, start);
  }
  return binaries.map((binary, row) => ({
    debugName: binaryName(binary),
    breakpadId: getBreakpadId(binary, row),
    addressBase: Number.isFinite(bases[row]) ? Math.max(bases[row]! - (bases[row]! % BASE_ALIGNMENT), 0) : 0,
  }));
}

/** The build id's first 16 bytes as a little-endian GUID, and an age of 0. Without a build id, `row` keeps it unique. */
function getBreakpadId({ buildId }: Binary, row: number): string {
  const digits = (buildId ?? row.toString(16).padStart(GUID_DIGITS, "0")).padEnd(GUID_DIGITS, "0");
  const swapBytes = (start: number, end: number) => digits.slice(start, end).match(/../g)!.reverse().join("");
  return `${swapBytes(0, 8)}${swapBytes(8, 12)}${swapBytes(12, 16)}${digits.slice(16, GUID_DIGITS)}0`.toUpperCase();
}
