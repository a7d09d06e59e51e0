import { loadDatasetRuns } from "@perfloom/fleet";
import { checkDatasetOptions } from "@perfloom/pipeline";
import type { Profile } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import type { FilterFlags } from "../../flags.ts";
import { getRecordingSelection, parseDate, parsePair, type SelectionFlags } from "../../label-flags.ts";
import { getSampleFilter } from "../../sample-filter.ts";

/** Enough to estimate the variation between recordings, and few enough to hold in memory. */
const MAX_RUN_COUNT = 12;

export function loadRuns(dataset: string, flags: FilterFlags & SelectionFlags): Promise<Profile[]> {
  const options = { ...getSampleFilter(flags), ...getRecordingSelection(flags) };
  checkDatasetOptions(dataset, options);
  return loadDatasetRuns(dataset, MAX_RUN_COUNT, options);
}

/** The new side's selection: the old one, with the keys that `conditions` name replaced. */
export function replaceConditions(selection: SelectionFlags, conditions: readonly string[]): SelectionFlags {
  const pairs = conditions.flatMap((condition) => parsePair(condition));
  const isTime = ([key]: [string, string]) => key === "since" || key === "until";
  const kept = (selection.where ?? []).filter(([key]) => !pairs.some((pair) => pair[0] === key));
  if (kept.length === (selection.where ?? []).length && !(pairs.some(isTime) && (selection.since || selection.until))) {
    throw new UsageError("the two sides would overlap; name the old one too, as in --where version=1 --vs version=2");
  }
  const times = pairs.filter(isTime).map(([key, text]) => [key, parseDate(text)]);
  return {
    where: [...kept, ...pairs.filter((pair) => !isTime(pair))],
    ...(times.length > 0 ? { since: undefined, until: undefined, ...Object.fromEntries(times) } : {}),
  };
}
