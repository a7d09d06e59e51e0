import { printable } from "@perfloom/bytes";
import {
  type EventTotals,
  type FunctionDetail,
  type FunctionDetails,
  isSampleKey,
  type SelfCostRow,
  type Summary,
  type TreeRow,
} from "@perfloom/profile";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { createFunctionFields, type Field, formatCost, formatHeading, formatRowLines, formatRows } from "./fields.ts";
import { createLineField, createSubjectFields, createTreeFields } from "./subject-fields.ts";

interface Costs {
  readonly samples: number;
  readonly self: number;
  readonly total?: number;
}

function createPercentField<Key extends string>(
  title: string,
  key: Key,
  { period }: EventTotals,
): Field<Partial<Record<Key, number>>> {
  return { title, align: "right", cell: (row) => formatPercent(period && (row[key] ?? 0) / period) };
}

function createCostFields(event: EventTotals, hasTotal = true): Field<Costs>[] {
  return [
    createPercentField("Self", "self", event),
    ...(hasTotal ? [createPercentField("Total", "total", event)] : []),
    event.lacksSampleCounts
      ? { title: "Self cost", align: "right", cell: (row) => formatCost(row.self, event.unit) }
      : { title: "Samples", align: "right", cell: (row) => formatCount(row.samples) },
  ];
}

/** A heading for each event, and under it the blocks that `getBlocks` gives. */
function* formatEvents<Event extends EventTotals>(
  events: readonly Event[],
  getBlocks: (event: Event) => (string | Generator<string>)[],
): Generator<string> {
  if (events.length === 0) yield "No samples.\n";
  for (const [index, event] of events.entries()) {
    yield (index > 0 ? "\n" : "") + formatHeading(event);
    for (const block of event.samples === 0 ? [] : getBlocks(event)) {
      yield "\n";
      yield* typeof block === "string" ? [block] : block;
    }
  }
}

export function formatSummary({ by, events }: Summary<SelfCostRow>, limit: number): Iterable<string> {
  const keys = [by].flat();
  return formatEvents(events, (event) => {
    const { rows } = event;
    const hasTotal = !keys.every(isSampleKey) && rows.some((row) => "total" in row);
    const fields = [...createCostFields(event, hasTotal), ...createSubjectFields(keys, rows, limit)];
    return [formatRowLines(fields, rows, limit)];
  });
}

export function formatCallTree({ by, events }: Summary<TreeRow>, limit: number): Iterable<string> {
  return formatEvents(events, (event) => {
    const fields = [
      createPercentField("Total", "total", event),
      createPercentField("Self", "self", event),
      ...createTreeFields([by].flat(), event.rows),
    ];
    return [formatRowLines(fields, event.rows, limit)];
  });
}

export function formatDetails({ events }: FunctionDetails, limit: number): Iterable<string> {
  return formatEvents(events, (event) =>
    event.rows.length === 0
      ? ["None in this function.\n"]
      : event.rows.flatMap((row) => formatDetailBlocks(row, event, limit)),
  );
}

function formatDetailBlocks(detail: FunctionDetail, event: EventTotals, limit: number): string[] {
  const { name, binary, file, line, self, total, samples } = detail;
  const location = file ? `, ${file}${line ? `:${line}` : ""}` : "";
  const formatWeight = (weight: number) => formatPercent(event.period && weight / event.period);
  const selfDetail = event.lacksSampleCounts ? formatCost(self, event.unit) : formatPlural(samples, "sample");
  const title =
    `${printable(name)}\n  ${printable(`${binary}${location}`)}\n` +
    `  self ${formatWeight(self)} (${selfDetail}), total ${formatWeight(total)}\n`;

  const formatCalls = (role: string, rows: FunctionDetail["callers"]) =>
    rows.length === 0
      ? `No ${role.toLowerCase()} was sampled.\n`
      : formatRows([createPercentField("Total", "total", event), ...createFunctionFields(rows, role)], rows, limit);

  // The heaviest lines are the ones to show, but they read best in the order of the source.
  const heaviest = new Set(detail.lines.toSorted((a, b) => b.total - a.total).slice(0, limit));
  const lines = detail.lines.toSorted((a, b) => Number(heaviest.has(b)) - Number(heaviest.has(a)));
  const lineTable = lines.some((row) => row.line)
    ? formatRows([...createCostFields(event), createLineField(lines)], lines, limit)
    : "No source lines are known.\n";
  return [title, formatCalls("Caller", detail.callers), formatCalls("Callee", detail.callees), lineTable];
}
