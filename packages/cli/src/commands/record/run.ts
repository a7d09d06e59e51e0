import { statSync } from "node:fs";
import { PerfloomError } from "@perfloom/bytes";
import { type RecordOptions, type RecordResult, record } from "@perfloom/recorder";
import { toExitCode } from "../../exit-code.ts";
import { UsageError } from "../../failure.ts";
import { DEFAULT_INPUT } from "../../flags.ts";
import { formatBytes } from "../../format.ts";
import { logLine } from "../../output.ts";
import type { ContinuousFlags } from "./continuous.ts";

const DEFAULT_PERIOD_MS = 60_000;

export interface RecordFlags extends Partial<ContinuousFlags> {
  output: string;
  pid?: number[];
  event?: string[];
  freq?: number | "max";
  callGraph?: string;
  wall?: boolean;
  jit: boolean;
  /** Flags that only perf knows, with their values. */
  perfArgs: string[];
}

export async function runRecord(command: string[], flags: RecordFlags): Promise<void> {
  const { output, pid: pids, event: events, freq: frequency, callGraph, wall, jit, perfArgs } = flags;
  if (command.length === 0 && !pids && perfArgs.length === 0) {
    throw new UsageError("name a program, as in `perfloom record -- node app.js`, or a process with -p PID");
  }
  if (output === "-" && process.stdout.isTTY) throw new UsageError("a recording is binary; pipe it or name a file");

  const log = perfArgs.some((flag) => flag === "-q" || flag === "--quiet") ? () => {} : logLine;
  const options: RecordOptions = {
    ...{ command, pids, output, events, frequency, callGraph, wall, jit, perfArgs },
    onNote: (note) => log(`Note: ${note}`),
    onStart: () => command.length === 0 && log("Recording; press Ctrl-C to stop"),
  };
  const { dataset, rotate = DEFAULT_PERIOD_MS, label } = flags;
  if (dataset !== undefined) {
    const { recordToDataset } = await import("./continuous.ts");
    const { result, summary, failedCount } = await recordToDataset(options, { dataset, rotate, label }).catch(
      rethrowUsage,
    );
    log(summary);
    process.exitCode = toExitCode(result.status, result.signal) || Number(failedCount > 0);
    return;
  }
  if (flags.rotate !== undefined || label) throw new UsageError("--rotate and --label need --dataset DIR");

  const result = await record(options).catch(rethrowUsage);
  if (perfArgs.some((flag) => /^(-v+|--verbose)$/.test(flag))) result.perfOutput.trimEnd().split("\n").forEach(logLine);
  for (const line of formatSummary(output, result, wall)) log(line);
  // Running processes have no exit status to pass on. Wall time needs no samples.
  if (pids && !wall && result.sampleCount === 0) {
    throw new PerfloomError(
      "no-samples",
      `no samples of process ${pids.join(", ")} were taken, as it was idle or the event did not occur; --wall shows where it waits`,
    );
  }
  process.exitCode = toExitCode(result.status, result.signal);
}

function rethrowUsage(error: PerfloomError): never {
  throw error.code === "bad-usage" ? new UsageError(error.message) : error;
}

function formatSummary(
  name: string,
  { output, sideFolder, earlier, sampleCount }: RecordResult,
  wall = false,
): string[] {
  const stats = output && output !== "-" ? statSync(output, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() && !stats?.isDirectory()) return [];
  const path = name.replace(/\/+$/, "");
  const size = stats.isFile() ? ` (${formatBytes(stats.size)})` : "";
  return [
    `Wrote ${name}${size}${sideFolder ? `, with its JIT code in ${path}.jit` : ""}`,
    ...(earlier ? [`The earlier recording is now ${path}.old`] : []),
    ...(sampleCount === 0 && !wall ? [] : [`Next: perfloom report${name === DEFAULT_INPUT ? "" : ` ${name}`}`]),
  ];
}
