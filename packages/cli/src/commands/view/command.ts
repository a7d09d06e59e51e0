import { type Command, InvalidArgumentError, Option } from "commander";
import { addBinaryFlags, addFilterFlags, INPUT_FORMATS, parseCount } from "../../flags.ts";
import { addTransformFlags } from "../../transform-flags.ts";
import { addSourceFlags } from "../annotate/flags.ts";
import type { ViewFlags } from "./flags.ts";

const MAX_PORT = 65535;

export function defineView(program: Command): void {
  const command = program
    .command("view")
    .summary("explore a profile in the browser: timeline, flame graph, source and assembly")
    .description("Serve the viewer on this machine's loopback address until Ctrl-C, and open it in the browser.")
    .argument("[inputs...]", `${INPUT_FORMATS}; perf.data by default; - is standard input`)
    .option(
      "--vs <inputs...>",
      "compare: the inputs before this are the old runs, and these the new; or KEY=VALUE, for a dataset",
    )
    .addOption(new Option("--firefox", "open the Firefox Profiler instead, with sources and assembly").conflicts("vs"))
    .option("--port <number>", "listen on this port; by default any free one", parsePort)
    .option("--no-open", "only print the URL")
    .action(async (inputs: string[], flags: ViewFlags) => (await import("./run.ts")).runView(inputs, flags));
  addTransformFlags(addSourceFlags(addBinaryFlags(addFilterFlags(command))));
}

function parsePort(text: string): number {
  const port = parseCount(text);
  if (port > MAX_PORT) throw new InvalidArgumentError(`Expected a port from 0 to ${MAX_PORT}.`);
  return port;
}
