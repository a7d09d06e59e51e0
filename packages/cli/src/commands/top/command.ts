import { type Command, InvalidArgumentError } from "commander";
import { addBinaryFlags, collectValues, parseCount, parseIds } from "../../flags.ts";
import { parseKeys, parseLimit, parseSortOrder } from "../report/flags.ts";
import type { TopFlags } from "./run.ts";

const MIN_DELAY_SECONDS = 0.1;
const MAX_DELAY_SECONDS = 3600;

export function defineTop(program: Command): void {
  const command = program
    .command("top")
    .description("show the heaviest functions of a running program, live")
    .usage("[options] -- <command...> | -p <ids>")
    .argument("[command...]", "the program and its arguments; with --pid, a command that sets how long to sample")
    .option("-p, --pid <ids>", "sample these processes (comma-separated) and their children until Ctrl-C", parseIds)
    .option("-d, --delay <seconds>", "the interval that each table covers", parseDelay, 2)
    .option(
      "-e, --event <name>",
      "what to sample (default: cycles, or cpu-clock without hardware counters)",
      collectValues,
    )
    .option("-F, --freq <hz>", "samples per second (default: 999, or 499 with DWARF stacks)", parseCount)
    .option("-g, --children", "record stacks too, and show total cost")
    .option("--by <keys>", "what a row is, as for report (default: function)", parseKeys)
    .option("-s, --sort <keys>", "the cost that orders the rows, self or total; or keys, as in perf", parseSortOrder)
    .option("-n, --limit <rows>", "max rows per table; 0 for all (default: what fits the terminal)", parseLimit)
    .option("--short-names", "C++, Rust and Java names without template arguments and parameters")
    .option("--stdio", "print one table after another, also on a terminal")
    .option("--json", "print a line of JSON for each interval")
    .passThroughOptions();
  addBinaryFlags(command).action(async (words: string[], flags: TopFlags) =>
    (await import("./run.ts")).runTop(words, flags),
  );
}

function parseDelay(text: string): number {
  const seconds = Number(text);
  if (seconds >= MIN_DELAY_SECONDS && seconds <= MAX_DELAY_SECONDS) return seconds;
  throw new InvalidArgumentError(`Expected seconds, from ${MIN_DELAY_SECONDS} to ${MAX_DELAY_SECONDS}.`);
}
