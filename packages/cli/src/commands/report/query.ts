// What `report`'s flags ask for.
import { PerfloomError } from "@perfloom/bytes";
import {
  binaryName,
  type Grouping,
  isSampleKey,
  matchFunctions,
  type RowFilter,
  type SelfCostRow,
  type Summary,
  shapingNeedsNames,
  summarize,
  summarizeCallTree,
  summarizeSelfCosts,
  type TreeRow,
} from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import type { TransformFlags } from "../../transform-flags.ts";
import type { CallGraph, SortOrder, WholeStackKey } from "./flags.ts";

export interface QueryFlags extends TransformFlags {
  by?: Grouping[] | WholeStackKey;
  sort?: SortOrder;
  children?: boolean;
  callGraph?: CallGraph | true;
  percentLimit?: number;
  dsos?: string[];
  comms?: string[];
  symbols?: string[];
}

export interface Query {
  readonly by: Grouping | Grouping[];
  readonly sort: "self" | "total";
  /** Undefined for a flat table. */
  readonly direction: CallGraph["direction"];
  readonly minPercent: number;
  readonly hasTotals: boolean;
  /** Whether anything but the innermost location of each sample matters. */
  readonly needsStacks: boolean;
}

/** perf's default. */
const DEFAULT_TREE_PERCENT = 0.5;

/** Whether a flag other than `--by` describes a table of code. */
export function hasTableFlags({ sort, children, callGraph, percentLimit, dsos, comms, symbols }: QueryFlags): boolean {
  return [sort, children, callGraph, percentLimit, dsos, comms, symbols].some((flag) => flag !== undefined);
}

export function createQuery(flags: QueryFlags): Query {
  const { sort, children, percentLimit } = flags;
  if (flags.by && sort?.keys.length) throw new UsageError("--by and --sort both name keys; give them in one");
  if (children === false && sort?.cost === "total") throw new UsageError("--no-children has no totals to sort by");
  if (typeof flags.by === "string" && hasTableFlags(flags)) {
    throw new UsageError(`--by ${flags.by} takes no flag that orders or selects rows; use --focus, --comm or --limit`);
  }
  const keys = typeof flags.by === "object" ? flags.by : sort?.keys.length ? sort.keys : ["function" as const];
  const callGraph = flags.callGraph === true ? {} : flags.callGraph;
  const tree = callGraph?.isNone ? undefined : callGraph;
  const hasCodeRows = !keys.every(isSampleKey) || flags.dsos !== undefined || flags.symbols !== undefined;
  return {
    by: keys.length === 1 ? keys[0]! : keys,
    sort: sort?.cost ?? (children ? "total" : "self"),
    direction: tree && (tree.direction ?? (children === false ? "bottom-up" : "top-down")),
    minPercent: tree?.minPercent ?? percentLimit ?? (tree ? DEFAULT_TREE_PERCENT : 0),
    hasTotals: children !== false,
    needsStacks: (children !== false && hasCodeRows) || tree !== undefined || shapingNeedsNames(flags),
  };
}

export function queryTree(profile: Profile, { by, direction, minPercent }: Query, only: RowFilter): Summary<TreeRow> {
  return summarizeCallTree(profile, { by, only, direction, minFraction: minPercent / 100 });
}

export function queryTable(profile: Profile, query: Query, only: RowFilter) {
  const { by, sort, hasTotals } = query;
  return applyPercentLimit(
    hasTotals ? summarize(profile, { by, sort, only }) : summarizeSelfCosts(profile, { by, only }),
    query,
  );
}

export function applyPercentLimit(summary: Summary<SelfCostRow & { total?: number }>, { sort, minPercent }: Query) {
  if (minPercent === 0) return summary;
  const events = summary.events.map((event) => ({
    ...event,
    rows: event.rows.filter((row) => 100 * Math.abs(row[sort]!) >= minPercent * Math.abs(event.period)),
  }));
  return { ...summary, events };
}

/** A name that matches nothing is an error, as an empty table would not say why. */
export async function createRowFilter(profile: Profile, { dsos, comms, symbols }: QueryFlags): Promise<RowFilter> {
  const { functions, binaries, threads } = profile;
  const rows =
    symbols && new Set(symbols.flatMap((pattern) => matchFunctions(pattern, functions.name, functions.linkageName)));
  const filter: RowFilter = { function: rows && ((row) => rows.has(row)) };
  if (!dsos && !comms) return filter;

  const { createCommPredicate, matchesGlob } = await import("@perfloom/perf-format");
  const isComm = createCommPredicate(comms);
  const thread: RowFilter["thread"] = isComm && (({ name }) => isComm(name));
  const binary: RowFilter["binary"] =
    dsos && ((binary) => dsos.some((name) => name === binary.path || matchesGlob(binaryName(binary), name)));
  if (binary && !binaries.some(binary)) throw createNoMatchError("binary", dsos!, "dso");
  if (thread && !threads.some(thread)) throw createNoMatchError("thread", comms!, "comm");
  return { ...filter, binary, thread };
}

function createNoMatchError(noun: string, names: string[], key: Grouping): PerfloomError {
  return new PerfloomError(
    "no-match",
    `no sampled ${noun} is named ${names.join(" or ")}; \`perfloom report --by ${key}\` lists them`,
  );
}
