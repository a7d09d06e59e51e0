import { withRoom } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import { ROOT_CALL } from "./call-table.ts";
import type { PathReference } from "./state.ts";
import type { TreeShape, Weigher } from "./tree-shape.ts";

/** One path of functions. */
export interface TreeNode {
  /** `NONE` at the top. */
  readonly func: number;
  readonly parent: TreeNode | undefined;
  readonly depth: number;
  /** From `start` to `end`, pairs of a call of `func` and a weight index: that call, or if inverted, a row of `samples`. */
  entries: Int32Array;
  start: number;
  end: number;
  total: number;
  /** Heaviest first. Undefined until `getChildren`. */
  children: TreeNode[] | undefined;
}

/** Calls merged by their path of functions. A node's children are computed on first use, so only what is shown costs time. */
export class CallTree {
  readonly shape: TreeShape;
  readonly isInverted: boolean;
  readonly top: TreeNode;
  readonly #weigh: Weigher;
  readonly #weighIncluded: Weigher;
  /** By function, while one node is expanded. */
  readonly #childByFunction: (TreeNode | undefined)[];
  #candidates = new Int32Array(1024);

  /** `amounts` and `included` are by row of `samples`. Nodes can be weighed by any samples that are nonzero in `included`. */
  constructor(shape: TreeShape, isInverted: boolean, functionCount: number, amounts: Float64Array, included = amounts) {
    this.shape = shape;
    this.isInverted = isInverted;
    this.#weigh = this.#getWeigher(amounts);
    this.#weighIncluded = this.#getWeigher(included);
    this.#childByFunction = new Array(functionCount).fill(undefined);
    this.top = createNode(NONE, undefined);
    this.#merge(this.top, this.#listTopEntries());
    this.top.total = this.top.children!.reduce((sum, { total }) => sum + total, 0);
  }

  getChildren(node: TreeNode): TreeNode[] {
    if (!node.children) this.#merge(node, this.isInverted ? this.#listCallers(node) : this.#listCallees(node));
    return node.children!;
  }

  /** The sum of `amounts`, which is by row of `samples`, over the node's samples. */
  weigh(node: TreeNode, amounts: Float64Array): number {
    if (node === this.top) return amounts.reduce((sum, amount) => sum + amount, 0);
    return sumEntries(node, this.#getWeigher(amounts));
  }

  /** The part of a node's total that its function spent itself; if inverted, the first function of its path. */
  getSelf(node: TreeNode): number {
    if (node === this.top) return 0;
    if (!this.isInverted) return this.getChildren(node).reduce((rest, { total }) => rest - total, node.total);
    const { anchor, calls } = this.shape;
    return sumEntries(node, this.#weigh, (_, row) => anchor[row] === calls.leaf[row]);
  }

  /** The part of a node's total that is in the calls for which `test` holds. */
  sumCalls(node: TreeNode, test: (call: number) => boolean): number {
    return sumEntries(node, this.#weigh, test);
  }

  findNode(path: readonly number[]): TreeNode | undefined {
    let node: TreeNode | undefined = this.top;
    for (const func of path) node = node && this.getChildren(node).find((child) => child.func === func);
    return node;
  }

  createReference({ entries, start, depth }: TreeNode, skip = 0): PathReference {
    if (depth === 0) return [ROOT_CALL, 0, skip];
    return [this.isInverted ? this.shape.anchor[entries[start + 1]!]! : entries[start]!, depth, skip];
  }

  #getWeigher(amounts: Float64Array): Weigher {
    return this.isInverted ? (row) => amounts[row]! : this.shape.getWeigher(amounts);
  }

  /** These three write entries to `#candidates`, and return the length that they take. */
  #listTopEntries(): number {
    const { anchor, topCalls } = this.shape;
    let length = 0;
    for (let position = 0; position < (this.isInverted ? anchor : topCalls).length; position++) {
      const index = this.isInverted ? position : topCalls[position]!;
      if (this.#weighIncluded(index) !== 0)
        length = this.#addCandidate(length, this.isInverted ? anchor[index]! : index, index);
    }
    return length;
  }

  #listCallers({ entries, start, end }: TreeNode): number {
    const { parent } = this.shape.calls;
    let length = 0;
    for (let index = start; index < end; index += 2) {
      const caller = parent[entries[index]!]!;
      if (caller !== ROOT_CALL) length = this.#addCandidate(length, caller, entries[index + 1]!);
    }
    return length;
  }

  #listCallees({ entries, start, end }: TreeNode): number {
    const { parent, calls } = this.shape;
    let length = 0;
    for (let index = start; index < end; index += 2) {
      const call = entries[index]!;
      for (let callee = call + 1; callee < calls.end[call]!; callee = calls.end[callee]!) {
        if (parent[callee] === call && this.#weighIncluded(callee) !== 0)
          length = this.#addCandidate(length, callee, callee);
      }
    }
    return length;
  }

  #addCandidate(length: number, call: number, weightIndex: number): number {
    if (length === this.#candidates.length) this.#candidates = withRoom(this.#candidates, length + 2);
    this.#candidates[length] = call;
    this.#candidates[length + 1] = weightIndex;
    return length + 2;
  }

  /** Groups the candidates by function, with a counting sort. */
  #merge(node: TreeNode, length: number): void {
    const candidates = this.#candidates;
    const functions = this.shape.calls.function;
    const childByFunction = this.#childByFunction;
    const children: TreeNode[] = [];
    for (let index = 0; index < length; index += 2) {
      const func = functions[candidates[index]!]!;
      let child = childByFunction[func];
      if (!child) {
        child = childByFunction[func] = createNode(func, node);
        children.push(child);
      }
      child.end += 2;
      child.total += this.#weigh(candidates[index + 1]!);
    }
    const entries = new Int32Array(length);
    let offset = 0;
    for (const child of children) {
      child.entries = entries;
      child.start = offset;
      offset += child.end;
      child.end = child.start;
    }
    for (let index = 0; index < length; index += 2) {
      const child = childByFunction[functions[candidates[index]!]!]!;
      entries[child.end++] = candidates[index]!;
      entries[child.end++] = candidates[index + 1]!;
    }
    for (const { func } of children) childByFunction[func] = undefined;
    node.children = children.filter(({ total }) => total > 0).sort((a, b) => b.total - a.total || a.func - b.func);
  }
}

const NO_ENTRIES = new Int32Array(0);

function createNode(func: number, parent: TreeNode | undefined): TreeNode {
  const depth = parent ? parent.depth + 1 : 0;
  return { func, parent, depth, entries: NO_ENTRIES, start: 0, end: 0, total: 0, children: undefined };
}

function sumEntries(
  { entries, start, end }: TreeNode,
  weigh: Weigher,
  test?: (call: number, weightIndex: number) => boolean,
): number {
  let sum = 0;
  for (let index = start; index < end; index += 2) {
    if (!test || test(entries[index]!, entries[index + 1]!)) sum += weigh(entries[index + 1]!);
  }
  return sum;
}

/** From the top of the tree to `node`. */
export function listAncestors(node: TreeNode): TreeNode[] {
  const nodes = [];
  for (let step: TreeNode | undefined = node; step; step = step.parent) nodes.push(step);
  return nodes.reverse();
}
