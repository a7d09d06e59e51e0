import type { Command } from "commander";
import { addBinaryFlags, addFilterFlags, DEFAULT_INPUT, parseCount } from "../../flags.ts";
import { addTransformFlags } from "../../transform-flags.ts";
import { DEFAULT_ROWS } from "../report/row-limit.ts";
import type { TimelineFlags } from "./run.ts";

export function defineTimeline(program: Command): void {
  const command = program
    .command("timeline")
    .description("show each thread's activity over time, and the intervals that differ from the rest of the run")
    .argument("[input]", "a recording, .perfloom or .cpuprofile; - is standard input", DEFAULT_INPUT)
    .option("--buckets <count>", "how many columns the activity has (default: 60, or what fits)", parseCount)
    .option("--recording <number>", "which recording of a merged profile, counted from 1 (default: 1)", parseCount)
    .option("-n, --limit <rows>", `max threads and max intervals; 0 for all (default: ${DEFAULT_ROWS})`, parseCount)
    .option("--json", "print the intervals and every thread as JSON");
  addBinaryFlags(addTransformFlags(addFilterFlags(command))).action(async (input: string, flags: TimelineFlags) =>
    (await import("./run.ts")).runTimeline(input, flags),
  );
}
