import type { ProfileRecording } from "@perfloom/records";

type Labels = ProfileRecording["labels"];

/** For each label, the value that it must have, or a list of those that it may have. */
export type LabelConditions = Readonly<Record<string, string | readonly string[]>>;

/** A key may be any text, such as `constructor`. */
export function getLabel(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

export function matchesLabels(labels: Labels, conditions: LabelConditions = {}): boolean {
  return Object.entries(conditions).every(([key, values]) =>
    [values].flat().some((value) => value === getLabel(labels, key)),
  );
}

/** Which recordings to take. One must meet every condition. */
export interface RecordingSelection {
  readonly where?: LabelConditions | undefined;
  /** It starts at or after this. */
  readonly since?: Date | undefined;
  /** It starts before this. */
  readonly until?: Date | undefined;
}

/** A recording with no start time is in no time range. */
export function isRecordingSelected(
  { labels, startTime = Number.NaN }: ProfileRecording,
  { where, since, until }: RecordingSelection,
): boolean {
  return matchesLabels(labels, where) && (!since || startTime >= +since) && (!until || startTime < +until);
}
