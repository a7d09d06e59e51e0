import { type Command, Option } from "commander";
import { addBinaryFlags, addFilterFlags, INPUT_FORMATS } from "../../flags.ts";
import { parseLabel } from "../../label-flags.ts";
import { addTransformFlags } from "../../transform-flags.ts";
import { FORMATS } from "./formats.ts";
import type { ConvertFlags } from "./run.ts";

export function defineConvert(program: Command): void {
  const format = new Option("-f, --format <format>", "by default what the output's extension says, or else callgrind");
  const command = program
    .command("convert")
    .summary("write callgrind, pprof, a flame graph, a Firefox or compiler profile, or a .perfloom file")
    .description("Write the inputs as one profile, with names, source lines and inline frames.")
    .argument("[inputs...]", `${INPUT_FORMATS}; perf.data by default; - is standard input`)
    .addOption(format.choices(Object.keys(FORMATS)))
    .option("-o, --output <file>", "by default named for the format, such as callgrind.out; - is standard output")
    .option("--label <key=value>", "store this label in a .perfloom or pprof file (repeatable)", parseLabel)
    .option(
      "--embed-source",
      "store the sampled source files and machine code in a .perfloom or HTML file (-f firefox: the source files)",
    )
    .action(async (inputs: string[], flags: ConvertFlags) => (await import("./run.ts")).runConvert(inputs, flags));
  addTransformFlags(addBinaryFlags(addFilterFlags(command)));
}
