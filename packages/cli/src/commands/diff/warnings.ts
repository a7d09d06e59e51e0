import type { ProfileDiff } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { formatFindings } from "../../findings-text.ts";
import { logLine } from "../../output.ts";
import { getMainFindings } from "../report/warnings.ts";
import { formatRelative } from "./table.ts";

/** With fewer samples than this in a function, sampling error can hide a change of a fifth. */
const MIN_SAMPLE_COUNT = 2000;
/** Relative to a function's own cost, and to the run. */
const MIN_REPORTED_GROWTH = 0.15;
const MIN_REPORTED_FRACTION = 0.02;

/** Keeps "noise" from being read as "unchanged" when the runs were too short to tell. */
export function printUndersampled({ rows, new: { period } }: ProfileDiff, threshold = 0): void {
  const row = rows.find(
    ({ verdict, self, newSamples }) =>
      verdict === "noise" &&
      newSamples < MIN_SAMPLE_COUNT &&
      self.change > Math.max(Math.max(MIN_REPORTED_GROWTH, threshold) * self.old, MIN_REPORTED_FRACTION * period),
  );
  if (!row) return;
  logLine(
    `${row.name} (${formatRelative(row.self)}) has too few samples to tell a change from chance; ` +
      "record for longer or with a higher -F, or give several runs with --vs.",
  );
}

/** Prints the findings that could distort the comparison. The usual case is an old binary that the new build has replaced. */
export function printWarnings(inputs: readonly string[], profiles: readonly Profile[], diff: ProfileDiff): void {
  const printed = new Set<string>();
  profiles.forEach((profile, index) => {
    const found = getMainFindings(profile).filter(({ summary }) => !printed.has(summary));
    if (found.length === 0) return;
    for (const { summary } of found) printed.add(summary);
    logLine(`In ${inputs[index]}:`);
    process.stderr.write(formatFindings(found));
  });
  if (diff.new.profile.events.length > 1) logLine(`This compares one event, ${diff.event.name}; choose with --event.`);
}
