import { printable } from "@perfloom/bytes";
import type { ComparedSide, CostChange, DiffRow, ProfileDiff } from "@perfloom/profile";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { createFunctionFields, type Field, formatCost, formatRows } from "../report/fields.ts";

/** Runs whose lengths differ by more than this fraction get a note. */
const MIN_REPORTED_SCALE = 0.1;

export function formatRelative({ relative, new: now, old }: CostChange): string {
  if (relative === null) return "new";
  if (now === 0) return old === 0 ? "" : "gone";
  const percent = Math.abs(relative * 100);
  return `${relative < 0 ? "-" : "+"}${percent >= 100 ? formatCount(percent) : percent.toFixed(1)}%`;
}

/** `isInterval` says that the new side is an interval of a run, and the old side the rest of it. */
export function formatDiff(diff: ProfileDiff, limit: number, isInterval = false): string {
  const { rows, event } = diff;
  const formatCell = (value: number) =>
    event.unit === "count" || value === 0 ? formatCount(value) : formatCost(value, event.unit);
  const createField = (title: string, cell: (row: DiffRow) => string): Field<DiffRow> => ({
    title,
    align: "right",
    cell,
  });
  const fields: Field<DiffRow>[] = [
    { title: "Verdict", cell: (row) => row.verdict },
    createField("Old", (row) => formatCell(row.self.old)),
    createField("New", (row) => formatCell(row.self.new)),
    createField("Self", (row) => formatRelative(row.self)),
    createField("Total", (row) => formatRelative(row.total)),
    ...createFunctionFields(rows.slice(0, limit)),
  ];
  return [formatHeading(diff, isInterval), formatRows(fields, rows, limit), formatSummary(diff, isInterval)].join("\n");
}

function formatHeading({ event, old, new: now, scale }: ProfileDiff, isInterval: boolean): string {
  const formatSide = ({ profile, event: row, runs, samples, period }: ComparedSide) => {
    const count = profile.events[row]!.lacksSampleCounts ? "no sample counts" : formatPlural(samples, "sample");
    return `${formatCost(period, event.unit)} (${count}${runs > 1 ? ` in ${runs} runs` : ""})`;
  };
  const [oldLabel, newLabel, target] = isInterval
    ? ["in the rest of the run (old)", "in the interval (new)", "interval"]
    : ["before", "after", "new run"];
  const scaling =
    scale === 1 ? "" : `Old costs are scaled by ${Number(scale.toPrecision(3))}, to the length of the ${target}.\n`;
  return `${printable(event.name)}: ${formatSide(old)} ${oldLabel}, ${formatSide(now)} ${newLabel}\n${scaling}`;
}

function formatSummary({ rows, noise, scale, old, new: now }: ProfileDiff, isInterval: boolean): string {
  const formatMatches = (predicate: (row: DiffRow) => boolean) => formatCount(rows.filter(predicate).length);
  const [slower, faster] = ["slower", "faster"].map((verdict) => formatMatches(({ self }) => self.verdict === verdict));
  const indirect = formatMatches(({ self, verdict }) => verdict !== self.verdict);
  const lines = [
    `${slower} slower, ${faster} faster, ${indirect === "0" ? "" : `${indirect} changed through callees, `}` +
      `${formatMatches(({ verdict }) => verdict === "noise")} within noise ` +
      `(sampling, and ${formatPercent(noise)} from run to run).`,
  ];
  if (!isInterval && Math.abs((scale * old.runs) / now.runs - 1) > MIN_REPORTED_SCALE) {
    lines.push("If both runs did the same work, --scale 1 also shows a change that touches every function.");
  }
  return lines.map((line) => `${line}\n`).join("");
}
