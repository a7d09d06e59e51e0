import { PassThrough } from "node:stream";
import { PerfloomError } from "@perfloom/bytes";
import { type CommandCounts, countCommand, countProcesses, type IntervalOptions } from "@perfloom/counters";
import { toExitCode } from "../../exit-code.ts";
import { UsageError } from "../../failure.ts";
import { checkOutput, logLine, writeOutput } from "../../output.ts";
import { formatCsv, formatIntervalJson, formatIntervalText, formatJson, formatNotes, formatText } from "./format.ts";

export interface StatFlags {
  event?: string[];
  repeat: number;
  pid?: number[];
  intervalPrint?: number;
  fieldSeparator?: string;
  json?: boolean;
  output?: string;
}

/** The exit codes that shells use. */
const SPAWN_EXIT_CODES: Partial<Record<string, number>> = { "command-not-found": 127, "cannot-run": 126 };

export async function runStat(words: string[], flags: StatFlags): Promise<void> {
  const { pid: pids, event: events, repeat, intervalPrint, fieldSeparator, json } = flags;
  const [command, ...args] = words;
  if (command === undefined && !pids)
    throw new UsageError("name a program, as in `perfloom stat -- make`, or a process with -p PID");
  if (repeat > 1 && (pids || intervalPrint))
    throw new UsageError("--repeat cannot be used with --pid or --interval-print");
  if (flags.output !== undefined) checkOutput(flags.output, words.slice(0, 1));
  const output = createOutput(flags);
  const interval = createIntervalOptions(flags, output.write);
  let counts: CommandCounts;
  try {
    const options = { events, interval, forwardSignals: true };
    counts = await (pids
      ? countProcesses(pids, { ...options, command: words })
      : countCommand(command!, args, { ...options, repeat }));
  } catch (error) {
    if (!(error instanceof PerfloomError)) throw error;
    if (error.code === "bad-event") throw new UsageError(error.message);
    if (!(error.code in SPAWN_EXIT_CODES)) throw error;
    logLine(`perfloom: ${error.message}`);
    process.exitCode = SPAWN_EXIT_CODES[error.code];
    return;
  }

  const { exitCode, signal, interruptedBy } = counts;
  // Repeats that were interrupted are no success, even if the last one was.
  const endedBy = signal ?? (exitCode === 0 && flags.repeat > 1 ? interruptedBy : undefined);
  process.exitCode = toExitCode(exitCode, endedBy);

  const title = pids ? `process ${pids.join(", ")}` : words.join(" ");
  if (interval) output.write(json || fieldSeparator !== undefined ? "" : formatNotes(counts.events));
  else if (json) output.write(formatJson(words, counts, pids));
  else if (fieldSeparator !== undefined)
    output.write(formatCsv(counts.events, fieldSeparator, { hasSpread: counts.runs.length > 1 }));
  else output.write((flags.output === undefined ? "\n" : "") + formatText(title, counts));
  await output.close();

  // A shell ends a loop or a script on Ctrl-C only if its child dies of it.
  if (endedBy === "SIGINT" && interruptedBy === endedBy) process.once("exit", () => process.kill(process.pid, endedBy));
}

/** Standard output is the command's, so only JSON goes there by default. A file is created at the first write. */
function createOutput({ output, json }: StatFlags) {
  const path = output ?? (json ? "-" : undefined);
  const chunks = new PassThrough();
  let written: Promise<void> | undefined;
  return {
    write(text: string): void {
      if (path === undefined) return void process.stderr.write(text);
      written ??= writeOutput(path, chunks);
      // `close` reports a failure.
      written.catch(() => {});
      chunks.write(text);
    },
    close(): Promise<void> | undefined {
      chunks.end();
      return written;
    },
  };
}

function createIntervalOptions(flags: StatFlags, write: (text: string) => void): IntervalOptions | undefined {
  const { intervalPrint: milliseconds, fieldSeparator, json } = flags;
  if (milliseconds === undefined) return undefined;
  let isFirst = true;
  return {
    milliseconds,
    onCounts(counts) {
      if (json) write(formatIntervalJson(counts));
      else if (fieldSeparator !== undefined) write(formatCsv(counts.events, fieldSeparator, { time: counts.time }));
      else write(formatIntervalText(counts, isFirst));
      isFirst = false;
    },
  };
}
