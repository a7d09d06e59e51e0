import { printable } from "@perfloom/bytes";
import { loadProfile } from "@perfloom/pipeline";
import { groupingNeedsNames } from "@perfloom/profile";
import { recordLive } from "@perfloom/recorder";
import { toExitCode } from "../../exit-code.ts";
import { UsageError } from "../../failure.ts";
import type { BinaryFlags } from "../../flags.ts";
import { getBinariesOptions } from "../../load-profile.ts";
import { escapeJson, logLine, print } from "../../output.ts";
import { createQuery, type QueryFlags, queryTable } from "../report/query.ts";
import { DEFAULT_ROWS, getRowLimit } from "../report/row-limit.ts";
import { formatSummary } from "../report/tables.ts";

export interface TopFlags extends BinaryFlags, Pick<QueryFlags, "by" | "sort" | "children" | "shortNames"> {
  pid?: number[];
  /** In seconds. */
  delay: number;
  event?: string[];
  freq?: number;
  limit?: number;
  stdio?: boolean;
  json?: boolean;
}

const CLEAR_SCREEN = "\x1b[H\x1b[J";
/** An event's heading, its column titles and the lines around them. */
const LINES_PER_EVENT = 5;

export async function runTop(command: string[], flags: TopFlags): Promise<void> {
  const { pid: pids, event: events, freq: frequency, delay, shortNames } = flags;
  if (command.length === 0 && !pids)
    throw new UsageError("name a program, as in `perfloom top -- node app.js`, or a process with -p PID");
  const hasStacks = flags.children === true || flags.sort?.cost === "total";
  const query = createQuery({ ...flags, children: hasStacks ? undefined : false });
  const needsCpus = [query.by].flat().includes("cpu");
  const isRedrawn = process.stdout.isTTY && !flags.stdio && process.env.TERM !== "dumb";
  const title = printable(pids ? `process ${pids.join(", ")}` : command.join(" "));
  let startTime = performance.now();
  let tableCount = 0;

  async function showInterval(path: string, isLast: boolean): Promise<void> {
    const time = (performance.now() - startTime) / 1000;
    // Binaries are looked up anew each time, as JIT dumps grow.
    const options = {
      ...getBinariesOptions(flags),
      symbolize: groupingNeedsNames(query),
      timeline: needsCpus,
      shortNames,
    };
    const profile = await loadProfile(path, options);
    if (isLast && tableCount > 0 && profile.samples.length === 0) return;
    const summary = queryTable(profile, query, {});
    tableCount++;
    if (flags.json) return print(`${escapeJson(JSON.stringify({ time, ...summary }))}\n`);
    const fittingRows = Math.floor((process.stdout.rows - 2) / Math.max(summary.events.length, 1)) - LINES_PER_EVENT;
    const limit = getRowLimit({ limit: flags.limit ?? (isRedrawn && fittingRows > 0 ? fittingRows : DEFAULT_ROWS) });
    const separator = isRedrawn ? CLEAR_SCREEN : tableCount > 1 ? "\n" : "";
    await print([separator, `${title}, at ${time.toFixed(1)} s\n`, ...formatSummary(summary, limit)].join(""));
  }

  const { status, signal } = await recordLive({
    ...{ command, pids, events, frequency },
    callGraph: hasStacks ? undefined : "none",
    perfArgs: needsCpus ? ["--sample-cpu"] : [],
    intervalMs: delay * 1000,
    onNote: (note) => logLine(`Note: ${note}`),
    onStart() {
      startTime = performance.now();
    },
    onInterval: showInterval,
  });
  process.exitCode = toExitCode(status, signal);
}
