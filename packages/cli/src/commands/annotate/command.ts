import { type Command, Option } from "commander";
import { addBinaryFlags, addFilterFlags, collectValues, DEFAULT_INPUT, INPUT_FORMATS } from "../../flags.ts";
import { addSourceFlags, LAYOUTS } from "./flags.ts";
import type { AnnotateFlags } from "./run.ts";

export function defineAnnotate(program: Command): void {
  const command = program
    .command("annotate")
    .description("show a function's source lines and instructions with their cost")
    .argument("<function>", "its name, a substring or a regular expression")
    .argument("[inputs...]", `${INPUT_FORMATS}, which are merged; - is standard input`, [DEFAULT_INPUT])
    .addOption(
      new Option("--layout <layout>", "how source and instructions are shown").choices(LAYOUTS).default("interleaved"),
    )
    .addOption(new Option("-M, --syntax <syntax>", "of x86 instructions").choices(["att", "intel"]).default("att"))
    .addOption(
      new Option("--percent <base>", "what 100% is: all samples of the event, or the function's total")
        .choices(["event", "function"])
        .default("event"),
    )
    .option("--focus <pattern>", "only samples with such a function on their stack (repeatable)", collectValues)
    .option("--drop <pattern>", "no samples with such a function on their stack (repeatable)", collectValues)
    .option("--json", "print every line and instruction as JSON")
    .addOption(new Option("--stdio").hideHelp());
  addSourceFlags(addBinaryFlags(addFilterFlags(command))).action(
    async (pattern: string, inputs: string[], flags: AnnotateFlags) =>
      (await import("./run.ts")).runAnnotate(pattern, inputs, flags),
  );
}
