import { NONE } from "@perfloom/records";
import { memoize } from "../model/memoize.ts";
import type { CallCost, LineCost, Selection } from "../model/selection.ts";
import { createCostCell, createNameCell } from "./cells.ts";
import { createButton, createElement, createSpan, getElement } from "./dom.ts";
import { explainNoSamples } from "./empty-state.ts";
import { describeOrigin, listFunctionFacts, renderFacts } from "./facts.ts";
import { formatPlural, getBaseName } from "./format.ts";
import { deferUntilPainted, type Store } from "./store.ts";

const INITIAL_ROW_COUNT = 6;

/** One function: its whole name, its costs, its lines, its callers and its callees. */
export function connectDetailsPane(store: Store): void {
  const { explorer } = store;
  const [pane, lists] = [getElement("details"), getElement("details-lists")];
  getElement("copy-name").onclick = copyName;
  getElement("show-calls").onclick = () => store.setRoot(explorer.shownFunction!);
  getElement("show-source").onclick = () => store.update({ view: "source" });

  const renderLists = memoize((selection: Selection, func: number | undefined) => {
    if (func === undefined) return;
    const { lines, callers, callees } = selection.describeFunction(func);
    const renderCall = ({ func: other, total }: CallCost) =>
      createButton(
        "row",
        () => store.selectFunction(other),
        createNameCell(explorer, other),
        createCostCell(explorer, total),
      );
    const renderLine = ({ file, line, self, total }: LineCost) =>
      createButton(
        "row",
        () => store.selectFunction(func, { view: "source", file, line }),
        createSpan(
          "name",
          createSpan("scope", getBaseName(explorer.profile.files[file] ?? "(no line information)")),
          createSpan("own", line ? `:${line}` : ""),
        ),
        createCostCell(explorer, self),
        createCostCell(explorer, total),
      );
    lists.replaceChildren(
      ...renderSection(
        store,
        ["Lines", "Self", "Total"],
        lines.some(({ file }) => file !== NONE) ? lines : [],
        renderLine,
      ),
      ...renderSection(store, ["Callers", "Total"], callers, renderCall),
      ...renderSection(store, ["Callees", "Total"], callees, renderCall),
    );
  });
  // These lists take passes over all stacks, which the graph need not wait for.
  const scheduleLists = deferUntilPainted(() => {
    store.keepFocus(() => renderLists(explorer.selection, explorer.shownFunction));
    pane.ariaBusy = "false";
  });

  const resetScroll = memoize((_func: number) => pane.scrollTo(0, 0));
  const renderSummary = memoize((_selection: Selection, func: number | undefined) => {
    getElement("details-body").hidden = func === undefined;
    getElement("details-empty").textContent = func === undefined ? (explainNoSamples(explorer) ?? "") : "";
    if (func === undefined) return;
    const name = explorer.profile.functions.name[func]!;
    const label = explorer.labels.get(func);
    getElement("details-label").replaceChildren(createNameCell(explorer, func));
    getElement("full-name").textContent = name;
    getElement("full-name").hidden = name === label.name;
    getElement("details-origin").textContent = describeOrigin(explorer, func);
    getElement("details-facts").replaceChildren(renderFacts(listFunctionFacts(explorer, func)));
    getElement("copy-name").textContent = "Copy name";
    resetScroll(func);
    pane.ariaBusy = "true";
    scheduleLists();
  });
  store.subscribe(() => renderSummary(explorer.selection, explorer.shownFunction));
}

function renderSection<Row>(store: Store, titles: string[], rows: Row[], renderRow: (row: Row) => HTMLElement): Node[] {
  if (rows.length === 0) return [];
  const header = createElement(
    "h3",
    { className: "row" },
    ...titles.map((title, index) => createSpan(index ? "cost" : "name", title)),
  );
  const section = createElement(
    "section",
    { ariaLabel: titles[0] },
    header,
    ...rows.slice(0, INITIAL_ROW_COUNT).map(renderRow),
  );
  const showAll = () =>
    store.keepFocus(() => {
      section.lastChild!.remove();
      for (const row of rows.slice(INITIAL_ROW_COUNT)) section.append(renderRow(row));
    });
  if (rows.length > INITIAL_ROW_COUNT)
    section.append(createButton("more", showAll, `Show ${formatPlural(rows.length - INITIAL_ROW_COUNT, "more row")}`));
  return [section];
}

async function copyName(): Promise<void> {
  const name = getElement("full-name");
  try {
    await navigator.clipboard.writeText(name.textContent);
    getElement("copy-name").textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP from another host has no clipboard.
    name.hidden = false;
    getSelection()?.selectAllChildren(name);
  }
}
