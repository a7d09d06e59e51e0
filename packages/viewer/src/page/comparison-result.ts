import type { Verdict } from "@perfloom/profile";
import { type Comparison, Side } from "../data/page-data.ts";
import { createChangeCell, createNameCell } from "./cells.ts";
import { createButton, createElement, getElement } from "./dom.ts";
import { formatCost, formatPlural } from "./format.ts";
import type { Store } from "./store.ts";

const MAX_NAMED_CHANGES = 4;

/** States what `perfloom diff` found, and names the largest changes. */
export function renderComparisonResult(store: Store, { rows, scale, caveats }: Comparison): void {
  const { explorer } = store;
  const countRows = (verdict: Verdict) => rows.filter(({ self }) => self.verdict === verdict).length;
  const indirectCount = rows.filter(({ self, verdict }) => verdict !== self.verdict).length;
  const noiseCount = rows.filter(({ verdict }) => verdict === "noise").length;
  const counts = [
    `${formatPlural(countRows("slower"), "function")} slower`,
    `${countRows("faster")} faster`,
    ...(indirectCount > 0 ? [`${indirectCount} changed through callees`] : []),
    `${noiseCount} within noise`,
  ];
  const noChange = caveats.length > 0 ? "Inconclusive" : "No function changed beyond the noise";
  const [old, now] = [Side.OLD, Side.NEW].map((side) => formatCost(explorer.sides[side]!.cost, explorer.event));
  const notes = [
    `The whole cost went from ${old} to ${now}.`,
    scale === 1 ? "" : `Old costs are scaled by ${Number(scale.toPrecision(3))}, to the length of the new run.`,
    caveats.length > 0 ? `A change may be hidden: ${caveats.join("; ")}.` : "",
  ];
  const changes = rows.slice(0, MAX_NAMED_CHANGES).flatMap(({ self, total, verdict }, func) => {
    const cells = [createNameCell(explorer, func), createChangeCell(self.verdict === "noise" ? total : self)];
    return verdict === "noise" ? [] : [createButton("finding", () => store.setRoot(func), ...cells)];
  });
  const result = getElement("result");
  result.hidden = false;
  result.dataset.verdict = rows.some(({ verdict }) => verdict === "slower")
    ? "slower"
    : changes.length > 0
      ? "faster"
      : "noise";
  result.append(
    createElement("h2", {}, noiseCount === rows.length ? noChange : counts.join(", ")),
    ...changes,
    createElement("p", {}, notes.filter(Boolean).join(" ")),
  );
}
