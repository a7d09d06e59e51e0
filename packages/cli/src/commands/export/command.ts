import type { Command } from "commander";
import { addBinaryFlags, addFilterFlags, INPUT_FORMATS } from "../../flags.ts";
import { parseLabel } from "../../label-flags.ts";
import { addTransformFlags } from "../../transform-flags.ts";
import type { ExportFlags } from "./flags.ts";

export function defineExport(program: Command): void {
  const command = program
    .command("export")
    .summary("append recordings to a Parquet dataset")
    .description(
      "Append the inputs to a Parquet dataset, each as a recording of its own. One that it holds adds nothing.",
    )
    .argument("[inputs...]", `${INPUT_FORMATS}; perf.data by default; - is standard input`)
    .requiredOption("--dataset <dir>", "the dataset, which is created if need be")
    .option("--label <key=value>", "label the recordings; host, date and time are filled in (repeatable)", parseLabel)
    .option("--compact", "then rewrite small files as large ones; with no inputs, do only that")
    .action(async (inputs: string[], flags: ExportFlags) => (await import("./run.ts")).runExport(inputs, flags));
  addTransformFlags(addBinaryFlags(addFilterFlags(command)));
}
