import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { rejectRepeatedFlags } from "./check-arguments.ts";
import { defineAnnotate } from "./commands/annotate/command.ts";
import { defineBranches } from "./commands/branches/command.ts";
import { defineBuildid } from "./commands/buildid/command.ts";
import { defineCache } from "./commands/cache/command.ts";
import { defineConvert } from "./commands/convert/command.ts";
import { defineDemangle } from "./commands/demangle/command.ts";
import { defineDiff } from "./commands/diff/command.ts";
import { defineDoctor } from "./commands/doctor/command.ts";
import { defineDump } from "./commands/dump/command.ts";
import { defineExport } from "./commands/export/command.ts";
import { defineInfo } from "./commands/info/command.ts";
import { defineInject } from "./commands/inject/command.ts";
import { defineQuery } from "./commands/query/command.ts";
import { defineRecord } from "./commands/record/command.ts";
import { defineReport } from "./commands/report/command.ts";
import { defineScript } from "./commands/script/command.ts";
import { defineStat } from "./commands/stat/command.ts";
import { defineTimeline } from "./commands/timeline/command.ts";
import { defineTop } from "./commands/top/command.ts";
import { defineView } from "./commands/view/command.ts";
import { addInputFlag } from "./input-flag.ts";
import { addSelectionFlags } from "./label-flags.ts";
import { formatUsageError } from "./perf-equivalents.ts";

/** In the order of `--help`. Each `command.ts` holds flags and help only, and loads its `run.ts` on use. */
const COMMANDS = new Map([
  ["record", defineRecord],
  ["convert", defineConvert],
  ["view", defineView],
  ["report", defineReport],
  ["annotate", defineAnnotate],
  ["timeline", defineTimeline],
  ["diff", defineDiff],
  ["doctor", defineDoctor],
  ["export", defineExport],
  ["query", defineQuery],
  ["branches", defineBranches],
  ["top", defineTop],
  ["stat", defineStat],
  ["info", defineInfo],
  ["script", defineScript],
  ["dump", defineDump],
  ["inject", defineInject],
  ["buildid", defineBuildid],
  ["demangle", defineDemangle],
  ["cache", defineCache],
]);

/** The commands that take a dataset. */
const SELECTING_COMMANDS = new Set(["convert", "report", "diff", "view", "query"]);

/** If `commandName` is that of a command, the program has no other, as defining them all takes milliseconds. */
export function createProgram(commandName = ""): Command {
  const program = new Command("perfloom")
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(formatUsageError(message, "")) });
  for (const [name, define] of COMMANDS) if (name === commandName || !COMMANDS.has(commandName)) define(program);
  for (const command of program.commands) {
    addInputFlag(command);
    if (SELECTING_COMMANDS.has(command.name())) addSelectionFlags(command);
    rejectRepeatedFlags(command);
    command.configureOutput({ outputError: (message, write) => write(formatUsageError(message, command.name())) });
  }
  return program;
}
