import type { Binaries, Image, Symbols } from "@perfloom/binaries";
import { type Address, ByteReader, indicesByKey } from "@perfloom/bytes";
import { DebugInfo } from "@perfloom/dwarf";
import { appendRows } from "@perfloom/profile";
import { BranchKind, IMAGE_KINDS, type LocationTable, NONE, type Profile } from "@perfloom/records";
import { getBaseFunctionName } from "./symbol-names.ts";

interface Code {
  readonly image: Image;
  readonly symbols: Symbols;
}

const X86_MACHINES = [3, 62];
const AARCH64 = 183;
const PPC64 = 21;
const COLD_PIECE = /\.cold(\.\d+)?$/;

/**
 * Adds what only the binaries can tell about branch records: which branches are jumps, calls and
 * returns, and a location for each source line of the functions that ranges lie in.
 */
export async function addBranchDetail(profile: Profile, binaries: Binaries): Promise<Profile> {
  const { locations, branches, ranges } = profile;
  const isUnsymbolized = (location: number) => locations.frame[location] === NONE;
  const isNewBranch = (row: number) => isUnsymbolized(branches.from[row]!) || isUnsymbolized(branches.to[row]!);
  const branchEnds = [branches.from, branches.to].flatMap((ends) => [...ends.filter((_, row) => isNewBranch(row))]);
  const rangeStarts = ranges.first.filter((first, row) => isUnsymbolized(first) || isUnsymbolized(ranges.last[row]!));
  const code = new Map<number, Code>();
  for (const row of new Set([...branchEnds, ...rangeStarts].map((location) => locations.binary[location]!))) {
    const binary = profile.binaries[row]!;
    const image = IMAGE_KINDS.has(binary.kind) ? await binaries.image(binary) : undefined;
    if (image && !("problem" in image)) code.set(row, { image, symbols: await image.symbols() });
  }

  const kind = branches.kind.map((known, row) =>
    isNewBranch(row) ? classifyBranch(locations, code, branches.from[row]!, branches.to[row]!) : known,
  );
  const added: [binary: number, offset: number][] = [];
  const getLocations = indicesByKey(locations.binary, profile.binaries.length);
  const getOffset = (location: number) => locations.offset[location]!;
  const startsByBinary = Map.groupBy(rangeStarts, (location) => locations.binary[location]!);
  for (const [binary, starts] of [...startsByBinary].sort(([a], [b]) => a - b)) {
    const found = code.get(binary);
    if (!found) continue;
    const known = new Set(Array.from(getLocations(binary), getOffset));
    const offsets = await findLineOffsets(found, Float64Array.from(starts, getOffset).sort());
    for (const offset of offsets) if (!known.has(offset)) added.push([binary, offset]);
  }
  return { ...profile, branches: { ...branches, kind }, locations: appendLocations(locations, added) };
}

function classifyBranch(locations: LocationTable, code: ReadonlyMap<number, Code>, from: number, to: number): number {
  const [source, target] = [from, to].map((location) => {
    const found = code.get(locations.binary[location]!);
    const address = found?.image.addressOf(locations.offset[location]!);
    return found && address !== undefined ? { ...found, address, symbol: found.symbols.at(address) } : undefined;
  });
  if (source && isReturn(source.image, source.address)) return BranchKind.RETURN;
  if (!target?.symbol) return BranchKind.UNKNOWN;
  if (target.address === target.symbol.address && !COLD_PIECE.test(target.symbol.name)) return BranchKind.CALL;
  if (!source?.symbol || source.image !== target.image) return BranchKind.UNKNOWN;
  const staysInFunction = getBaseFunctionName(source.symbol.name) === getBaseFunctionName(target.symbol.name);
  return staysInFunction ? BranchKind.JUMP : BranchKind.UNKNOWN;
}

/** By its ends alone, the return from a recursive call looks like a jump. */
function isReturn(image: Image, address: Address): boolean {
  const bytes = image.code(address, 4);
  if (X86_MACHINES.includes(image.machine)) {
    // ret, with or without a count, after the rep or bnd prefix if there is one.
    const opcode = bytes[0] === 0xf3 || bytes[0] === 0xf2 ? bytes[1] : bytes[0];
    return opcode === 0xc3 || opcode === 0xc2;
  }
  if (bytes.length < 4) return false;
  const word = new ByteReader(bytes).u32();
  // ret and its authenticating forms; blr in either byte order.
  if (image.machine === AARCH64) return word >>> 16 === 0xd65f;
  return image.machine === PPC64 && (word === 0x4e800020 || word === 0x2000804e);
}

/** The offsets at which source lines start, in the functions that hold these ascending offsets. */
async function findLineOffsets({ image, symbols }: Code, offsets: Float64Array): Promise<number[]> {
  const sections = await image.debugSections();
  if (!sections) return [];
  const debugInfo = new DebugInfo(sections);
  const found: number[] = [];
  let doneUpTo = Number.NEGATIVE_INFINITY;
  for (const offset of offsets) {
    const address = offset < doneUpTo ? undefined : image.addressOf(offset);
    const symbol = address === undefined ? undefined : symbols.at(address);
    if (!symbol) continue;
    const bias = offset - address!;
    const end = symbol.address + symbol.size;
    for (const start of debugInfo.lineStarts(symbol.address, end)) found.push(start + bias);
    doneUpTo = end + bias;
  }
  return found;
}

function appendLocations(locations: LocationTable, added: readonly [binary: number, offset: number][]): LocationTable {
  const binary = Int32Array.from(added, ([binary]) => binary);
  const offset = Float64Array.from(added, ([, offset]) => offset);
  return appendRows("locations", locations, added.length, { binary, offset, address: offset });
}
