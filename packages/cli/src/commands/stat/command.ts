import { type Command, InvalidArgumentError, Option } from "commander";
import { collectValues, parseCount, parseIds } from "../../flags.ts";
import type { StatFlags } from "./run.ts";

export function defineStat(program: Command): void {
  program
    .command("stat")
    .summary("count a command's events, such as cycles and page faults")
    .description("Count events in a command and all its descendants, and report how far each count can be trusted.")
    .usage("[options] -- <command...> | -p <ids>")
    .argument("[command...]", "the program and its arguments; with --pid, a command that sets how long to count")
    .option("-e, --event <events>", "what to count, by perf's names, separated by commas (repeatable)", collectValues)
    .option("-r, --repeat <count>", "run it this often, and give the mean and its spread", parsePositiveCount, 1)
    .option("-p, --pid <ids>", "count these processes (comma-separated) until they exit, or until Ctrl-C", parseIds)
    .option(
      "-I, --interval-print <ms>",
      "print the counts of each interval of this many milliseconds",
      parsePositiveCount,
    )
    .addOption(
      new Option("-x, --field-separator <text>", "write perf's CSV format, with this separator").conflicts("json"),
    )
    .option("--json", "write JSON, to standard output unless -o is given")
    .option("-o, --output <file>", "write the counts here instead of to standard error; - is standard output")
    .passThroughOptions()
    .addHelpText(
      "after",
      `
The exit status is the command's.

Examples:
  perfloom stat -- make -j8
  perfloom stat -r 10 -e 'task-clock,{cycles,instructions}:u' -- ./bench
  perfloom stat -p 4242 -I 1000 -x , -- sleep 10
  perfloom stat -e 'syscalls:sys_enter_*' --json -o counts.json -- ls`,
    )
    .action(async (words: string[], flags: StatFlags) => (await import("./run.ts")).runStat(words, flags));
}

function parsePositiveCount(text: string): number {
  if (parseCount(text) === 0) throw new InvalidArgumentError("Expected at least 1.");
  return Number(text);
}
