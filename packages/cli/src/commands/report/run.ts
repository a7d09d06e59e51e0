import {
  describeFunction,
  findOffCpuEvent,
  groupingNeedsNames,
  isSchedulerEvent,
  selectCpus,
  selectSamples,
  shapeProfile,
} from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { joinIntoChunks } from "../../chunks.ts";
import { formatFindings } from "../../findings-text.ts";
import { loadUntransformed, type ProfileFlags } from "../../load-profile.ts";
import { logLine, print, printJson } from "../../output.ts";
import { getEmptyFilterAdvice } from "../../sample-filter.ts";
import { listLabelKeys, summarizeStoredCosts } from "./dataset.ts";
import type { WholeStackKey } from "./flags.ts";
import {
  applyPercentLimit,
  createQuery,
  createRowFilter,
  hasTableFlags,
  type Query,
  type QueryFlags,
  queryTable,
  queryTree,
} from "./query.ts";
import { getRowLimit } from "./row-limit.ts";
import { formatCallTree, formatDetails, formatSummary } from "./tables.ts";
import { getMainFindings } from "./warnings.ts";

export interface ReportFlags extends ProfileFlags, QueryFlags {
  function?: string;
  /** Inclusive ranges. */
  cpu?: [number, number][];
  limit?: number;
  json?: boolean;
}

/** From this many, a table for each tracepoint is too long to read. */
const MIN_RANKED_TRACEPOINTS = 5;

export async function runReport(inputs: string[], flags: ReportFlags): Promise<void> {
  const query = createQuery(flags);
  const stored = await summarizeStoredCosts(inputs, query, flags);
  if (stored) return createPrinter(query, flags)(applyPercentLimit(stored, query), formatSummary);
  const { cpu: cpuRanges } = flags;
  const loaded = await loadUntransformed(inputs, flags, {
    names: groupingNeedsNames(query) || flags.symbols !== undefined || query.direction !== undefined,
    keyField: typeof flags.by === "string" ? /^field:(.*)/s.exec(flags.by)?.[1] : undefined,
    labelKeys: listLabelKeys(query),
    callers: query.needsStacks,
    timeline: cpuRanges !== undefined || [query.by].flat().includes("cpu"),
  });
  const untransformed = cpuRanges
    ? selectCpus(loaded, (cpu) => cpuRanges.some(([first, last]) => cpu >= first && cpu <= last))
    : loaded;
  await printReport(shapeProfile(untransformed, flags), query, flags);
  const advice = getEmptyFilterAdvice(flags);
  if (untransformed.samples.length > 0) process.stderr.write(formatFindings(getMainFindings(untransformed)));
  else if (loaded.samples.length > 0) logLine("perfloom: no sample matches --cpu; --by cpu lists what was sampled");
  else if (advice) logLine(`perfloom: ${advice}`);
}

function createPrinter(query: Query, flags: ReportFlags) {
  // A percentage takes the place of the default limit.
  const isLimitedByPercent = query.direction !== undefined || flags.percentLimit !== undefined;
  const limit = getRowLimit({ limit: flags.limit ?? (isLimitedByPercent ? 0 : undefined) });
  return <Result>(result: Result, format: (result: Result, limit: number) => Iterable<string>) =>
    flags.json ? printJson(result) : print(joinIntoChunks(format(result, limit)));
}

async function printReport(profile: Profile, query: Query, flags: ReportFlags): Promise<void> {
  const printResult = createPrinter(query, flags);
  if (flags.function !== undefined) return printResult(describeFunction(profile, flags.function), formatDetails);
  const wholeStackKey = typeof flags.by === "string" ? flags.by : chooseOverview(profile, flags);
  if (wholeStackKey) {
    const report = (await import("./whole-stacks.ts")).createWholeStackReport(profile, wholeStackKey);
    await printResult(report.json, (_, limit) => [report.format(limit)]);
    if (flags.by || wholeStackKey !== "wait" || profile.events.every(isSchedulerEvent)) return;
    const others = selectSamples(profile, { event: (event) => !isSchedulerEvent(event) });
    await print("\n");
    return printReport(others, query, flags);
  }
  const only = await createRowFilter(profile, flags);
  if (query.direction) return printResult(queryTree(profile, query, only), formatCallTree);
  return printResult(queryTable(profile, query, only), formatSummary);
}

/** What to show people who did not say. Every wait has the same few innermost functions, so those tell nothing. */
function chooseOverview(profile: Profile, flags: ReportFlags): WholeStackKey | undefined {
  if (flags.by || flags.json || hasTableFlags(flags)) return undefined;
  if (!flags.event && findOffCpuEvent(profile) >= 0) return "wait";
  const tracepoints = profile.events.filter(({ name }) => /^[\w-]+:(?![ukhIGHpPSDW]+$)/.test(name));
  return tracepoints.length >= MIN_RANKED_TRACEPOINTS ? "event" : undefined;
}
