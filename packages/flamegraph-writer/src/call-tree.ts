import { countingSort, TripleIndex } from "@perfloom/bytes";
import { NONE, type StackTable } from "@perfloom/records";

/**
 * Stacks as a tree of labels, with a node for each inlined call too. Nodes are in depth-first
 * order, and siblings in order of their labels, so the rows depend on nothing but the paths.
 */
export interface CallTree {
  readonly length: number;
  readonly parent: Int32Array;
  /** A node is followed by its descendants, up to this row. */
  readonly end: Int32Array;
  readonly label: Int32Array;
  /** Where each stack ends. */
  readonly nodeOfStack: Int32Array;
}

/** The labels of location `l`, outermost first, are `label[first[l]]` up to `label[first[l + 1]]`. */
export interface LocationLabels {
  readonly first: Int32Array;
  readonly label: Int32Array;
  /** All labels are below this. */
  readonly count: number;
}

/** Merges the stacks that have the same labels. */
export function buildCallTree(stacks: StackTable, locationLabels: LocationLabels): CallTree {
  const { parents, labels, nodeOfStack } = mergeStacks(stacks, locationLabels);
  const { length } = parents;
  const { rows, sizes } = getDepthFirstRows(parents, countingSort(labels, locationLabels.count).order);

  const createColumn = () => new Int32Array(length);
  const tree = { length, parent: createColumn(), end: createColumn(), label: createColumn(), nodeOfStack };
  for (let node = 0; node < length; node++) {
    const row = rows[node]!;
    tree.parent[row] = parents[node] === NONE ? NONE : rows[parents[node]!]!;
    tree.end[row] = row + sizes[node]!;
    tree.label[row] = labels[node]!;
  }
  for (let stack = 0; stack < stacks.length; stack++) nodeOfStack[stack] = rows[nodeOfStack[stack]!]!;
  return tree;
}

/** Numbers the distinct paths of labels in order of first appearance. */
function mergeStacks(stacks: StackTable, { first, label: labelAt }: LocationLabels) {
  let maxNodeCount = 0;
  for (let stack = 0; stack < stacks.length; stack++) {
    maxNodeCount += first[stacks.location[stack]! + 1]! - first[stacks.location[stack]!]!;
  }
  const parents = new Int32Array(maxNodeCount);
  const labels = new Int32Array(maxNodeCount);
  const nodeOfStack = new Int32Array(stacks.length);
  let length = 0;
  // Most nodes have one child, so only further ones are hashed. `firstChild` is by node plus one, and 0 for none.
  const firstChild = new Int32Array(maxNodeCount + 1);
  const further = new TripleIndex();
  const nodeOfFurther: number[] = [];

  for (let stack = 0; stack < stacks.length; stack++) {
    const location = stacks.location[stack]!;
    let node = stacks.parent[stack] === NONE ? NONE : nodeOfStack[stacks.parent[stack]!]!;
    for (let site = first[location]!; site < first[location + 1]!; site++) {
      const label = labelAt[site]!;
      firstChild[node + 1] ||= length + 1;
      let child = firstChild[node + 1]! - 1;
      if (child < length && labels[child] !== label) {
        const row = further.intern(node, label, 0);
        if (row === nodeOfFurther.length) nodeOfFurther.push(length);
        child = nodeOfFurther[row]!;
      }
      if (child === length) {
        parents[length] = node;
        labels[length++] = label;
      }
      node = child;
    }
    nodeOfStack[stack] = node;
  }
  return { parents: parents.subarray(0, length), labels: labels.subarray(0, length), nodeOfStack };
}

/** Each node's position in a depth-first walk that takes siblings in `siblingOrder`. Parents precede their children. */
function getDepthFirstRows(parents: Int32Array, siblingOrder: Int32Array) {
  const length = parents.length;
  const sizes = new Int32Array(length).fill(1);
  for (let node = length - 1; node >= 0; node--) {
    if (parents[node] !== NONE) sizes[parents[node]!]! += sizes[node]!;
  }
  // First the rows that a node's elder siblings take. `taken` is by parent plus one, so that roots count too.
  const rows = new Int32Array(length);
  const taken = new Int32Array(length + 1);
  for (let position = 0; position < length; position++) {
    const node = siblingOrder[position]!;
    rows[node] = taken[parents[node]! + 1]!;
    taken[parents[node]! + 1]! += sizes[node]!;
  }
  for (let node = 0; node < length; node++) {
    if (parents[node] !== NONE) rows[node]! += rows[parents[node]!]! + 1;
  }
  return { rows, sizes };
}
