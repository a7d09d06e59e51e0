import { NONE, type Profile } from "@perfloom/records";
import { getLeafLabel } from "../waits/stacks.ts";
import { withRecordedCounts } from "./context.ts";

export interface Coverage {
  /** Of all events. */
  readonly samples: number;
  /** The shares of them whose own address has a function's name, and a source line. */
  readonly named: number;
  readonly withLines: number;
}

/** How much of a symbolized profile has names and lines. */
export function coverage(profile: Profile): Coverage {
  const { samples, stacks, locations, frames, functions } = withRecordedCounts(profile);
  let [all, named, withLines] = [0, 0, 0];
  for (let row = 0; row < samples.length; row++) {
    const count = samples.count[row]!;
    const leaf = samples.stack[row]!;
    const stack = getLeafLabel(profile, leaf) && stacks.parent[leaf] !== NONE ? stacks.parent[leaf]! : leaf;
    const frame = locations.frame[stacks.location[stack]!]!;
    all += count;
    if (frame === NONE) continue;
    if (functions.linkageName[frames.function[frame]!]) named += count;
    if (frames.line[frame]! > 0) withLines += count;
  }
  return { samples: all, named: all && named / all, withLines: all && withLines / all };
}
