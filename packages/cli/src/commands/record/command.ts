import { Command, InvalidArgumentError, Option, type ParseOptionsResult } from "commander";
import { collectValues, DEFAULT_INPUT, parseCount } from "../../flags.ts";
import { parseLabel } from "../../label-flags.ts";
import type { RecordFlags } from "./run.ts";

/** One of perf's one-letter flags, or several joined, whose value is the next argument. */
const TAKES_VALUE = /^-[a-zA-Z]*[cCDeFGjkmrtu]$/;

/** Takes its own flags and perf's in any order, up to `--` or the program's name. */
class RecordCommand extends Command {
  override parseOptions(args: string[]): ParseOptionsResult {
    const perfArgs: string[] = [];
    this.setOptionValue("perfArgs", perfArgs);
    for (let rest = args; ;) {
      const parsed = super.parseOptions(rest);
      const [flag, next, ...others] = parsed.unknown;
      if (flag === undefined || flag === "-h" || flag === "--help") return parsed;
      // Which of perf's long flags take a value is not known here, but nothing before `--` is the program.
      const mayTakeValue = /^--[^=]+$/.test(flag) && (others.includes("--") || this.opts().pid !== undefined);
      const hasValue = next !== undefined && (TAKES_VALUE.test(flag) || (mayTakeValue && !next.startsWith("-")));
      const count = hasValue ? 2 : 1;
      perfArgs.push(...parsed.unknown.slice(0, count));
      rest = parsed.unknown.slice(count);
    }
  }
}

export function defineRecord(program: Command): void {
  const command = new RecordCommand("record").copyInheritedSettings(program);
  program.addCommand(command);
  command
    .summary("record a program with perf, JIT code included")
    .description("Record a program with perf, with the right settings for this machine and for Node, Java or Python.")
    .usage("[options] [perf's options] -- <command...>")
    .argument("[command...]", "the program and its arguments; with --pid, a command that sets how long to record")
    .option("-o, --output <file>", "where to write; an earlier one is kept as FILE.old", DEFAULT_INPUT)
    .option("-p, --pid <ids>", "record these processes (comma-separated) and their children until Ctrl-C", parsePids)
    .option(
      "-e, --event <name>",
      "what to sample (default: cycles, or cpu-clock without hardware counters)",
      collectValues,
    )
    .option("--wall", "also record where threads wait, for wall and off-CPU time")
    .option("-F, --freq <hz>", "samples per second, or max (default: 999, or 499 with DWARF stacks)", parseFrequency)
    .option("--call-graph <mode>", "fp[,defer], dwarf[,BYTES], lbr or none (default: by the program)", parseCallGraph)
    .option("--no-jit", "do not configure Node, Deno, Java and Python; their code will have no names")
    .addOption(
      new Option("--dataset <dir>", "export each interval to this dataset, and keep no recording").conflicts("output"),
    )
    .option(
      "--rotate <time>",
      "with --dataset, the length of an interval, such as 60s or 5m (default: 60s)",
      parseDuration,
    )
    .option("--label <key=value>", "with --dataset, label the intervals (repeatable)", parseLabel)
    .passThroughOptions()
    .addHelpText(
      "after",
      `
Other flags go to \`perf record\`. The exit status is the program's.

Examples:
  perfloom record -- node app.js
  perfloom record -F 4000 -o run.data -- java -jar app.jar
  perfloom record --wall -- ./server
  perfloom record -p 4242 -- sleep 10`,
    )
    .action(async (words: string[], flags: RecordFlags) => (await import("./run.ts")).runRecord(words, flags));
}

function parsePids(text: string, previous: number[] = []): number[] {
  return [...previous, ...text.split(",").map(parseCount)];
}

/** Returns milliseconds. */
function parseDuration(text: string): number {
  const [, number, unit = "s"] = /^\s*(\d*\.?\d+)\s*([smh])?\s*$/.exec(text) ?? [];
  const seconds = Number(number) * 60 ** "smh".indexOf(unit);
  if (!(seconds >= 1 && seconds <= 86_400))
    throw new InvalidArgumentError("Expected a time from 1s to 24h, such as 60s or 5m.");
  return 1000 * seconds;
}

function parseFrequency(text: string): number | "max" {
  if (text === "max") return text;
  if (parseCount(text) === 0) throw new InvalidArgumentError("Expected at least 1.");
  return Number(text);
}

function parseCallGraph(text: string): string {
  if (/^(fp(,\d+|,defer){0,2}|dwarf(,\d+)?|lbr|none)$/.test(text)) return text;
  throw new InvalidArgumentError("Expected fp, fp,defer, dwarf, dwarf,BYTES, lbr or none.");
}
