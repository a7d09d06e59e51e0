import type { Address } from "@perfloom/bytes";

export interface Mapping<File> {
  readonly start: Address;
  readonly end: Address;
  /** The offset of `start` in the file. */
  readonly offset: number;
  readonly time: number;
  readonly file: File;
}

/** A treap, ordered by address. Nodes are immutable: an update copies one path and shares the rest. */
type Tree<File> =
  | {
      readonly mapping: Mapping<File>;
      readonly priority: number;
      readonly left: Tree<File>;
      readonly right: Tree<File>;
    }
  | undefined;

/**
 * The mappings of an address space. There is no record of an munmap, so a new mapping replaces what it overlaps.
 * A copy takes constant time, and each update of either side logarithmic time and memory.
 */
export class Mappings<File> {
  #root: Tree<File>;

  at(address: Address): Mapping<File> | undefined {
    return findOverlap(this.#root, address, address);
  }

  add(mapping: Mapping<File>): void {
    if (mapping.end <= mapping.start) return;
    this.remove(mapping.start, mapping.end);
    this.#insert(mapping);
  }

  remove(start: Address, end: Address): void {
    if (end <= start || !findOverlap(this.#root, start, end - 1)) return;
    const first = this.at(start);
    const last = this.at(end - 1);
    const [below, rest] = split(this.#root, first?.start ?? start);
    this.#root = join(below, split(rest, end)[1]);
    if (first && first.start < start) this.#insert(sliceMapping(first, first.start, start));
    if (last && last.end > end) this.#insert(sliceMapping(last, end, last.end));
  }

  copy(): Mappings<File> {
    const copy = new Mappings<File>();
    copy.#root = this.#root;
    return copy;
  }

  #insert(mapping: Mapping<File>): void {
    // A 30-bit integer is stored without a heap allocation.
    this.#root = insert(this.#root, mapping, (Math.random() * 2 ** 30) | 0);
  }
}

/** Any mapping with an address from `first` to `last`, inclusive. */
function findOverlap<File>(tree: Tree<File>, first: Address, last: Address): Mapping<File> | undefined {
  for (let node = tree; node !== undefined;) {
    const { mapping } = node;
    if (last < mapping.start) node = node.left;
    else if (first >= mapping.end) node = node.right;
    else return mapping;
  }
  return undefined;
}

/** `mapping` must overlap none in `tree`. */
function insert<File>(tree: Tree<File>, mapping: Mapping<File>, priority: number): Tree<File> {
  if (!tree || priority > tree.priority) {
    const [left, right] = split(tree, mapping.start);
    return { mapping, priority, left, right };
  }
  return mapping.start < tree.mapping.start
    ? withChildren(tree, insert(tree.left, mapping, priority), tree.right)
    : withChildren(tree, tree.left, insert(tree.right, mapping, priority));
}

/** The mappings that start below `address`, and the others. */
function split<File>(tree: Tree<File>, address: Address): [Tree<File>, Tree<File>] {
  if (!tree) return [undefined, undefined];
  if (tree.mapping.start < address) {
    const [below, above] = split(tree.right, address);
    return [withChildren(tree, tree.left, below), above];
  }
  const [below, above] = split(tree.left, address);
  return [below, withChildren(tree, above, tree.right)];
}

function join<File>(below: Tree<File>, above: Tree<File>): Tree<File> {
  if (!below || !above) return below ?? above;
  return below.priority > above.priority
    ? withChildren(below, below.left, join(below.right, above))
    : withChildren(above, join(below, above.left), above.right);
}

function withChildren<File>(node: NonNullable<Tree<File>>, left: Tree<File>, right: Tree<File>): Tree<File> {
  if (left === node.left && right === node.right) return node;
  return { mapping: node.mapping, priority: node.priority, left, right };
}

function sliceMapping<File>(whole: Mapping<File>, start: Address, end: Address): Mapping<File> {
  return { start, end, offset: whole.offset + (start - whole.start), time: whole.time, file: whole.file };
}
