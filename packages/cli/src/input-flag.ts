// This is loaded at every start, so it imports no package.
import type { Command } from "commander";
import { UsageError } from "./failure.ts";
import { collectValues } from "./flags.ts";

const INPUT_ARGUMENT = /^(?:inputs?|recordings?|files)$/;

/** Gives a command that takes its inputs as its last argument perf's `-i FILE` as another way to name them. */
export function addInputFlag(command: Command): void {
  const index = command.registeredArguments.length - 1;
  const argument = command.registeredArguments[index];
  if (!argument || !INPUT_ARGUMENT.test(argument.name()) || command.options.some(({ short }) => short === "-i")) return;
  const { required, variadic } = argument;
  // Commander would reject its absence before the flag is looked at.
  if (required) command.usage(command.usage());
  argument.argOptional();
  command.optionsGroup("Options:");
  if (variadic) command.option("-i, --input <file>", "an input, as perf takes it (repeatable)", collectValues);
  else command.option("-i, --input <file>", "the input, as perf takes it");

  command.hook("preAction", () => {
    const flagged: string[] = [command.opts().input ?? []].flat();
    const inputs = [...flagged, ...command.args.slice(index)];
    if (required && inputs.length === 0) command.error(`error: missing required argument '${argument.name()}'`);
    if (!variadic && inputs.length > 1)
      throw new UsageError(`${command.name()} takes one input, but got ${inputs.join(" and ")}`);
    if (flagged.length > 0) command.processedArgs[index] = variadic ? inputs : inputs[0];
  });
}
