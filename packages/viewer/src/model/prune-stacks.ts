import { lastAtOrBelow } from "@perfloom/bytes";
import { type Preorder, preorder } from "@perfloom/profile";
import { NONE, type Profile, type StackTable } from "@perfloom/records";

export interface PrunedStacks {
  readonly order: Preorder;
  /** The profile, or a selection of its samples, on these stacks. */
  apply(profile: Profile): Profile;
}

/**
 * Keeps the stacks at the locations with a 1 in `isKept`, their direct callers and callees, and the roots. Every cost of
 * those locations, and of the calls from and to them, is then what it was, on a table that is usually far smaller.
 * The rows of `stacks` must be in preorder, as in a page: the descendants of a stack end at its `end`.
 */
export function pruneStacks({ stacks, samples }: Profile, end: Int32Array, isKept: Uint8Array): PrunedStacks {
  const kept = listKeptStacks(stacks, end, isKept);
  const parent = new Int32Array(kept.length);
  // From each boundary to the next, stacks have one nearest kept ancestor.
  const [boundaries, nearestRows] = [new Int32Array(2 * kept.length), new Int32Array(2 * kept.length)];
  let boundaryCount = 0;
  for (let row = 0, open: number = NONE; row <= kept.length; open = row++) {
    const stack = row < kept.length ? kept[row]! : stacks.length;
    for (; open !== NONE && end[kept[open]!]! <= stack; open = parent[open]!) {
      boundaries[boundaryCount] = end[kept[open]!]!;
      nearestRows[boundaryCount++] = parent[open]!;
    }
    if (row === kept.length) break;
    parent[row] = open;
    boundaries[boundaryCount] = stack;
    nearestRows[boundaryCount++] = row;
  }
  const pruned = { length: kept.length, parent, location: kept.map((stack) => stacks.location[stack]!) };
  const stack = samples.stack.map((row) => nearestRows[lastAtOrBelow(boundaries, row)]!);
  return {
    order: preorder(pruned),
    apply: (profile) => ({ ...profile, stacks: pruned, samples: { ...profile.samples, stack } }),
  };
}

/** In ascending order. */
function listKeptStacks({ length, parent, location }: StackTable, end: Int32Array, isKept: Uint8Array): Int32Array {
  const kept: number[] = [];
  for (let root = 0; root < length; root = end[root]!) kept.push(root);
  for (let stack = 0; stack < length; stack++) {
    if (isKept[location[stack]!] === 0) continue;
    kept.push(stack, Math.max(parent[stack]!, 0));
    for (let callee = stack + 1; callee < end[stack]!; callee = end[callee]!) kept.push(callee);
  }
  return new Int32Array(kept).sort().filter((stack, index, sorted) => index === 0 || stack !== sorted[index - 1]);
}
