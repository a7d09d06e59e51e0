import type { Binaries } from "@perfloom/binaries";
import { ByteReader, TripleIndex } from "@perfloom/bytes";
import { Machine } from "@perfloom/elf";
import { appendRows } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";

const STACK_SWITCH = /^runtime\.(systemstack|mcall|morestack|asmcgocall)(?:_noctxt)?(?:\.abi0)?$/;
const CALL_OPCODE = 0xe8;
const CALL_SIZE = 5;

/** A frame to insert: the entry point of a function, or else an unknown one. */
type MissingFrame = { readonly binary: number; readonly offset: number } | "unknown";

/**
 * Before Go 1.21 the runtime's stack switches have no frame record, so a frame-pointer chain skips their caller.
 * The call instruction in the next frame identifies it. This inserts such callers as unsymbolized locations.
 * `isNew` tells the locations whose binaries may be looked up.
 */
export async function insertSkippedGoCallers(
  profile: Profile,
  binaries: Binaries,
  isNew: (location: number) => boolean,
): Promise<Profile> {
  const { functions, frames, locations, stacks } = profile;
  const switchNames = functions.linkageName.map((name) => STACK_SWITCH.exec(name)?.[1]);
  if (switchNames.every((name) => name === undefined)) return profile;

  const missingByStack = new Map<number, readonly MissingFrame[]>();
  for (let stack = 0; stack < stacks.length; stack++) {
    const location = stacks.location[stack]!;
    const switchName = switchNames[frames.function[locations.frame[location]!]!];
    const caller = stacks.location[stacks.parent[stack]!];
    if (!switchName || caller === undefined || !isNew(caller)) continue;
    if (locations.binary[caller] !== locations.binary[location]) continue;
    const missing = await findMissingFrames(profile, binaries, caller, switchName);
    if (missing.length > 0) missingByStack.set(stack, missing);
  }
  return missingByStack.size > 0 ? insertFrames(profile, missingByStack) : profile;
}

/** The frames between the location `caller` and a stack switch, outermost first. */
async function findMissingFrames(
  profile: Profile,
  binaries: Binaries,
  caller: number,
  switchName: string,
): Promise<MissingFrame[]> {
  const { locations } = profile;
  const binary = locations.binary[caller]!;
  const image = await binaries.image(profile.binaries[binary]!);
  if ("problem" in image || image.machine !== Machine.X86_64) return [];
  const address = locations.address[caller]!;
  const code = image.code(address + 1 - CALL_SIZE, CALL_SIZE);
  if (code.length < CALL_SIZE) return [];
  const target = address + 1 + new ByteReader(code).seek(1).i32();
  const callee = code[0] === CALL_OPCODE ? (await image.symbols()).at(target) : undefined;
  // Only direct calls enter a stack switch.
  if (callee?.address !== target) return ["unknown"];
  if (STACK_SWITCH.exec(callee.name)?.[1] === switchName) return [];
  const skipped = { binary, offset: locations.offset[caller]! + (target - address) };
  // A function calls morestack before it has a frame record, so it is skipped too.
  return switchName === "morestack" ? [skipped, "unknown"] : [skipped];
}

function insertFrames(profile: Profile, missingByStack: ReadonlyMap<number, readonly MissingFrame[]>): Profile {
  const { locations, stacks, samples } = profile;
  const binaries = [...profile.binaries];
  let unknownBinary = binaries.findIndex(({ kind }) => kind === "unknown");
  const locationRows = new Map(
    Array.from(locations.binary, (binary, row) => [`${binary} ${locations.offset[row]}`, row]),
  );
  const added: { binary: number; offset: number }[] = [];
  const internLocation = (frame: MissingFrame) => {
    if (frame === "unknown" && unknownBinary < 0)
      unknownBinary = binaries.push({ kind: "unknown", path: "[unknown]" }) - 1;
    const { binary, offset } = frame === "unknown" ? { binary: unknownBinary, offset: 0 } : frame;
    return locationRows.getOrInsertComputed(
      `${binary} ${offset}`,
      () => locations.length + added.push({ binary, offset }) - 1,
    );
  };

  const newStacks = new TripleIndex();
  const newRows = new Int32Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    let parent = newRows[stacks.parent[stack]!] ?? NONE;
    for (const frame of missingByStack.get(stack) ?? []) parent = newStacks.intern(parent, internLocation(frame), 0);
    newRows[stack] = newStacks.intern(parent, stacks.location[stack]!, 0);
  }
  const [parent, location] = [newStacks.column(0), newStacks.column(1)];
  const binary = Int32Array.from(added, (frame) => frame.binary);
  const offset = Float64Array.from(added, (frame) => frame.offset);
  return {
    ...profile,
    binaries,
    locations: appendRows("locations", locations, added.length, { binary, offset, address: offset }),
    stacks: { length: parent.length, parent, location },
    samples: { ...samples, stack: samples.stack.map((stack) => newRows[stack]!) },
  };
}
