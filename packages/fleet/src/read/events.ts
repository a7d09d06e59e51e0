import { selectEvents } from "@perfloom/perf-format";
import type { ProfileEvent } from "@perfloom/records";
import type { RecordingRow } from "../storage/schema.ts";

/** The events of `recordings` in order of appearance, or those of them that `names` select. */
export function listEvents(
  recordings: readonly RecordingRow[],
  names: string | readonly string[] = [],
): ProfileEvent[] {
  const units = new Map(recordings.flatMap((recording) => Object.entries(recording.units)));
  const events = Array.from(units, ([name, unit]) => ({ name, unit }));
  return [names].flat().length > 0 ? selectEvents({ events }, names) : events;
}
