import { totalByStack } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { type CallTable, findInnermostCalls, ROOT_CALL } from "./call-table.ts";
import type { SampleRanges } from "./sample-ranges.ts";
import type { PathReference } from "./state.ts";

/** Gives the weight of a call, or of a row of `samples`. */
export type Weigher = (index: number) => number;

/**
 * Where the stacks start in a call tree. With a `root` function, each stack is split at that function's innermost call:
 * what follows is its callees, and what precedes is its callers, recursive ones included. So the root's self and total
 * costs are those of the function.
 */
export class TreeShape {
  readonly calls: CallTable;
  /** A function, or `NONE`. */
  readonly root: number;
  /** As `calls.parent`, but the calls of `root` are children of `ROOT_CALL`. */
  readonly parent: Int32Array;
  /** For each row of `samples`, the call that its inverted path starts from, or `NONE` if it lacks `root`. */
  readonly anchor: Int32Array;
  /** The children of `ROOT_CALL` that are in the tree. */
  readonly topCalls: number[] = [];
  readonly #ranges: SampleRanges;
  readonly #weighers = new WeakMap<Float64Array, Weigher>();

  constructor(calls: CallTable, ranges: SampleRanges, root: number) {
    this.#ranges = ranges;
    this.calls = calls;
    this.root = root;
    this.parent = calls.parent;
    this.anchor = calls.leaf;
    if (root === NONE) {
      for (let call = ROOT_CALL + 1; call < calls.length; call = calls.end[call]!) this.topCalls.push(call);
      return;
    }
    const isRoot = new Uint8Array(root + 1).fill(1, root);
    const innermost = findInnermostCalls(calls, isRoot);
    this.parent = calls.parent.slice();
    for (let call = calls.function.indexOf(root); call >= 0; call = calls.function.indexOf(root, call + 1)) {
      this.parent[call] = ROOT_CALL;
      this.topCalls.push(call);
    }
    this.anchor = calls.leaf.map((leaf) => innermost[leaf]!);
  }

  /** The weight of a call is the sum of the `amounts` of the samples under it. */
  getWeigher(amounts: Float64Array): Weigher {
    return this.#weighers.getOrInsertComputed(amounts, () => {
      if (this.root === NONE) return this.#ranges.createWeigher(amounts);
      const { leaf, length } = this.calls;
      const tables = { samples: { length: leaf.length, stack: leaf }, stacks: { length, parent: this.parent } };
      const totals = totalByStack(tables as Profile, amounts);
      return (call) => totals[call]!;
    });
  }

  /** The functions of a path, starting at the top of its tree. */
  resolvePath([start, length]: PathReference, isInverted: boolean): number[] {
    const path = [];
    for (let call = start; call > ROOT_CALL && call < this.calls.length && path.length < length;) {
      path.push(this.calls.function[call]!);
      call = this.calls.parent[call]!;
    }
    return isInverted ? path : path.reverse();
  }

  /** For each row of `samples`, 1 if it is in the tree, and under `path` in the given direction. */
  selectSamples(path: readonly number[], isInverted: boolean): Uint8Array {
    const { anchor, calls } = this;
    const isSelected = new Uint8Array(anchor.length);
    const depths = isInverted || path.length === 0 ? undefined : this.#matchPath(path);
    for (let row = 0; row < anchor.length; row++) {
      let call = anchor[row]!;
      if (call === NONE) continue;
      let depth = depths?.[calls.leaf[row]!] ?? 0;
      for (; isInverted && depth < path.length && calls.function[call] === path[depth]; depth++) {
        call = calls.parent[call]!;
      }
      isSelected[row] = Number(depth === path.length);
    }
    return isSelected;
  }

  /** For each call, how many functions of `path` lead to it, or `NONE` if it is off the path. */
  #matchPath(path: readonly number[]): Int32Array {
    const depths = new Int32Array(this.calls.length);
    for (let call = 1; call < depths.length; call++) {
      const depth = depths[this.parent[call]!]!;
      if (depth === NONE || depth === path.length) depths[call] = depth;
      else depths[call] = this.calls.function[call] === path[depth] ? depth + 1 : NONE;
    }
    return depths;
  }
}
