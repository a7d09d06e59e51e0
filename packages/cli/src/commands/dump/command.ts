import { type Command, Option } from "commander";
import { addFilterFlags, DEFAULT_INPUT } from "../../flags.ts";
import type { DumpFlags } from "./run.ts";

export function defineDump(program: Command): void {
  const command = program
    .command("dump")
    .description("print each record as a line of JSON, with 64-bit values as strings")
    .argument("[input]", "a recording or a jitdump; - is standard input", DEFAULT_INPUT)
    .addOption(
      new Option("--order <order>", "the order of a recording's records").choices(["time", "file"]).default("time"),
    );
  addFilterFlags(command).action(async (input: string, flags: DumpFlags) =>
    (await import("./run.ts")).runDump(input, flags),
  );
}
