import { NONE, type Profile } from "@perfloom/records";
import { scaleDiagnostics } from "../merge/diagnostics.ts";
import { compactProfile } from "../tables/compact.ts";

const FOCUSED = 1;
const DROPPED = 2;

/** Keeps the samples whose stacks hold a function marked in `focus`, if given, and none marked in `drop`. */
export function filterSamples(profile: Profile, focus?: Uint8Array, drop?: Uint8Array): Profile {
  const { frames, locations, stacks, samples } = profile;
  const frameMarks = new Uint8Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    const func = frames.function[frame]!;
    const caller = frames.inlinedAt[frame]!;
    const own = (!focus || focus[func] ? FOCUSED : 0) | (drop?.[func] ? DROPPED : 0);
    frameMarks[frame] = caller === NONE ? own : own | frameMarks[caller]!;
  }
  const stackMarks = new Uint8Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    const parent = stacks.parent[stack]!;
    const own = frameMarks[locations.frame[stacks.location[stack]!]!]!;
    stackMarks[stack] = parent === NONE ? own : own | stackMarks[parent]!;
  }

  return keepSamples(
    profile,
    Uint8Array.from(samples.stack, (stack) => Number(stackMarks[stack] === FOCUSED)),
  );
}

/** Keeps the rows of `samples` that have a 1 in `kept`. `totalCount` is the number of samples before any were removed. */
export function keepSamples(profile: Profile, kept: Uint8Array, totalCount = countSamples(profile)): Profile {
  const compacted = compactProfile(profile, kept);
  const fraction = totalCount === 0 ? 1 : countSamples(compacted) / totalCount;
  return { ...compacted, diagnostics: scaleDiagnostics(compacted.diagnostics, fraction) };
}

export function countSamples({ samples }: Profile): number {
  return samples.count.reduce((sum, count) => sum + count, 0);
}
