import { type CallTree, listAncestors, type TreeNode } from "../model/call-tree.ts";
import type { Graph } from "../model/explorer.ts";
import { memoize } from "../model/memoize.ts";
import { createCostCell, createNameCell } from "./cells.ts";
import { createSpan, hasModifier } from "./dom.ts";
import { getPathCosts } from "./facts.ts";
import { formatChange } from "./format.ts";
import type { Store } from "./store.ts";
import { VirtualList } from "./virtual-list.ts";

/** The heaviest path starts expanded, down to this depth or to a node with less than this fraction of the zoom. */
const MAX_INITIAL_DEPTH = 14;
const MIN_INITIAL_FRACTION = 0.1;

/** The call tree, as rows that expand. It has the flame graph's direction, zoom and cursor. */
export class TreeView {
  readonly #store: Store;
  readonly #list: VirtualList<TreeNode>;
  readonly #expanded = new WeakSet<TreeNode>();

  constructor(store: Store) {
    this.#store = store;
    this.#list = new VirtualList<TreeNode>("tree", {
      renderRow: (node, element) => this.#renderRow(node, element),
      onSelect: (node, { target }) => {
        if ((target as Element).closest(".toggle")) this.#setExpanded(node, !this.#expanded.has(node));
        store.moveCursor(node);
      },
      onActivate: (node) => store.zoomTo(node),
    });
    this.#list.scroller.addEventListener("keydown", (event) => this.#handleKey(event));
    store.subscribe(() => this.#render());
  }

  #render(): void {
    if (!this.#list.scroller.checkVisibility()) return;
    const { graph, cursor } = this.#store.explorer;
    if (!graph.zoom) return;
    this.#expandHeaviestPath(graph);
    for (const ancestor of cursor ? listAncestors(cursor).slice(0, -1) : []) this.#expanded.add(ancestor);
    const rows = [];
    for (const pending = [graph.zoom]; pending.length > 0;) {
      const node = pending.pop()!;
      rows.push(node);
      const children = this.#expanded.has(node) ? graph.tree.getChildren(node) : [];
      for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]!);
    }
    const cursorIndex = rows.indexOf(cursor!);
    this.#list.update(rows, cursorIndex);
    this.#revealCursor(cursorIndex, graph, cursor);
  }

  readonly #revealCursor = memoize((index: number, ..._changes: unknown[]) =>
    this.#list.scrollToRow(Math.max(index, 0)),
  );

  readonly #expandHeaviestPath = memoize(({ tree, zoom }: Graph) => {
    let node = zoom;
    for (; node && node.depth - zoom!.depth < MAX_INITIAL_DEPTH; node = tree.getChildren(node)[0]) {
      if (node.total < MIN_INITIAL_FRACTION * zoom!.total) break;
      this.#expanded.add(node);
      // An inverted tree is first of all a list of functions.
      if (tree.isInverted && tree.getChildren(node).length > 1) break;
    }
  });

  #setExpanded(node: TreeNode, isExpanded: boolean): void {
    if (isExpanded) this.#expanded.add(node);
    else this.#expanded.delete(node);
  }

  #handleKey(event: KeyboardEvent): void {
    const node = this.#list.cursorRow;
    if (!node || hasModifier(event) || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
    event.preventDefault();
    const { tree, zoom } = this.#store.explorer.graph;
    const isExpanding = event.key === "ArrowRight";
    const isToggle = hasChildren(tree, node) && this.#expanded.has(node) !== isExpanding;
    if (isToggle) this.#setExpanded(node, isExpanding);
    const neighbour = isExpanding ? tree.getChildren(node)[0] : node === zoom ? node : node.parent;
    this.#store.moveCursor(isToggle ? node : (neighbour ?? node));
  }

  #renderRow(node: TreeNode, element: HTMLElement): void {
    const { explorer, matches } = this.#store;
    const { tree, zoom, periods } = explorer.graph;
    if (!zoom) return;
    const level = node.depth - zoom.depth;
    const isExpanded = this.#expanded.has(node);
    const name = createNameCell(explorer, node.func);
    name.prepend(createSpan("toggle"));
    name.style.setProperty("--level", String(level));
    element.ariaLevel = String(level + 1);
    if (hasChildren(tree, node)) element.ariaExpanded = String(isExpanded);
    if (matches?.isMatch[node.func]) element.classList.add("match");
    else if (!isExpanded && matches?.hasMatchWithin(tree, node, periods)) element.classList.add("match-within");
    element.append(createCostCell(explorer, node.total), createCostCell(explorer, tree.getSelf(node)));
    if (explorer.data.comparison) element.append(createSpan("change", formatChange(...getPathCosts(explorer, node))));
    element.append(name);
  }
}

function hasChildren(tree: CallTree, node: TreeNode): boolean {
  return tree.getChildren(node).length > 0;
}
