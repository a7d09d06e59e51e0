// The flags that several commands share. This is loaded at every start, so it imports no package.
import type { TimeSelection } from "@perfloom/profile";
import { type Command, InvalidArgumentError } from "commander";
import { parseTime } from "./time-flag.ts";

export const DEFAULT_INPUT = "perf.data";
export const INPUT_FORMATS = "recordings, .perfloom, pprof, folded stacks or .cpuprofile";

export interface BinaryFlags {
  symfs?: string;
  debugDir?: string[];
  kallsyms?: string;
  vmlinux?: string;
  binary?: string[];
  cache?: boolean;
}

export function addBinaryFlags(command: Command): Command {
  return command
    .optionsGroup("Finding binaries:")
    .option("--symfs <dir>", "look for the recorded paths under this copy of the recording machine's root")
    .option(
      "--debug-dir <dir>",
      "search this directory for binaries and debug files, by build id (repeatable)",
      collectValues,
    )
    .option("--binary <file>", "a copy of a recorded program, library or debug file (repeatable)", collectValues)
    .option("--kallsyms <file>", "a copy of the recording machine's /proc/kallsyms")
    .option("--vmlinux <file>", "the recording machine's kernel image")
    .option("--no-cache", "neither read nor write the cached indexes of binaries")
    .optionsGroup("Options:");
}

export interface FilterFlags {
  event?: string[];
  pid?: number[];
  tid?: number[];
  comm?: string[];
  time?: TimeSelection[];
}

export function addFilterFlags(command: Command): Command {
  return command
    .optionsGroup("Selecting samples:")
    .option("--event <name>", "only this event; a glob or a short name will do (repeatable)", collectValues)
    .option("--pid <ids>", "only these processes, separated by commas", parseIds)
    .option("--tid <ids>", "only these threads, separated by commas", parseIds)
    .option("--comm <name>", "only threads with this name, which may be a glob (repeatable)", collectValues)
    .option(
      "--time <range>",
      "only FROM,TO in seconds as `info` shows them, offsets from the start (+1.5,+2) or percentages (10%-20%) (repeatable)",
      parseTime,
    )
    .optionsGroup("Options:");
}

/** For a flag that may be given several times. */
export function collectValues(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function parseCount(text: string): number {
  if (!/^\s*\d+\s*$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

export function parseIds(text: string, previous: number[] = []): number[] {
  return [...previous, ...text.split(",").map(parseCount)];
}

export function parsePercent(text: string): number {
  const number = /^\s*(\d*\.?\d+)\s*%?\s*$/.exec(text)?.[1];
  if (number === undefined) throw new InvalidArgumentError("Expected a percentage, such as 5 or 2.5.");
  return Number(number);
}
