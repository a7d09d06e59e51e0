import type { Command } from "commander";
import { collectValues } from "../../flags.ts";
import type { QueryFlags } from "./flags.ts";

export function defineQuery(program: Command): void {
  program
    .command("query")
    .summary("run SQL on a dataset")
    .description(
      "Run SQL on a dataset, with embedded DuckDB. The tables are recordings, functions, function_costs and stacks.",
    )
    .argument("<dataset>", "a directory that perfloom export wrote")
    .argument("<sql>", "the statement")
    .option("--param <value>", "the text that stands for $1, then $2 and so on (repeatable)", collectValues)
    .option("--json", "print an array with an object for each row")
    .action(async (dataset: string, sql: string, flags: QueryFlags) =>
      (await import("./run.ts")).runQuery(dataset, sql, flags),
    );
}
