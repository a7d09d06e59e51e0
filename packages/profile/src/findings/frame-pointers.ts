import { NONE } from "@perfloom/records";
import { isRootFunction } from "@perfloom/runtimes";
import { isGenerated } from "../binary-name.ts";
import type { FindingContext } from "./context.ts";
import { LocationKind } from "./user-code.ts";

enum Role {
  /** A kernel frame, or an address that is not code. */
  None,
  Root,
  /** Code that has no symbol in its binary. */
  Stripped,
  Other,
}

/**
 * Returns a test for whether a stack's frame-pointer chain ends early. The kernel does not report that. A chain
 * counts as complete if it holds a function where threads begin, or if it begins with a call from stripped code,
 * as the start-up code of a stripped C library is.
 */
export function findBrokenChains(context: FindingContext): (stack: number) => boolean {
  const { stacks } = context.profile;
  const { outermostUserLocations } = context;
  const roles = classifyRoles(context);
  const isComplete = new Uint8Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    const parent = stacks.parent[stack]!;
    const role = roles[stacks.location[stack]!];
    const userCaller = parent === NONE ? NONE : outermostUserLocations[parent]!;
    const isCalledFromStripped = role !== Role.None && userCaller !== NONE && roles[userCaller] === Role.Stripped;
    const hasCompleteParent = parent !== NONE && isComplete[parent] === 1;
    if (hasCompleteParent || role === Role.Root || isCalledFromStripped) isComplete[stack] = 1;
  }
  return (stack) => !isComplete[stack];
}

/** A `Role` for each location. */
function classifyRoles({ profile, locationKinds }: FindingContext): Int32Array {
  const { locations, frames, functions, binaries } = profile;
  const functionRoles = functions.linkageName.map((name, row) => {
    if (name !== "") return isRootFunction(name) ? Role.Root : Role.Other;
    return isGenerated(binaries[functions.binary[row]!]!) ? Role.Other : Role.Stripped;
  });
  return locations.frame.map((innermost, location) => {
    if (locationKinds[location] !== LocationKind.UserCode || innermost === NONE) return Role.None;
    let frame = innermost;
    while (frames.inlinedAt[frame] !== NONE) frame = frames.inlinedAt[frame]!;
    return functionRoles[frames.function[frame]!]!;
  });
}
