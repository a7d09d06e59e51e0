// This is loaded at every start, so it imports no package.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import type { Command } from "commander";
import { UsageError } from "./failure.ts";

/** Their values are compared with names from a recording, which are decoded in the same way. */
const NAME_FLAG = /^--(comm|focus|drop|hide|function)(=|$)/;
const COMMAND_LINE_PATH = "/proc/self/cmdline";

/** Makes a second value for a single-valued flag of `command` an error. Commander would keep only the last. */
export function rejectRepeatedFlags(command: Command): void {
  for (const option of command.options.filter(({ required, optional }) => required || optional)) {
    let firstValue: string | undefined;
    // Commander's own listener has run by now, so a repeatable flag has its array.
    (command as Command & NodeJS.EventEmitter).on(`option:${option.name()}`, (value: string) => {
      firstValue ??= value;
      if (value === firstValue || Array.isArray(command.getOptionValue(option.attributeName()))) return;
      throw new UsageError(`${option.long} takes one value, but got ${firstValue} and ${value}; give it once`);
    });
  }
}

/** Node replaces bytes that are not UTF-8 with U+FFFD, so such an argument would name a different file. */
export function checkArgumentEncoding(args: readonly string[]): void {
  if (args[0] === "demangle" || !args.some((arg) => arg.includes("\ufffd")) || !existsSync(COMMAND_LINE_PATH)) return;
  const rawArgs = readFileSync(COMMAND_LINE_PATH, "latin1")
    .split("\0")
    .slice(-args.length - 1, -1);
  const invalidArg = rawArgs.find((arg, index) => {
    const isName = NAME_FLAG.test(arg) || NAME_FLAG.exec(rawArgs[index - 1] ?? "")?.[2] === "";
    return !isName && !isUtf8(Buffer.from(arg, "latin1"));
  });
  if (invalidArg === undefined) return;
  const escaped = invalidArg.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  throw new UsageError(`the argument ${escaped} is not valid UTF-8; rename the file, or use a symbolic link to it`);
}
