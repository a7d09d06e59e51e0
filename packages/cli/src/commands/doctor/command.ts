import type { Command } from "commander";
import { addBinaryFlags, addFilterFlags, parsePercent } from "../../flags.ts";
import type { DoctorFlags } from "./run.ts";

export function defineDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .summary("report how far a recording can be trusted, and how to fix it")
    .description("List what is wrong with a recording, worst first, each with its fraction of the samples and its fix.")
    .argument("[recordings...]", "each is checked on its own; perf.data by default; - is standard input")
    .option("--json", "print the findings as JSON")
    .option("--fail", "exit with 1 if there is any finding")
    .option(
      "--fail-above <percent>",
      "exit with 1 if a finding affects more than this percentage of the samples",
      parsePercent,
    )
    .option("--system", "check whether this machine can record, and read no recording")
    .action(async (inputs: string[], flags: DoctorFlags) => {
      if (flags.system) await (await import("./system.ts")).runSystemCheck(flags);
      else await (await import("./run.ts")).runDoctor(inputs, flags);
    });
  addBinaryFlags(addFilterFlags(command));
}
