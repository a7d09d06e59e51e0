import { createTable, preorder } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { removeUnusedNames } from "./unused-names.ts";

/**
 * Blanks the columns that the page does not read. The rows of `binaries`, `files` and `nativeSymbols` keep their
 * indices, by which the page asks for code. Addresses stay only if `hasCode`.
 */
export function reduceProfile(given: Profile, hasCode: boolean): Profile {
  const profile = sortStacks(removeUnusedNames(given));
  const { functions, frames, locations, nativeSymbols, timeline } = profile;
  const { binary, frame, address, nativeSymbol } = locations;
  return {
    ...profile,
    // Only whether a function has a linkage name matters.
    functions: { ...functions, linkageName: functions.linkageName.map((name) => name && "-") },
    frames: { ...frames, discriminator: new Int32Array(frames.length) },
    nativeSymbols: hasCode ? nativeSymbols : createTable("nativeSymbols", 0),
    locations: createTable("locations", locations.length, { binary, frame, ...(hasCode && { address, nativeSymbol }) }),
    timeline: timeline && { ...timeline, cpu: new Int32Array(timeline.length) },
  };
}

/** In preorder, the parent column compresses to almost nothing, and every walk reads memory in sequence. */
function sortStacks(profile: Profile): Profile {
  const { stacks, samples } = profile;
  const order = preorder(stacks).stack;
  const positions = new Int32Array(stacks.length);
  const sorted = createTable("stacks", stacks.length);
  for (let position = 0; position < order.length; position++) {
    const stack = order[position]!;
    const parent = stacks.parent[stack]!;
    positions[stack] = position;
    sorted.parent[position] = parent === NONE ? NONE : positions[parent]!;
    sorted.location[position] = stacks.location[stack]!;
  }
  return {
    ...profile,
    stacks: sorted,
    samples: { ...samples, stack: samples.stack.map((stack) => positions[stack]!) },
  };
}
