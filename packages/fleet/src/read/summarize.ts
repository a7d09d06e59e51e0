import { checkOption, PerfloomError } from "@perfloom/bytes";
import {
  createRowComparator,
  getLabel,
  numbered,
  type RecordingSelection,
  type Summary,
  type SummaryRow,
  SumTable,
} from "@perfloom/profile";
import { TableReader } from "../storage/table-reader.ts";
import { listRecordings, selectRecordings } from "./catalog.ts";
import { listEvents } from "./events.ts";
import { FunctionIndex } from "./functions.ts";

export interface DatasetSummaryOptions extends RecordingSelection {
  readonly event?: string | readonly string[] | undefined;
  /** A row for each function, for each value of a label, or for each function under each value. */
  readonly by?: "function" | `label:${string}` | readonly [`label:${string}`, "function"];
  readonly sort?: "self" | "total";
}

const [SAMPLES, SELF, TOTAL] = [0, 1, 2];
const NO_VALUE = "(none)";

/** Whether `summarizeDataset` takes these keys as `by`. */
export function canSummarizeDataset(keys: readonly string[]): boolean {
  const labelCount = keys.filter((key) => key.startsWith("label:")).length;
  return keys.length > 0 && labelCount <= 1 && keys.length === labelCount + Number(keys.includes("function"));
}

/** What `summarize` gives for `loadDataset`, from the stored cost of each function: no stack is read. */
export async function summarizeDataset(dataset: string, options: DatasetSummaryOptions = {}): Promise<Summary> {
  const { by = "function", sort = "self" } = options;
  const keys: string[] = [by].flat();
  const label = keys.find((key) => key.startsWith("label:"))?.slice("label:".length);
  const byFunction = keys.includes("function");
  checkOption("sort", sort, ["self", "total"]);
  if (!canSummarizeDataset(keys)) {
    throw new PerfloomError("bad-option", `the option by is ${keys.join()}; expected function, label:KEY or both`);
  }

  const entries = await selectRecordings(dataset, options);
  const events = listEvents(listRecordings(entries), options.event).map((event) => ({
    ...event,
    samples: 0,
    period: 0,
    rows: [] as SummaryRow[],
  }));
  const eventRows = new Map(events.map(({ name }, row) => [name, row]));
  const values = new Map<string, number>();
  const functions = new FunctionIndex();
  const sums = new SumTable(3);
  for (const entry of entries) {
    const valueRows = new Map(
      entry.recordings.map(({ id, labels }) => [
        id,
        numbered(values, (label !== undefined ? getLabel(labels, label) : undefined) ?? NO_VALUE),
      ]),
    );
    const reader = await TableReader.open(entry.segment, "function_costs");
    for await (const costs of reader.readGroups(["recording", "event", "function_id", "samples", "self", "total"])) {
      const functionRows = byFunction ? await functions.resolve(entry, costs.function_id) : undefined;
      for (let index = 0; index < costs.length; index++) {
        const value = valueRows.get(costs.recording[index]!);
        const event = eventRows.get(costs.event[index]!);
        if (value === undefined || event === undefined) continue;
        const row = sums.row(value, event, functionRows?.[index] ?? 0);
        sums.add(row, SAMPLES, costs.samples[index]!);
        sums.add(row, SELF, costs.self[index]!);
        sums.add(row, TOTAL, (byFunction ? costs.total : costs.self)[index]!);
      }
    }
  }

  const valueNames = [...values.keys()];
  for (let row = 0; row < sums.length; row++) {
    const [value, event] = [valueNames[sums.keys.key(row, 0)]!, events[sums.keys.key(row, 1)]!];
    const cost = { samples: sums.sum(row, SAMPLES), self: sums.sum(row, SELF), total: sums.sum(row, TOTAL) };
    event.samples += cost.samples;
    event.period += cost.self;
    const func = byFunction ? functions.rows[sums.keys.key(row, 2)]! : undefined;
    const code = func && {
      name: func.name,
      binary: func.binary,
      file: func.file || undefined,
      line: func.line || undefined,
    };
    if (label === undefined) event.rows.push({ ...code!, ...cost });
    else {
      const names = func ? { name: `${value} ${func.name}`, function: func.name } : { name: value };
      event.rows.push({ ...code, ...names, labels: { [label]: value }, ...cost });
    }
  }
  for (const { rows } of events) rows.sort(createRowComparator(sort));
  const sampled = events.filter(({ rows }) => rows.length > 0);
  return { by, events: sampled.map((event) => (event.samples > 0 ? event : { ...event, lacksSampleCounts: true })) };
}
