// What the tables of `report` and `diff` share.
import { printable } from "@perfloom/bytes";
import { createPathShortener, type EventTotals, type Subject } from "@perfloom/profile";
import { formatBytes, formatCount, formatPlural } from "../../format.ts";
import { type Column, formatTableLines } from "../../table.ts";

export interface Field<Row> extends Column {
  cell(row: Row): string;
}

/** A table of the first `limit` rows, and a line that counts the others. */
export function formatRows<Row>(fields: readonly Field<NoInfer<Row>>[], rows: readonly Row[], limit: number): string {
  return Array.from(formatRowLines(fields, rows, limit)).join("");
}

/** `formatRows` line by line. */
export function* formatRowLines<Row>(fields: readonly Field<NoInfer<Row>>[], rows: readonly Row[], limit: number) {
  const cells = rows.slice(0, limit).map((row) => fields.map((field) => field.cell(row)));
  const more = rows.length - cells.length;
  yield* formatTableLines(fields, cells);
  if (more > 0) yield `${formatPlural(more, "more row")}; --limit 0 shows all\n`;
}

/** A function's binary and name. The name comes last, as it may be long; its file follows if others share it. */
export function createFunctionFields(rows: readonly Subject[], title = "Function"): Field<Subject>[] {
  const getDisplayKey = ({ binary, name }: Subject) => `${binary}\0${name}`;
  const shorteners = new Map<string, (path: string) => string>();
  for (const [key, namesakes] of Map.groupBy(rows, getDisplayKey)) {
    const files = new Set(namesakes.map(({ file }) => file));
    if (files.size > 1) shorteners.set(key, createPathShortener(files));
  }
  const name = (row: Subject) => {
    const path = row.file && shorteners.get(getDisplayKey(row))?.(row.file);
    return path ? `${row.name} (${path})` : row.name;
  };
  return [
    { title: "Binary", shrinks: true, cell: (row) => row.binary ?? "" },
    { title, shrinks: true, cell: name },
  ];
}

export function formatHeading({ name, samples, period, unit, lacksSampleCounts }: EventTotals): string {
  if (lacksSampleCounts) return `${printable(name)}: ${formatCost(period, unit)}\n`;
  const cost = samples === 0 ? "" : `, ${formatCost(period, unit)}`;
  return `${printable(name)}: ${formatPlural(samples, "sample")}${cost}\n`;
}

export function formatCost(cost: number, unit: EventTotals["unit"]): string {
  if (cost < 0) return `-${formatCost(-cost, unit)}`;
  if (unit === "bytes") return formatBytes(cost);
  // An imported weight may be fractional.
  const number = cost < 1000 ? String(Number(cost.toPrecision(4))) : formatCount(cost);
  if (unit === "count") return `${number} ${number === "1" ? "event" : "events"}`;
  if (unit !== "nanoseconds") return `${number} ${printable(unit)}`;
  const milliseconds = cost / 1e6;
  if (milliseconds >= 1e6) return `${formatCount(milliseconds / 1000)} s`;
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(2)} s`;
  return `${milliseconds.toFixed(milliseconds >= 100 ? 0 : milliseconds >= 1 ? 1 : 3)} ms`;
}
