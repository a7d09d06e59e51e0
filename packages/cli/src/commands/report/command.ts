import { type Command, Option } from "commander";
import { addBinaryFlags, addFilterFlags, DEFAULT_INPUT, INPUT_FORMATS, parsePercent } from "../../flags.ts";
import { addTransformFlags } from "../../transform-flags.ts";
import { KEYS, parseCallGraph, parseCpus, parseKeys, parseLimit, parseNames, parseSortOrder } from "./flags.ts";
import { DEFAULT_ROWS } from "./row-limit.ts";
import type { ReportFlags } from "./run.ts";

export function defineReport(program: Command): void {
  const command = program
    .command("report")
    .description("list the heaviest functions, lines, binaries, commands or threads")
    .argument("[inputs...]", `${INPUT_FORMATS}, which are merged; - is standard input`, [DEFAULT_INPUT])
    .option(
      "--by <keys>",
      `what a row is: ${KEYS.join(", ")} or label:KEY, or several; or wait, event or field:NAME (default: function)`,
      parseKeys,
    )
    .option("-s, --sort <keys>", "the cost that orders the rows, self or total; or keys, as in perf", parseSortOrder)
    .option("--children", "order the rows by total cost")
    .option("--no-children", "self cost only, which is faster")
    .option("-g, --call-graph [order]", "a call tree: caller (top-down) or callee (bottom-up)", parseCallGraph)
    .addOption(
      new Option("--function <pattern>", "show one function's callers, callees and lines").conflicts([
        "by",
        "sort",
        "callGraph",
        "children",
        "dsos",
        "comms",
        "symbols",
        "percentLimit",
      ]),
    )
    .option("-n, --limit <rows>", `max rows per table; 0 for all (default: ${DEFAULT_ROWS})`, parseLimit)
    .option("--percent-limit <percent>", "no rows below this percentage", parsePercent)
    .option("--json", "print every row as JSON")
    .addOption(new Option("--stdio").hideHelp())
    .optionsGroup("Selecting rows (lists are separated by commas; percentages stay those of all samples):")
    .option("-d, --dsos <names>", "only rows of these binaries", parseNames)
    .option("-c, --comms <names>", "only rows of threads with these names", parseNames)
    .option("-S, --symbols <patterns>", "only rows of these functions", parseNames)
    .optionsGroup("Selecting samples:")
    .option("-C, --cpu <list>", "only these CPUs, such as 0,2-3", parseCpus);
  addBinaryFlags(addTransformFlags(addFilterFlags(command))).action(async (inputs: string[], flags: ReportFlags) =>
    (await import("./run.ts")).runReport(inputs, flags),
  );
}
