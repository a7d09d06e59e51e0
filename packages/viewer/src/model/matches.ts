import { NONE } from "@perfloom/records";
import { type CallTable, findInnermostCalls } from "./call-table.ts";
import type { CallTree, TreeNode } from "./call-tree.ts";

/** For each function, 1 if one of its `texts` contains `query`, regardless of case. */
export function matchText(texts: readonly (readonly string[])[], query: string): Uint8Array {
  const lowerCaseQuery = query.toLowerCase();
  return Uint8Array.from(texts[0]!, (_, func) =>
    Number(texts.some((column) => column[func]!.toLowerCase().includes(lowerCaseQuery))),
  );
}

/** The functions that a search found, and the samples that have one on their stack. */
export class Matches {
  /** By function. */
  readonly isMatch: Uint8Array;
  readonly #calls: CallTable;
  readonly #innermost: Int32Array;
  readonly #callerMarks = new WeakMap<CallTree, Uint8Array>();

  constructor(calls: CallTable, isMatch: Uint8Array) {
    this.isMatch = isMatch;
    this.#calls = calls;
    this.#innermost = findInnermostCalls(calls, isMatch);
  }

  /** Each matching sample counts once. `amounts` is by row of `samples`. */
  sumAmounts(amounts: Float64Array): number {
    const { leaf } = this.#calls;
    return amounts.reduce((sum, amount, row) => (this.#innermost[leaf[row]!] === NONE ? sum : sum + amount), 0);
  }

  /** Whether `node` or any node below it matches, without expanding it. `amounts` are those of `tree`. */
  hasMatchWithin(tree: CallTree, node: TreeNode, amounts: Float64Array): boolean {
    if (this.isMatch[node.func]) return true;
    if (tree.isInverted) return tree.sumCalls(node, (call) => this.#innermost[call] !== NONE) > 0;
    const below = this.#callerMarks.getOrInsertComputed(tree, () => this.#markCallers(tree, amounts));
    return tree.sumCalls(node, (call) => below[call] !== 0) > 0;
  }

  /** For each call, nonzero if it leads to a matching call that has a cost. */
  #markCallers({ shape }: CallTree, amounts: Float64Array): Uint8Array {
    const weigh = shape.getWeigher(amounts);
    const marks = new Uint8Array(shape.calls.length);
    for (let call = marks.length - 1; call > 0; call--) {
      if (marks[call] || (this.#innermost[call] === call && weigh(call) !== 0)) marks[shape.parent[call]!] = 1;
    }
    return marks;
  }
}
