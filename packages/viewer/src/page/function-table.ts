import type { Matches } from "../model/matches.ts";
import { memoize } from "../model/memoize.ts";
import { createChangeCell, createCostCell, createNameCell } from "./cells.ts";
import { createSpan, getElement, setPressed } from "./dom.ts";
import { explainNoSamples } from "./empty-state.ts";
import type { Store } from "./store.ts";
import { VirtualList } from "./virtual-list.ts";

const SORT_KEYS = ["name", "self", "total"] as const;

/** The functions of the selection, as `perfloom report` or `perfloom diff` lists them. */
export function connectFunctionTable(store: Store): void {
  const { explorer } = store;
  const { comparison } = explorer.data;
  const list = new VirtualList<number>("functions", {
    renderRow(func, element) {
      const row = comparison?.rows[func];
      element.append(createNameCell(explorer, func));
      if (row) element.append(createSpan(`verdict ${row.verdict}`, row.verdict));
      for (const kind of ["self", "total"] as const) {
        element.append(
          row ? createChangeCell(row[kind]) : createCostCell(explorer, explorer.selection.functionCosts[kind][func]!),
        );
      }
    },
    onSelect: (func, { type }) =>
      store.selectFunction(func, { cursor: undefined }, type === "click" ? "push" : "replace"),
    onActivate: (func) => store.setRoot(func),
  });
  for (const sort of SORT_KEYS) getElement(`sort-${sort}`).onclick = () => store.update({ sort });
  getElement("sort-verdict").onclick = () => store.update({ sort: undefined });

  const filterRows = memoize((functions: readonly number[], matches: Matches | undefined) => {
    list.scroller.scrollTop = 0;
    return matches ? functions.filter((func) => matches.isMatch[func]) : functions;
  });
  store.subscribe(() => {
    const { sort, search, function: selected } = store.state;
    const rows = filterRows(explorer.sortedFunctions, store.matches);
    list.update(rows, rows.indexOf(selected!));
    for (const key of [...SORT_KEYS, "verdict"])
      setPressed(`sort-${key}`, key === (sort ?? (comparison ? "verdict" : "self")));
    const reason =
      rows.length > 0 ? "" : (explainNoSamples(explorer) ?? `No function of this selection matches “${search}”.`);
    getElement("functions-empty").textContent = reason;
  });
}
