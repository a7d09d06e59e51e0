// This is loaded at every start, so it imports no package.
import type { Command } from "commander";
import { collectValues } from "./flags.ts";

/** The options of `shapeProfile`, as the command line gives them. */
export interface TransformFlags {
  focus?: string[];
  drop?: string[];
  hide?: string[];
  language?: string;
  idle?: boolean;
  /** Applied as a recording is read. */
  weight?: string;
  foldInlined?: boolean;
  splitThreads?: boolean;
  shortNames?: boolean;
}

export function addTransformFlags(command: Command): Command {
  return command
    .optionsGroup("Transforms (a pattern is a function's name, a substring or a regular expression; repeatable):")
    .option("--focus <pattern>", "only samples with such a function on their stack", collectValues)
    .option("--drop <pattern>", "no samples with such a function on their stack", collectValues)
    .option(
      "--hide <pattern>",
      "remove such functions from the stacks; their cost goes to their callers",
      collectValues,
    )
    .option("--language <name>", "only the frames of js, java, python, dotnet, …; native cost goes to its caller")
    .option("--no-idle", "in wall and off-CPU time, leave out background threads' waits for work")
    .option("--weight <field>", "take each sample's cost from this field of its event, such as a size")
    .option("--fold-inlined", "count inlined code as part of its caller")
    .option("--split-threads", "put each thread's stacks under a root of its own")
    .option("--short-names", "C++, Rust and Java names without template arguments and parameters")
    .optionsGroup("Options:");
}
