import { type Command, InvalidArgumentError } from "commander";
import { addBinaryFlags, addFilterFlags, parseCount, parsePercent } from "../../flags.ts";
import { addTransformFlags } from "../../transform-flags.ts";
import { DEFAULT_ROWS } from "../report/row-limit.ts";
import type { DiffFlags } from "./flags.ts";

export function defineDiff(program: Command): void {
  const command = program
    .command("diff")
    .description(
      "list the functions whose cost changed between two recordings, or between an interval and the rest of its run",
    )
    .usage(
      "[options] OLD NEW\n       perfloom diff [options] OLD... --vs NEW...\n       perfloom diff [options] RUN --time RANGE",
    )
    .argument("<recordings...>", "the old recording and the new; they may be of different builds and lengths")
    .option(
      "--vs <new...>",
      "compare several runs of each, which is more reliable; for a dataset, the new side's KEY=VALUE",
    )
    .option(
      "--fail-above <percent>",
      "exit with 1 if a function got slower by more than this, beyond noise, or if the runs cannot show that none did",
      parseFraction,
    )
    .option(
      "--scale <ratio>",
      "how many times the old work the new run did; 1 for the same, auto if they differ in length (default: estimated)",
      parseScale,
    )
    .option("--noise <percent>", "how much a function's cost varies between runs (default: estimated)", parseFraction)
    .option("-o, --output <file.html>", "also write a differential flame graph")
    .option(
      "-n, --limit <rows>",
      `the maximum number of rows in the table; 0 for all (default: ${DEFAULT_ROWS})`,
      parseCount,
    )
    .option("--json", "print every row as JSON");
  addBinaryFlags(addTransformFlags(addFilterFlags(command))).action(async (inputs: string[], flags: DiffFlags) =>
    (await import("./run.ts")).runDiff(inputs, flags),
  );
}

function parseFraction(text: string): number {
  return parsePercent(text) / 100;
}

function parseScale(text: string): number | "auto" {
  if (text === "auto") return text;
  const ratio = Number(text);
  if (!(ratio > 0 && Number.isFinite(ratio)))
    throw new InvalidArgumentError("Expected a number above 0, such as 1, or auto.");
  return ratio;
}
