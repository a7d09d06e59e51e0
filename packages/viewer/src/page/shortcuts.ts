import { Side } from "../data/page-data.ts";
import { getElement, hasModifier } from "./dom.ts";
import { NO_ZOOM, type Store } from "./store.ts";
import { hideTooltip } from "./tooltip.ts";

/** The keys that work wherever the focus is. The views handle their own. */
export function connectShortcuts(store: Store): void {
  const { explorer } = store;
  const createClicker = (id: string) => () => getElement(id).click();
  const actions = new Map<string, () => void>([
    ["/", () => getElement("search").focus()],
    ["?", createClicker("show-help")],
    ["t", createClicker("theme")],
    ["1", createClicker("tab-flame")],
    ["2", createClicker("tab-tree")],
    ["3", createClicker("tab-source")],
    ["v", () => getElement(store.state.inverted ? "callers-first" : "callees-first").click()],
    ["f", () => explorer.shownFunction === undefined || store.setRoot(explorer.shownFunction)],
    [
      "r",
      () => explorer.data.comparison && store.update({ event: explorer.eventRow === Side.OLD ? Side.NEW : Side.OLD }),
    ],
    ["Backspace", () => store.goBack()],
    ["Escape", () => clearNarrowest(store)],
  ]);

  addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (event.defaultPrevented || hasModifier(event) || target.closest("dialog")) return;
    if (target === document.body && event.key.startsWith("Arrow")) {
      store.focusView();
      document.activeElement!.dispatchEvent(new KeyboardEvent("keydown", { key: event.key }));
    } else if (target.matches("input") && event.key === "Enter") getElement("functions").focus();
    else if (actions.has(event.key) && (!target.matches("input, select") || event.key === "Escape"))
      actions.get(event.key)!();
    else return;
    event.preventDefault();
  });
  addEventListener("scroll", hideTooltip);
}

function clearNarrowest(store: Store): void {
  const { search, zoom, invertedZoom, root } = store.state;
  hideTooltip();
  if (document.activeElement?.matches("input")) store.focusView();
  if (search) store.update({ search: undefined });
  else if (zoom || invertedZoom) store.update(NO_ZOOM);
  else if (root !== undefined) store.update({ root: undefined, ...NO_ZOOM });
  else store.update({ range: undefined, span: undefined });
}
