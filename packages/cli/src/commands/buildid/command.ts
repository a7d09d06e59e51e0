import type { Command } from "commander";
import { addBinaryFlags } from "../../flags.ts";
import type { BuildidFlags } from "./run.ts";

export function defineBuildid(program: Command): void {
  const command = program
    .command("buildid")
    .summary("print build ids, and where a recording's binaries are")
    .description(
      "Print the build id of each ELF file. For a recording, print the id of each binary, and where the binary " +
        "and its debug data were found or why they were not.",
    )
    .argument("[files...]", "binaries, debug files or recordings (default: perf.data)")
    .option("--json", "print JSON");
  addBinaryFlags(command).action(async (files: string[], flags: BuildidFlags) =>
    (await import("./run.ts")).runBuildid(files, flags),
  );
}
