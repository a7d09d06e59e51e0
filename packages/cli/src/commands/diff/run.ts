import {
  type ComparedSide,
  type DiffRow,
  diffProfiles,
  evaluateGate,
  type GateResult,
  type ProfileDiff,
} from "@perfloom/profile";
import { UsageError } from "../../failure.ts";
import { checkOutput, logLine, print, printJson, writeOutput } from "../../output.ts";
import { getRowLimit } from "../report/row-limit.ts";
import type { DiffFlags } from "./flags.ts";
import { formatGate } from "./gate-text.ts";
import { loadSides } from "./sides.ts";
import { formatDiff } from "./table.ts";
import { printUndersampled, printWarnings } from "./warnings.ts";

export async function runDiff(given: string[], flags: DiffFlags): Promise<void> {
  validateUsage([...given, ...(flags.vs ?? [])], flags);
  const { oldSide, newSide, scale, isSameRun, title } = await loadSides(given, flags);
  const [oldRuns, newRuns] = [oldSide.runs, newSide.runs];
  // Loading has applied --event, and knows more ways to name one.
  const options = { ...flags, event: undefined, scale: flags.scale ?? scale, isSameRun };
  const diff = diffProfiles(oldRuns, newRuns, options);
  const gate = flags.failAbove === undefined ? undefined : evaluateGate(diff, flags.failAbove);
  // Set before anything is printed, so that a closed pipe cannot turn a failure into success.
  if (gate && gate.status !== "passed") process.once("exit", () => (process.exitCode = 1));

  if (flags.output !== undefined) {
    const { toDiffHtml } = await import("@perfloom/flamegraph-writer");
    await writeOutput(flags.output, await toDiffHtml(oldRuns, newRuns, { ...options, title }));
  }
  if (flags.json) await printJson(toJson(diff, gate));
  else if (flags.output !== "-") await print(formatDiff(diff, getRowLimit(flags), isSameRun));

  printWarnings([...oldSide.names, ...newSide.names], [...oldRuns, ...newRuns], diff);
  if (flags.output !== undefined && flags.output !== "-") logLine(`Wrote ${flags.output}.`);
  if (!gate || gate.status === "passed") printUndersampled(diff, flags.failAbove);
  else for (const line of formatGate(gate, flags.failAbove!, { old: oldSide.names, new: newSide.names })) logLine(line);
}

function validateUsage(inputs: string[], { event = [], output, json, kallsyms, vmlinux }: DiffFlags): void {
  if ([event].flat().length > 1) throw new UsageError("diff compares one event; run it once for each --event");
  if (output === undefined) return;
  if (output === "-" && json)
    throw new UsageError("--json and -o - both write to standard output; name a file with -o");
  if (output !== "-" && !/\.html?$/i.test(output)) {
    throw new UsageError("-o writes a flame graph, so its name must end in .html; redirect the table or --json with >");
  }
  checkOutput(output, [...inputs, ...[kallsyms, vmlinux].filter((path) => path !== undefined)]);
}

function toJson(diff: ProfileDiff, gate: GateResult | undefined) {
  const { event, scale, scaleBasis, noise, unnamedShare, rows } = diff;
  const getTotals = ({ runs, samples, period }: ComparedSide) => ({ runs, samples, period });
  const causes = gate?.causes ?? [];
  const getNames = (list: readonly DiffRow[]) => list.map(({ name }) => name);
  return {
    event,
    old: getTotals(diff.old),
    new: getTotals(diff.new),
    scale,
    scaleBasis,
    noise,
    unnamedShare,
    gate: gate && { status: gate.status, reasons: gate.reasons },
    regressions: getNames([...new Set(causes.flatMap(({ row, callees }) => [row, ...callees]))]),
    causes: causes.map(({ row, cost, callers, callees }) => ({
      ...row,
      cost,
      callers: getNames(callers),
      callees: getNames(callees),
    })),
    rows,
  };
}
