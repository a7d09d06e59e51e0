import { NONE, type Profile } from "@perfloom/records";
import { compactProfile } from "../tables/compact.ts";

/** Takes the marked functions out of every stack. A sample that would have no stack left keeps its own location. */
export function hideFunctions(profile: Profile, hidden: Uint8Array): Profile {
  const { frames, locations, stacks, samples } = profile;
  // For each frame, itself or else the nearest one that it was inlined into and that stays.
  const visible = new Int32Array(frames.length);
  const inlinedAt = new Int32Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    inlinedAt[frame] = visible[frames.inlinedAt[frame]!] ?? NONE;
    visible[frame] = hidden[frames.function[frame]!] ? inlinedAt[frame]! : frame;
  }

  // The same for stacks. A hidden stack stays in the table, for a sample that has no other.
  const visibleStack = new Int32Array(stacks.length);
  const parent = new Int32Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    parent[stack] = visibleStack[stacks.parent[stack]!] ?? NONE;
    visibleStack[stack] = visible[locations.frame[stacks.location[stack]!]!] === NONE ? parent[stack]! : stack;
  }

  const orVisible = (rows: Int32Array) => (own: number) => (rows[own] === NONE ? own : rows[own]!);
  return compactProfile({
    ...profile,
    frames: { ...frames, inlinedAt },
    locations: { ...locations, frame: locations.frame.map(orVisible(visible)) },
    stacks: { ...stacks, parent },
    samples: { ...samples, stack: samples.stack.map(orVisible(visibleStack)) },
    // Stacks with hidden roots would pass for broken chains of frame pointers.
    diagnostics: { ...profile.diagnostics, chainedSamples: 0 },
  });
}
