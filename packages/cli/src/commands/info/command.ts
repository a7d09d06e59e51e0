import type { Command } from "commander";
import { addFilterFlags, DEFAULT_INPUT } from "../../flags.ts";
import type { InfoFlags } from "./run.ts";

export function defineInfo(program: Command): void {
  const command = program
    .command("info")
    .description("show a recording's machine, events, record counts and build ids")
    .argument("[input]", "a recording, a profile or a jitdump; - is standard input", DEFAULT_INPUT)
    .option("--json", "print JSON, with every setting of each event");
  addFilterFlags(command).action(async (input: string, flags: InfoFlags) =>
    (await import("./run.ts")).runInfo(input, flags),
  );
}
