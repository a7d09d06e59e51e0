// The pieces that the tables and the tooltips share.
import { NONE } from "@perfloom/records";
import type { ComparisonRow } from "../data/page-data.ts";
import type { Explorer } from "../model/explorer.ts";
import { createSpan } from "./dom.ts";
import { formatChange, formatCost, formatRatio } from "./format.ts";

/** A narrow cell truncates the scope first, then the qualifier, and the function's own name last. */
export function createNameCell({ labels, profile }: Explorer, func: number): HTMLElement {
  if (func === NONE) return createSpan("name", createSpan("own", "all"));
  const { scopes, name, qualifier } = labels.get(func);
  const cell = createSpan(
    "name",
    createSpan(`swatch ${labels.getKind(func)}`),
    createSpan("scope", scopes.join("")),
    createSpan("own", name),
    createSpan("qualifier", qualifier),
  );
  cell.title = profile.functions.name[func]!;
  return cell;
}

/** A fraction of the selection, over a bar of that length. A cost of 0 is faint. */
export function createCostCell({ selection, event }: Explorer, cost: number): HTMLElement {
  const cell = createSpan(cost > 0 ? "cost" : "cost zero", formatRatio(cost, selection.cost));
  cell.style.setProperty("--fraction", String(cost / selection.cost || 0));
  cell.title = formatCost(cost, event);
  return cell;
}

export function createChangeCell({ old, new: now, verdict }: ComparisonRow["self"]): HTMLElement {
  const cell = createSpan(`change ${verdict}`, formatChange(old, now));
  cell.title = verdict === "noise" ? "within noise" : verdict;
  return cell;
}

export function describeCost({ selection, event }: Explorer, cost: number): string {
  return `${formatRatio(cost, selection.cost)} · ${formatCost(cost, event)}`;
}

export function describeChange({ event }: Explorer, old: number, now: number): string {
  return `${formatChange(old, now)} · ${formatCost(old, event)} → ${formatCost(now, event)}`;
}
