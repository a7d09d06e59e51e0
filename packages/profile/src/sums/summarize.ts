import { checkOption } from "@perfloom/bytes";
import { isIntervalEvent, type Profile } from "@perfloom/records";
import { amountsOf } from "../stack-costs.ts";
import { type KeySums, type Preorder, sumByKey, sumSelfByKey } from "./costs.ts";
import type { CodeGroups } from "./groups.ts";
import { type GroupingOptions, type Partition, partitionProfile } from "./partitions.ts";
import type { EventTotals, SelfCostRow, Subject, Summary, SummaryRow } from "./types.ts";

export interface SummaryOptions extends GroupingOptions {
  /** The cost that orders the rows: `self` unless given. */
  readonly sort?: "self" | "total";
}

/** The heaviest functions, lines, files, addresses, binaries, commands, threads or CPUs of each event. */
export function summarize(profile: Profile, options: SummaryOptions = {}): Summary {
  const { sort = "self" } = options;
  checkOption("sort", sort, ["self", "total"]);
  return collectRows(
    profile,
    options,
    ({ profile, groups }) => {
      const sums = sumByKey(profile, groups, 0);
      return listRows(groups.count, (key) => createRow(groups, sums, key));
    },
    createRowComparator(sort),
  );
}

/** Orders rows by `sort`, heaviest first. */
export function createRowComparator(sort: "self" | "total"): (a: SummaryRow, b: SummaryRow) => number {
  return (a, b) => b[sort] - a[sort] || b.total - a.total || b.self - a.self || compareSubjects(a, b);
}

/** `summarize` with no totals. It reads no caller, so `profile` needs no stacks. */
export function summarizeSelfCosts(profile: Profile, options: GroupingOptions = {}): Summary<SelfCostRow> {
  return collectRows<SelfCostRow>(
    profile,
    options,
    ({ profile, groups }) => {
      const samples = sumSelfByKey(profile, groups, amountsOf(profile, "count", 0));
      const self = sumSelfByKey(profile, groups, amountsOf(profile, "period", 0));
      return listRows(groups.count, (key) => {
        const subject = samples[key] === 0 && self[key] === 0 ? undefined : groups.subject(key);
        return subject && Object.assign(subject, { samples: samples[key]!, self: self[key]! });
      });
    },
    (a, b) => b.self - a.self || compareSubjects(a, b),
  );
}

function collectRows<Row extends SelfCostRow>(
  profile: Profile,
  options: GroupingOptions,
  getRows: (partition: Partition) => Row[],
  compareRows: (a: Row, b: Row) => number,
): Summary<Row> {
  const getPartitions = partitionProfile(profile, options, "rows");
  const events = eventTotals(profile).map((totals, event) => {
    const rows = getPartitions(event).flatMap(getRows).toArray().sort(compareRows);
    // Intervals are no samples: a row's `samples`, summed over the events, are those that were recorded.
    return { ...totals, rows: isIntervalEvent(totals) ? rows.map((row) => ({ ...row, samples: 0 })) : rows };
  });
  return { by: options.by ?? "function", events };
}

function listRows<Row>(keyCount: number, getRow: (key: number) => Row | undefined): Row[] {
  const rows: Row[] = [];
  for (let key = 0; key < keyCount; key++) {
    const row = getRow(key);
    if (row) rows.push(row);
  }
  return rows;
}

/** Each event with its number of samples and their cost. */
export function eventTotals({ events, samples }: Profile): EventTotals[] {
  const counts = new Float64Array(events.length);
  const periods = new Float64Array(events.length);
  for (let row = 0; row < samples.length; row++) {
    counts[samples.event[row]!]! += samples.count[row]!;
    periods[samples.event[row]!]! += samples.period[row]!;
  }
  return events.map((event, row) => ({ ...event, samples: counts[row]!, period: periods[row]! }));
}

/** Breaks ties of cost, so that the order of rows does not depend on that of the profile's tables. */
export function compareSubjects(a: Subject, b: Subject): number {
  return (
    compareText(a.name, b.name) ||
    compareText(a.binary ?? "", b.binary ?? "") ||
    compareText(a.function ?? "", b.function ?? "") ||
    compareText(a.file ?? "", b.file ?? "") ||
    (a.line ?? 0) - (b.line ?? 0)
  );
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** For each key of `groups`, its row in one event, or nothing if it has no cost there. */
export function createRowLookup(profile: Profile, groups: CodeGroups, order: Preorder, event: number) {
  const sums = sumByKey(profile, groups, event, order);
  return (key: number) => createRow(groups, sums, key);
}

function createRow(groups: CodeGroups, { samples, self, total }: KeySums, key: number): SummaryRow | undefined {
  const subject = total[key] === 0 && samples[key] === 0 ? undefined : groups.subject(key);
  return subject && Object.assign(subject, { samples: samples[key]!, self: self[key]!, total: total[key]! });
}
