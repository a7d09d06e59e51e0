import { memoize } from "../model/memoize.ts";
import type { Selection } from "../model/selection.ts";
import { VIEWS, type ViewState } from "../model/state.ts";
import { AssemblyPane } from "./assembly-pane.ts";
import { createCodeSource } from "./code-source.ts";
import { createButton, createSpan, getElement, setPressed } from "./dom.ts";
import { explainAbsence, explainEmptyGraph } from "./empty-state.ts";
import { FlameView } from "./flame-view.ts";
import { formatCost, formatTime } from "./format.ts";
import { SourcePane } from "./source-pane.ts";
import { NO_ZOOM, type Store } from "./store.ts";
import { TreeView } from "./tree-view.ts";

/** The tabs, the chips of what narrows the graph, and the three views. */
export function connectMainPanel(store: Store): void {
  const { explorer } = store;
  for (const view of VIEWS)
    getElement(`tab-${view}`).onclick = () => store.update({ view: view === "flame" ? undefined : view });
  getElement("callers-first").onclick = () =>
    store.state.inverted && store.update({ inverted: undefined, cursor: undefined });
  getElement("callees-first").onclick = () =>
    store.state.inverted || store.update({ inverted: true, cursor: undefined });

  store.subscribe(() => {
    const { view: current = "flame", inverted = false } = store.state;
    const reason = current === "source" ? explainNoSource(store) : explainEmptyGraph(explorer);
    for (const view of VIEWS) {
      setPressed(`tab-${view}`, view === current);
      getElement(view).hidden = view !== current || reason !== undefined;
    }
    setPressed("callers-first", !inverted);
    setPressed("callees-first", inverted);
    getElement("direction").hidden = current === "source";
    getElement("legend").hidden = current !== "flame";
    getElement("view-empty").textContent = reason ?? "";
    getElement("chips").replaceChildren(...createChips(store));
  });
  new FlameView(store);
  new TreeView(store);
  connectCodePanes(store);
}

function explainNoSource({ explorer }: Store): string | undefined {
  const func = explorer.shownFunction;
  if (func !== undefined && explorer.selection.functionCosts.total[func]! > 0) return undefined;
  return explainAbsence(explorer, func === undefined ? "The function" : explorer.labels.get(func).text);
}

function createChips(store: Store): HTMLElement[] {
  const { range, root, zoom, invertedZoom, view } = store.state;
  const { labels, shape } = store.explorer;
  const chips: HTMLElement[] = [];
  const addChip = (kind: string, text: string, changes: ViewState) => {
    const chip = createButton(
      "chip",
      () => store.update(changes),
      createSpan("kind", `${kind} `),
      createSpan("text", text),
    );
    chip.title = `${text}: select to remove`;
    chips.push(chip);
  };
  if (range) {
    const length = range[1] - range[0];
    const ends = range.map((time) => formatTime(time, length / 10)).join(" – ");
    addChip("Range", `${ends} (${formatCost(length, { unit: "nanoseconds" })})`, { range: undefined, span: undefined });
  }
  if (view === "source") return chips;
  if (root !== undefined) addChip("All calls of", labels.get(root).text, { root: undefined, ...NO_ZOOM });
  const describePath = (path: number[]) => (path.length > 0 ? labels.get(path.at(-1)!).text : "narrow frames");
  if (zoom) addChip("Zoom", describePath(shape.resolvePath(zoom, false)), { zoom: undefined });
  if (invertedZoom)
    addChip("Inverted zoom", describePath(shape.resolvePath(invertedZoom, true)), { invertedZoom: undefined });
  return chips;
}

function connectCodePanes(store: Store): void {
  const { explorer } = store;
  const view = getElement("source");
  const code = createCodeSource(explorer.data);
  const [source, assembly] = [new SourcePane(store, code), new AssemblyPane(store, code)];
  const renderCursors = () => {
    source.renderCursor(store.state.line);
    assembly.renderCursor();
  };
  const renderChangedCursors = memoize((..._position: unknown[]) => renderCursors());
  let loadCount = 0;
  const load = memoize(async (_selection: Selection, func: number, ..._choices: unknown[]) => {
    const loadIndex = ++loadCount;
    view.ariaBusy = "true";
    const updates = await Promise.all([source.load(func), assembly.load(func)]);
    if (loadIndex !== loadCount) return;
    for (const update of updates) store.keepFocus(update);
    renderCursors();
    view.ariaBusy = "false";
  });
  store.subscribe(() => {
    if (view.hidden) return;
    const { file, symbol, line } = store.state;
    load(explorer.selection, explorer.shownFunction!, file, symbol);
    renderChangedCursors(file, line);
  });
}
