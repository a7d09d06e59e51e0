// What the source pane and the assembly pane share.
import type { Explorer } from "../model/explorer.ts";
import { createCostCell } from "./cells.ts";
import { createSpan, getElement } from "./dom.ts";

interface CodeCost {
  readonly self: number;
  readonly total: number;
}

/** Blank for code with no cost, and shaded by its fraction of `max`. */
export function createCodeCells(explorer: Explorer, cost: CodeCost | undefined, max: CodeCost): HTMLElement[] {
  return (["self", "total"] as const).map((kind) => {
    if (!cost?.[kind]) return createSpan("cost");
    const cell = createCostCell(explorer, cost[kind]);
    cell.style.setProperty("--heat", String(cost[kind] / max[kind]));
    return cell;
  });
}

export function findMaxCost(costs: readonly CodeCost[]): CodeCost {
  const findMax = (kind: keyof CodeCost) => costs.reduce((max, cost) => Math.max(max, cost[kind]), 0);
  return { self: findMax("self"), total: findMax("total") };
}

export function renderChoices(id: string, choices: readonly [value: number, text: string][], selected: number): void {
  const select = getElement<HTMLSelectElement>(id);
  select.replaceChildren(...choices.map(([value, text]) => new Option(text, String(value), false, value === selected)));
  select.hidden = choices.length === 0;
}
