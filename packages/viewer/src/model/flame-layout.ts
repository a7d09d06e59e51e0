import { listAncestors, type TreeNode } from "./call-tree.ts";
import type { Graph } from "./explorer.ts";

/**
 * A rectangle of the flame graph, in CSS pixels. An `ancestor` is above the zoomed frame, an `elision` stands for many of
 * those, and a `bundle` for the children of `node` from `firstChild` on, which are too narrow to draw.
 */
export interface Box {
  readonly role: "frame" | "ancestor" | "elision" | "bundle";
  readonly node: TreeNode;
  readonly x: number;
  readonly width: number;
  readonly firstChild: number;
}

const MIN_FRAME_WIDTH = 1;
/** A bundle can be clicked, however little it costs, if its parent has the width to spare. */
const MIN_BUNDLE_WIDTH = 4;
const MIN_PARENT_WIDTH = 10 * MIN_BUNDLE_WIDTH;
const MAX_ANCESTOR_ROWS = 4;

/** The rows of boxes, each from left to right. They are computed as far down as they are requested. */
export class FlameLayout {
  readonly #graph: Graph;
  readonly #rows: Box[][];
  /** Pixels for each unit of cost. */
  readonly #scale: number;
  readonly #zoomRow: number;

  constructor(graph: Graph, zoom: TreeNode, width: number) {
    const createRow = (role: Box["role"], node: TreeNode): Box[] => [{ role, node, x: 0, width, firstChild: 0 }];
    const ancestors = listAncestors(zoom).slice(0, -1);
    const elidedCount = ancestors.length > MAX_ANCESTOR_ROWS ? ancestors.length - MAX_ANCESTOR_ROWS + 1 : 0;
    const shown = elidedCount > 0 ? [ancestors[0]!, ...ancestors.slice(elidedCount)] : ancestors;
    this.#graph = graph;
    this.#rows = shown.map((node, row) => createRow(elidedCount > 0 && row === 1 ? "elision" : "ancestor", node));
    this.#zoomRow = this.#rows.push(createRow(graph.skip > 0 ? "ancestor" : "frame", zoom)) - 1;
    this.#scale = width / (graph.skip > 0 ? sumTotals(graph.tree.getChildren(zoom), graph.skip) : zoom.total);
  }

  /** Empty below the deepest frame. */
  getRow(index: number): readonly Box[] {
    const rows = this.#rows;
    while (rows.length <= index && rows.at(-1)!.length > 0) {
      const skip = rows.length === this.#zoomRow + 1 ? this.#graph.skip : 0;
      const row: Box[] = [];
      for (const box of rows.at(-1)!) if (box.role !== "bundle") this.#addChildren(row, box, skip);
      rows.push(row);
    }
    return rows[index] ?? [];
  }

  /** The number of rows, or `limit` if there are as many or more. */
  countRows(limit: number): number {
    return this.getRow(limit - 1).length > 0 ? limit : this.#rows.length - 1;
  }

  /** The box that is `node`, or the bundle that holds it or its ancestor. */
  findBox(node: TreeNode): { box: Box; row: number } | undefined {
    const zoom = this.#rows[this.#zoomRow]![0]!.node;
    const lastRow = this.#zoomRow + node.depth - zoom.depth;
    if (node.depth <= zoom.depth) {
      const row = this.#rows.findIndex((boxes, index) => index <= this.#zoomRow && boxes[0]!.node === node);
      return row < 0 ? undefined : { box: this.#rows[row]![0]!, row };
    }
    for (let [step, row] = [node, lastRow]; row > this.#zoomRow; [step, row] = [step.parent!, row - 1]) {
      const box = this.getRow(row).find(({ role, node: other, firstChild }) =>
        role === "bundle" ? other === step.parent && other.children!.indexOf(step) >= firstChild : other === step,
      );
      if (box) return { box, row };
    }
    return undefined;
  }

  #addChildren(row: Box[], parent: Box, skip: number): void {
    const children = this.#graph.tree.getChildren(parent.node);
    let x = parent.x;
    let index = skip;
    // The first child of a zoom is always drawn, so that zooming into bundles reaches every frame.
    for (
      const forced = skip > 0 || parent === this.#rows[this.#zoomRow]![0] ? skip : -1;
      index < children.length;
      index++
    ) {
      const width = children[index]!.total * this.#scale;
      if (width < MIN_FRAME_WIDTH && index !== forced) break;
      row.push({ role: "frame", node: children[index]!, x, width, firstChild: 0 });
      x += width;
    }
    if (index === children.length) return;
    const minWidth = parent.width >= MIN_PARENT_WIDTH ? MIN_BUNDLE_WIDTH : MIN_FRAME_WIDTH;
    const width = Math.max(sumTotals(children, index) * this.#scale, minWidth);
    x = Math.max(Math.min(x, parent.x + parent.width - width), 0);
    row.push({ role: "bundle", node: parent.node, x, width, firstChild: index });
  }
}

export function sumTotals(nodes: readonly TreeNode[], start: number): number {
  let sum = 0;
  for (let index = start; index < nodes.length; index++) sum += nodes[index]!.total;
  return sum;
}
