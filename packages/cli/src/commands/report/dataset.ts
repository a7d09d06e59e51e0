import { isDataset } from "@perfloom/pipeline";
import type { Summary } from "@perfloom/profile";
import { getRecordingSelection, type SelectionFlags } from "../../label-flags.ts";
import type { Query } from "./query.ts";

/** The flags that a dataset's stored costs can answer. Any other needs its stacks. */
const STORED_COST_FLAGS = new Set([
  "by",
  "sort",
  "children",
  "percentLimit",
  "limit",
  "json",
  "event",
  "where",
  "since",
  "until",
  "cache",
  "idle",
  "input",
  "stdio",
]);

/** The table for one dataset, if no stack has to be read for it. */
export async function summarizeStoredCosts(
  inputs: readonly string[],
  { by, sort, hasTotals }: Query,
  flags: SelectionFlags & { event?: string[]; by?: unknown },
): Promise<Summary | undefined> {
  // `by` is text for the keys of whole stacks.
  const isAnswerable =
    typeof flags.by !== "string" &&
    Object.entries(flags).every(([name, value]) => value === undefined || STORED_COST_FLAGS.has(name));
  if (inputs.length !== 1 || !hasTotals || !isAnswerable || !isDataset(inputs[0]!)) return undefined;
  const { canSummarizeDataset, summarizeDataset } = await import("@perfloom/fleet");
  if (!canSummarizeDataset([by].flat())) return undefined;
  return summarizeDataset(inputs[0]!, {
    ...getRecordingSelection(flags),
    event: flags.event,
    by: by as "function",
    sort,
  });
}

/** The labels that rows are grouped by. */
export function listLabelKeys({ by }: Query): string[] {
  return [by].flat().flatMap((key) => /^label:(.*)$/s.exec(key)?.[1] ?? []);
}
