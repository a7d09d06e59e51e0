import type { Command } from "commander";
import { addBinaryFlags, addFilterFlags, DEFAULT_INPUT } from "../../flags.ts";
import type { ScriptFlags } from "./run.ts";

export function defineScript(program: Command): void {
  const command = program
    .command("script")
    .description("print every sample as perf script does, with inline frames and JIT names")
    .argument("[input]", "a recording, .perfloom or .cpuprofile; - is standard input", DEFAULT_INPUT)
    .option(
      "-F, --fields <list>",
      "any of comm,pid,tid,cpu,time,period,event,trace,addr,ip,sym,symoff,dso,dsoff,srcline; +name or -name changes the default",
    )
    .option("--inline", "show inline frames (default)")
    .option("--no-inline", "leave out inline frames")
    .option("--ns", "show times in nanoseconds")
    .option("-G, --hide-call-graph", "one line for each sample")
    .option("--header", "start with comments that describe the recording");
  addBinaryFlags(addFilterFlags(command)).action(async (input: string, flags: ScriptFlags) =>
    (await import("./run.ts")).runScript(input, flags),
  );
}
