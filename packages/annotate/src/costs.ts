import { createKeys, sumByKey } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import type { AnnotatedFunction, Listing } from "./types.ts";

/**
 * `listing` with the costs that one event of `profile` has in it. `profile` may hold any selection of samples, but
 * must number its locations like the profile that the listing was made from.
 */
export function applyCosts(listing: Listing, profile: Profile, event = 0): AnnotatedFunction {
  const { lines, instructions } = listing;
  const functionKey = lines.length;
  const lineKeys = new Map<number, number[]>();
  for (const [index, { locations = [] }] of lines.entries()) {
    const chain = [];
    for (let key: number | undefined = index; key !== undefined; key = lines[key]!.parentIndex) chain.push(key);
    chain.push(functionKey);
    chain.reverse();
    for (const location of locations) lineKeys.set(location, chain);
  }
  const instructionKeys = new Map<number, number[]>();
  for (const [index, { locations = [] }] of instructions.entries()) {
    for (const location of locations) instructionKeys.set(location, [index]);
  }
  const sum = (keyCount: number, keys: Map<number, number[]>) =>
    sumByKey(profile, createKeys(profile.locations.length, keyCount, keys), event);
  const [byLine, byInstruction] = [sum(lines.length + 1, lineKeys), sum(instructions.length, instructionKeys)];

  // Inlined lines follow their call, so one backward pass sums them.
  const inlined = new Float64Array(lines.length);
  const own = { samples: 0, self: 0, inlined: 0, total: byLine.total[functionKey]! };
  for (let index = lines.length - 1; index >= 0; index--) {
    const { parentIndex, function: name } = lines[index]!;
    const self = byLine.self[index]!;
    if (parentIndex !== undefined) inlined[parentIndex]! += self + inlined[index]!;
    // A recursive function may be inlined into itself.
    if (name === listing.name) own.samples += byLine.samples[index]!;
    own[name === listing.name ? "self" : "inlined"] += self;
  }
  const getCosts = ({ samples, self, total }: typeof byLine, index: number) => ({
    samples: samples[index]!,
    self: self[index]!,
    total: total[index]!,
  });
  return {
    ...listing,
    ...own,
    lines: lines.map(({ locations: _, ...line }, index) => ({
      ...line,
      ...getCosts(byLine, index),
      inlined: inlined[index]!,
    })),
    instructions: instructions.map(({ locations: _, ...instruction }, index) => ({
      ...instruction,
      ...getCosts(byInstruction, index),
    })),
  };
}
