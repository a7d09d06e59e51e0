import { NONE } from "@perfloom/records";
import type { TreeNode } from "../model/call-tree.ts";
import type { Graph } from "../model/explorer.ts";
import { type Box, FlameLayout, sumTotals } from "../model/flame-layout.ts";
import { memoize } from "../model/memoize.ts";
import { describeCost } from "./cells.ts";
import { createElement, getElement, hasModifier, resetCanvas, scrollIntoRange } from "./dom.ts";
import { describeOrigin, isInlined, listFunctionFacts, listPathFacts, renderFacts } from "./facts.ts";
import { FRAME_HEIGHT, matchesBox, paintRow } from "./flame-painter.ts";
import { formatPlural } from "./format.ts";
import type { Store } from "./store.ts";
import { hideTooltip, showTooltip } from "./tooltip.ts";

/** The flame graph: a canvas the size of its viewport, over a spacer that grows as the reader scrolls down. */
export class FlameView {
  readonly #store: Store;
  readonly #scroller = getElement("flame");
  readonly #canvas = getElement<HTMLCanvasElement>("flame-canvas");
  #layout: FlameLayout | undefined;
  #hovered: Box | undefined;
  #isTouch = false;

  constructor(store: Store) {
    this.#store = store;
    const [scroller, canvas] = [this.#scroller, this.#canvas];
    store.subscribe(() => this.#render());
    new ResizeObserver(() => this.#render()).observe(scroller);
    scroller.addEventListener("scroll", () => this.#render());
    scroller.addEventListener("keydown", (event) => this.#handleKey(event));
    scroller.addEventListener("blur", hideTooltip);
    scroller.addEventListener("wheel", hideTooltip, { passive: true });
    canvas.addEventListener("pointerdown", ({ pointerType }) => {
      this.#isTouch = pointerType !== "mouse";
    });
    canvas.addEventListener("pointermove", (event) => event.pointerType === "mouse" && this.#hover(event));
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.#hover());
    canvas.addEventListener("click", (event) => this.#click(event));
  }

  readonly #createLayout = memoize(
    (graph: Graph, width: number) => graph.zoom && new FlameLayout(graph, graph.zoom, width),
  );

  readonly #resetScroll = memoize((..._changes: unknown[]) => {
    this.#scroller.scrollTop = 0;
  });

  #render(): void {
    const { explorer, state, palette, matches } = this.#store;
    const scroller = this.#scroller;
    if (!scroller.checkVisibility()) {
      if (this.#layout) this.#hover();
      this.#layout = undefined;
      return;
    }
    this.#resetScroll(state.zoom, state.invertedZoom, state.inverted, state.root);
    const { clientWidth, clientHeight, scrollTop } = scroller;
    const layout = this.#createLayout(explorer.graph, clientWidth);
    if (layout !== this.#layout) this.#hover();
    this.#layout = layout;
    if (layout) this.#paint(layout, clientHeight, scrollTop, explorer.cursor, palette, matches);
  }

  readonly #paint = memoize(
    (
      layout: FlameLayout,
      height: number,
      scrollTop: number,
      cursor: TreeNode | undefined,
      ..._appearance: unknown[]
    ) => {
      const context = resetCanvas(this.#canvas, this.#scroller.clientWidth, height);
      const endRow = Math.ceil((scrollTop + height) / FRAME_HEIGHT);
      const rowCount = layout.countRows(endRow + 1);
      const scrollHeight = rowCount * FRAME_HEIGHT + (rowCount > endRow ? 2 * height : 0);
      getElement("flame-spacer").style.height = `${Math.max(scrollHeight, height)}px`;
      for (let row = Math.floor(scrollTop / FRAME_HEIGHT); row < endRow; row++) {
        paintRow(context, this.#store, layout.getRow(row), row * FRAME_HEIGHT - scrollTop);
      }
      const found = cursor && layout.findBox(cursor);
      if (!found) return;
      context.strokeStyle = this.#store.palette.focus;
      context.lineWidth = 2;
      context.strokeRect(
        found.box.x + 1,
        found.row * FRAME_HEIGHT - scrollTop + 1,
        Math.max(found.box.width - 3, 1),
        FRAME_HEIGHT - 3,
      );
    },
  );

  #findBoxAt({ offsetX, offsetY }: MouseEvent): { box: Box; row: number } | undefined {
    const row = Math.floor((offsetY + this.#scroller.scrollTop) / FRAME_HEIGHT);
    const box = this.#layout?.getRow(row).findLast(({ x, width }) => offsetX >= Math.floor(x) && offsetX < x + width);
    return box && { box, row };
  }

  #hover(event?: MouseEvent): void {
    const found = event && this.#findBoxAt(event);
    if (found && found.box === this.#hovered) return;
    this.#hovered = found?.box;
    this.#canvas.style.cursor = found ? "pointer" : "";
    if (found) this.#showDetails(found.box, found.row, event!.offsetX);
    else hideTooltip();
  }

  /** A touch has no hover, so the first tap shows the details and the second zooms. */
  #click(event: MouseEvent): void {
    const found = this.#findBoxAt(event);
    if (!found || !this.#isTouch || found.box === this.#hovered) {
      this.#hover();
      if (found) this.#store.zoomTo(found.box.node, found.box.firstChild);
      return;
    }
    if (found.box.role !== "bundle") this.#store.moveCursor(found.box.node);
    this.#hover(event);
  }

  #handleKey(event: KeyboardEvent): void {
    const { graph, cursor } = this.#store.explorer;
    const layout = this.#layout;
    if (!layout || hasModifier(event) || !/^(Arrow|Enter)/.test(event.key)) return;
    event.preventDefault();
    const current = cursor && layout.findBox(cursor) ? cursor : undefined;
    if (event.key === "Enter") {
      if (current) this.#store.zoomTo(current);
      return;
    }
    const next = current ? findNeighbour(graph, current, event.key) : graph.zoom;
    const found = next && layout.findBox(next);
    if (!found) return;
    this.#store.moveCursor(next);
    scrollIntoRange(this.#scroller, found.row * FRAME_HEIGHT, (found.row + 1) * FRAME_HEIGHT);
    // The frame may be inside a bundle.
    const box: Box = { ...found.box, node: next, role: "frame" };
    this.#showDetails(box, found.row, box.x);
  }

  #showDetails(box: Box, row: number, x: number): void {
    const { left, top } = this.#canvas.getBoundingClientRect();
    const y = top + row * FRAME_HEIGHT - this.#scroller.scrollTop;
    showTooltip(renderBoxDetails(this.#store, box), left + x, y, y + FRAME_HEIGHT);
  }
}

function findNeighbour({ tree, zoom, skip }: Graph, node: TreeNode, key: string): TreeNode | undefined {
  if (key === "ArrowUp") return node.parent;
  if (key === "ArrowDown") {
    let ancestor = zoom!;
    while (ancestor.depth > node.depth + 1) ancestor = ancestor.parent!;
    return ancestor.depth > node.depth ? ancestor : tree.getChildren(node)[node === zoom ? skip : 0];
  }
  const siblings = node.parent?.children ?? [];
  return node.depth > zoom!.depth ? siblings[siblings.indexOf(node) + (key === "ArrowRight" ? 1 : -1)] : undefined;
}

function renderBoxDetails(store: Store, box: Box): Node[] {
  const { explorer } = store;
  const { role, node, firstChild } = box;
  const createHeading = (text: string) => createElement("h2", {}, text);
  if (role === "elision")
    return [createHeading(formatPlural(node.depth, "frame")), createElement("p", {}, "Select to zoom out")];
  if (role === "bundle") {
    return [
      createHeading(formatPlural(node.children!.length - firstChild, "narrow frame")),
      createElement("p", {}, `${matchesBox(store, box) ? "The search matches in here. " : ""}Select to zoom in`),
      renderFacts([["Total", describeCost(explorer, sumTotals(node.children!, firstChild))]]),
    ];
  }
  const pathFacts = renderFacts(listPathFacts(explorer, node));
  if (node.func === NONE) return [createHeading("All samples"), pathFacts];
  return [
    createHeading(explorer.labels.get(node.func).text),
    createElement("p", {}, describeOrigin(explorer, node.func, isInlined(explorer, node))),
    createElement("h3", {}, "This path"),
    pathFacts,
    createElement("h3", {}, "The function, on all paths"),
    renderFacts(listFunctionFacts(explorer, node.func)),
  ];
}
