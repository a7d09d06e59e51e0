// The flags that set labels, and that select recordings by them. This is loaded at every start.
import { parseTime } from "@perfloom/records";
import { type Command, InvalidArgumentError } from "commander";

export type LabelPairs = [key: string, value: string][];

export interface SelectionFlags {
  where?: LabelPairs;
  since?: Date;
  until?: Date;
}

export function addSelectionFlags(command: Command): Command {
  return command
    .optionsGroup("Selecting recordings of a dataset or saved profile:")
    .option("--where <key=value>", "only those with this label (repeatable; any of a key's values matches)", parsePair)
    .option(
      "--since <time>",
      "only those that start then or later, such as 2027-01-05 or 2027-01-05T14:00 (UTC)",
      parseDate,
    )
    .option("--until <time>", "only those that start before then", parseDate)
    .optionsGroup("Options:");
}

/** The options of the library. */
export function getRecordingSelection({ where, since, until }: SelectionFlags) {
  const groups = Array.from(
    Map.groupBy(where ?? [], ([key]) => key),
    ([key, pairs]) => [key, pairs.map(([, value]) => value)] as const,
  );
  return { where: where && Object.fromEntries(groups), since, until };
}

/** White space around a key or a value is dropped, such as the carriage return in `version=$(cat VERSION)`. */
export function parsePair(text: string, previous: LabelPairs = []): LabelPairs {
  const [, key, value] = /^\s*([^=\s][^=]*)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("Expected KEY=VALUE, such as commit=1a2b3c.");
  return [...previous, [key.trim(), value!.trim()]];
}

export function parseLabel(text: string, previous: LabelPairs = []): LabelPairs {
  const labels = parsePair(text, previous);
  const [key, value] = labels.at(-1)!;
  if (previous.some((label) => label[0] === key && label[1] !== value)) {
    throw new InvalidArgumentError("That key already has a different value.");
  }
  return labels;
}

export function parseDate(text: string): Date {
  const date = parseTime(text);
  if (!date) {
    throw new InvalidArgumentError("Expected a date such as 2027-01-05, or a time such as 2027-01-05T14:00+01:00.");
  }
  return date;
}
