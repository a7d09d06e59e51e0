import { createElement, getElement, hasModifier, scrollIntoRange } from "./dom.ts";

export interface VirtualListOptions<Row> {
  /** Fills the element of a row. */
  renderRow(row: Row, element: HTMLElement, index: number): void;
  /** On a click, and on the keys that move the cursor. */
  onSelect(row: Row, event: Event): void;
  /** On a double click, and on Enter. */
  onActivate?(row: Row): void;
}

const ROW_HEIGHT = 24;
const OVERSCAN_ROWS = 6;

/**
 * A list of any length, of which only the visible rows are in the document. The scroller keeps the keyboard focus, and
 * names the row of the cursor with `aria-activedescendant`, so that no scroll or update can lose the focus.
 */
export class VirtualList<Row> {
  readonly scroller: HTMLElement;
  readonly #body = createElement("div", { className: "rows", role: "rowgroup" });
  readonly #options: VirtualListOptions<Row>;
  #rows: readonly Row[] = [];
  #cursor = -1;

  /** The element `id` may hold a header of one row. */
  constructor(id: string, options: VirtualListOptions<Row>) {
    this.scroller = getElement(id);
    this.#options = options;
    this.scroller.append(this.#body);
    this.scroller.addEventListener("scroll", () => this.#render());
    this.scroller.addEventListener("keydown", (event) => this.#handleKey(event));
    new ResizeObserver(() => this.#render()).observe(this.scroller);
    this.#body.addEventListener("click", (event) => {
      const row = this.#rows[Math.floor((event.clientY - this.#body.getBoundingClientRect().top) / ROW_HEIGHT)];
      const selection = getSelection();
      const isSelectingText = event.detail < 2 && !selection?.isCollapsed && this.#body.contains(selection!.anchorNode);
      if (row === undefined || isSelectingText) return;
      // The first click replaces the row's element, so no `dblclick` would follow.
      if (event.detail === 2 && options.onActivate && !(event.target as Element).closest(".toggle"))
        options.onActivate(row);
      else options.onSelect(row, event);
    });
  }

  get cursorRow(): Row | undefined {
    return this.#rows[this.#cursor];
  }

  /** `cursor` is an index, or -1. */
  update(rows: readonly Row[], cursor: number): void {
    this.#rows = rows;
    this.#cursor = cursor;
    this.#body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.scroller.ariaRowCount = String(rows.length);
    this.#render();
  }

  scrollToRow(index: number, alignment: "nearest" | "center" = "nearest"): void {
    const top = index * ROW_HEIGHT;
    if (alignment === "center") this.scroller.scrollTop = top - this.scroller.clientHeight / 3;
    else scrollIntoRange(this.scroller, top, top + 2 * ROW_HEIGHT + 4);
    this.#render();
  }

  #handleKey(event: KeyboardEvent): void {
    if (event.target !== this.scroller || hasModifier(event) || this.#rows.length === 0) return;
    const pageSize = Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 1;
    const { length } = this.#rows;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: pageSize, PageUp: -pageSize, End: length, Home: -length }[
      event.key
    ];
    if (step !== undefined) {
      const index = Math.min(Math.max(this.#cursor + step, 0), length - 1);
      this.#options.onSelect(this.#rows[index]!, event);
      this.scrollToRow(index);
    } else if (event.key === "Enter" && this.cursorRow !== undefined) this.#options.onActivate?.(this.cursorRow);
    else return;
    event.preventDefault();
  }

  #render(): void {
    const { scrollTop, clientHeight, id } = this.scroller;
    const start = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS, 0);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + OVERSCAN_ROWS;
    const elements = this.#rows.slice(start, end).map((row, offset) => {
      const index = start + offset;
      const element = createElement("div", {
        id: `${id}-${index}`,
        className: "row",
        role: "row",
        ariaRowIndex: String(index + 1),
        ariaSelected: String(index === this.#cursor),
      });
      element.style.top = `${index * ROW_HEIGHT}px`;
      this.#options.renderRow(row, element, index);
      for (const cell of element.children) cell.role = "gridcell";
      return element;
    });
    this.#body.replaceChildren(...elements);
    if (this.#cursor >= start && this.#cursor < end)
      this.scroller.setAttribute("aria-activedescendant", `${id}-${this.#cursor}`);
    else this.scroller.removeAttribute("aria-activedescendant");
  }
}
