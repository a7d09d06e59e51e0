import type { Command } from "commander";
import type { InjectFlags } from "./run.ts";

export function defineInject(program: Command): void {
  program
    .command("inject")
    .summary("make JIT code readable by perf report and perf annotate")
    .description(
      "Write a copy of a recording, and an ELF file for each sampled JIT function, so that perf itself shows " +
        "their names and lines. perfloom's other commands need no such step.",
    )
    .argument("[recording]", "perf.data by default; - is standard input")
    .option("-i, --input <recording>", "the same, as perf inject takes it")
    .requiredOption("-o, --output <file>", "the new recording; - is standard output")
    .option("--image-dir <dir>", "where the ELF files go; by default the output's name and .images")
    .option("--symfs <dir>", "look for the dumps under this copy of the recording machine's root")
    .option("-j, --jit", "accepted as perf inject takes it, and always on")
    .action(async (input: string | undefined, flags: InjectFlags) =>
      (await import("./run.ts")).runInject(input, flags),
    );
}
