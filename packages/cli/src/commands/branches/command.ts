import type { Command } from "commander";
import { addBinaryFlags, addFilterFlags, parseCount } from "../../flags.ts";
import type { BranchesFlags } from "./run.ts";

export function defineBranches(program: Command): void {
  const command = program
    .command("branches")
    .summary("show the hottest and the most mispredicted branches")
    .description("Show the hottest branches, the most mispredicted and the hottest ranges of a `perf record -b`.")
    .argument("[input]", "a recording or a .perfloom file; perf.data by default; - is standard input")
    .option("--json", "print JSON")
    .option("-n, --limit <rows>", "rows in each list: 15 in a table and all in JSON by default; 0 for all", parseCount)
    .option("--short-names", "C++ and Rust names without template arguments and parameters")
    .action(async (input: string | undefined, flags: BranchesFlags) =>
      (await import("./run.ts")).runBranches(input, flags),
    );
  addBinaryFlags(addFilterFlags(command));
}
