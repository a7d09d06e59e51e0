import type { Profile } from "@perfloom/records";

/** The kernel truncates a thread's name to this length. */
const MAX_COMM_LENGTH = 15;
/** An argument such as `400`, `10s` or `--rounds=3`. */
const NUMERIC_ARGUMENT = /^(?:[^=]*=|-[a-z])?\d[\d.,_]*[a-z]{0,2}$/i;

/**
 * Whether the recorded commands show that the runs were given different amounts of work: a numeric argument differs.
 * Other differences, such as paths, are to be expected between two builds that do the same work.
 */
export function hasDifferentWorkloads(runs: readonly Profile[]): boolean {
  const numbers = runs.map((run) =>
    findWorkloadArguments(run)
      ?.filter((argument) => NUMERIC_ARGUMENT.test(argument))
      .join(" "),
  );
  return !numbers.includes(undefined) && new Set(numbers).size > 1;
}

/** The part of perf's command line that follows its own options. */
function findWorkloadArguments({ recordings, threads }: Profile): readonly string[] | undefined {
  const commandLine = recordings.length === 1 ? recordings[0]!.commandLine : undefined;
  if (!commandLine) return undefined;
  const names = new Set(threads.map(({ name }) => name));
  const start = commandLine.findIndex(
    (argument, index) =>
      argument === "--" ||
      (index > 0 &&
        commandLine[index - 1] !== "-o" &&
        (argument === "sleep" || names.has(argument.slice(argument.lastIndexOf("/") + 1).slice(0, MAX_COMM_LENGTH)))),
  );
  return start < 0 ? undefined : commandLine.slice(start + 1);
}
