import { compareSubjects } from "../sums/summarize.ts";
import { findCauses, type StackComparison } from "./causes.ts";
import type { CostChange, DiffRow, Verdict } from "./types.ts";

/**
 * The rows that have a cost. First come the functions whose own code changed, and those that gave their callees more
 * or less work, which rank by their totals. The callers that only include a change follow, and then noise.
 */
export function rankRows(comparison: StackComparison): DiffRow[] {
  const causingCallers = new Set(
    [...findCausingCallers(comparison, "slower"), ...findCausingCallers(swapSides(comparison), "faster")].map(
      (index) => comparison.rows[index]!,
    ),
  );
  const getTier = (row: DiffRow) =>
    row.self.verdict !== "noise" || causingCallers.has(row) ? 0 : row.verdict !== "noise" ? 1 : 2;
  const getSize = (row: DiffRow) =>
    Math.abs(getTier(row) === 1 || causingCallers.has(row) ? row.total.change : row.self.change);
  return comparison.rows
    .filter(({ total }) => total.old + total.new > 0)
    .sort(
      (a, b) => getTier(a) - getTier(b) || getSize(b) - getSize(a) || b.self.new - a.self.new || compareSubjects(a, b),
    );
}

/** Indices into `comparison.rows`. */
function findCausingCallers(comparison: StackComparison, verdict: Verdict): number[] {
  return findCauses(comparison, (cost) => cost.verdict === verdict)
    .filter(({ cost }) => cost === "total")
    .map(({ row }) => comparison.rows.indexOf(row));
}

/** Makes each reduction a growth, which is what `findCauses` explains. Verdicts stay. */
function swapSides({ rows, scale, old, new: now }: StackComparison): StackComparison {
  const swap = (cost: CostChange) => ({
    ...cost,
    old: cost.new / scale,
    new: cost.old / scale,
    change: -cost.change / scale,
  });
  const swapped = rows.map((row) => ({ ...row, self: swap(row.self), total: swap(row.total) }));
  return { rows: swapped, scale: 1 / scale, old: now, new: old };
}
