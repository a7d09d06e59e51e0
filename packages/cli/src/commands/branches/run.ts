import { basename } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import {
  type BranchRow,
  type BranchSummary,
  type CodeLocation,
  summarizeBranches,
  UNSELECTABLE_BRANCHES,
} from "@perfloom/profile";
import { DEFAULT_INPUT } from "../../flags.ts";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { loadProfile, type ProfileFlags } from "../../load-profile.ts";
import { print, printJson } from "../../output.ts";
import { type Column, formatTable } from "../../table.ts";
import { getRowLimit } from "../report/row-limit.ts";

export interface BranchesFlags extends ProfileFlags {
  json?: boolean;
  limit?: number;
}

const TABLE_ROWS = 15;

export async function runBranches(input = DEFAULT_INPUT, flags: BranchesFlags): Promise<void> {
  const profile = await loadProfile([input], flags);
  if (profile.branches.length === 0) {
    if (profile.diagnostics.droppedBranches[UNSELECTABLE_BRANCHES]) {
      const cause = `${input} does not store branches by thread, event or time`;
      throw new PerfloomError("no-branches", `${cause}; omit the filter, or apply it to the recording`);
    }
    const advice = "record with perf record -b, on a machine where perfloom doctor --system finds them";
    throw new PerfloomError("no-branches", `${input} has no records of taken branches; ${advice}`);
  }
  const summary = summarizeBranches(profile, {
    limit: getRowLimit({ limit: flags.limit ?? (flags.json ? 0 : TABLE_ROWS) }),
  });
  if (flags.json) return printJson(summary);
  const sections = [
    formatOverview(summary),
    formatHottestBranches(summary),
    formatMispredictedBranches(summary),
    formatHottestRanges(summary),
  ];
  await print(sections.filter(Boolean).join("\n"));
}

const createNumberColumns = (...titles: string[]): Column[] => titles.map((title) => ({ title, align: "right" }));
const createLocationColumns = (...titles: string[]): Column[] => titles.map((title) => ({ title, shrinks: true }));
const formatEndpoints = ({ from, to }: BranchRow) => [formatLocation(from), formatLocation(to)];

function formatOverview({ totals, dropped }: BranchSummary): string {
  const reasons = Object.entries(dropped).map(([reason, count]) => `${formatCount(count)} ${reason}`);
  const counts = `${formatPlural(totals.branches, "taken branch", "taken branches")}, ${formatPlural(totals.ranges, "range")}`;
  return `${counts}.${reasons.length > 0 ? ` Left out: ${reasons.join(", ")}.` : ""}\n`;
}

function formatHottestBranches({ branches, totals }: BranchSummary): string {
  const rows = branches.map((row) => [
    formatPercent(row.count / totals.branches),
    formatCount(row.count),
    // Without ranges there is no telling how often it was not taken.
    totals.ranges > 0 ? formatPercent(row.count / row.executed) : "",
    row.kind === "unknown" ? "" : row.kind,
    ...formatEndpoints(row),
  ]);
  const columns = [
    ...createNumberColumns("Share", "Count", "Taken"),
    { title: "Kind" },
    ...createLocationColumns("From", "To"),
  ];
  return `Hottest branches\n${formatTable(columns, rows)}`;
}

function formatMispredictedBranches({ mispredicted: branches, totals }: BranchSummary): string {
  if (totals.mispredicted === 0) return "No branch is marked as mispredicted; some hardware marks none.\n";
  const rows = branches.map((row) => [
    formatPercent(row.mispredicted / totals.mispredicted),
    formatCount(row.mispredicted),
    formatPercent(row.mispredicted / row.count),
    ...formatEndpoints(row),
  ]);
  return `Most mispredicted\n${formatTable([...createNumberColumns("Share", "Count", "Rate"), ...createLocationColumns("From", "To")], rows)}`;
}

function formatHottestRanges({ ranges: hot, totals }: BranchSummary): string {
  if (totals.ranges === 0) return "";
  const rows = hot.map(({ count, cycles, first, last }) => [
    formatPercent(count / totals.ranges),
    formatCount(count),
    cycles?.toFixed(1) ?? "",
    formatLocation(first),
    formatLocation(last),
  ]);
  return `Hottest ranges\n${formatTable([...createNumberColumns("Share", "Count", "Cycles"), ...createLocationColumns("First", "Last")], rows)}`;
}

/** The line comes first, as a long name may be truncated. */
function formatLocation({ function: name, file, line, address }: CodeLocation): string {
  if (file && line) return `${basename(file)}:${line} ${name}`;
  return name.endsWith(address) ? name : `${address} ${name}`;
}
