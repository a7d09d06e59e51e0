import type { Profile } from "@perfloom/records";
import { getLeafLabel } from "../waits/stacks.ts";
import { compareText, eventTotals } from "./summarize.ts";
import type { EventSummary } from "./types.ts";

/** Each event's cost by the value of a field. `profile` is one that was loaded with `keyField: field`. */
export function summarizeField(profile: Profile, field: string): EventSummary[] {
  const { samples, events } = profile;
  const prefix = `[${field}=`;
  const rows = events.map(() => new Map<string, { name: string; samples: number; self: number; total: number }>());
  for (let row = 0; row < samples.length; row++) {
    const label = getLeafLabel(profile, samples.stack[row]!);
    if (!label?.startsWith(prefix)) continue;
    const name = label.slice(prefix.length, -1);
    const sum = rows[samples.event[row]!]!.getOrInsert(name, { name, samples: 0, self: 0, total: 0 });
    sum.samples += samples.count[row]!;
    sum.total = sum.self += samples.period[row]!;
  }
  return eventTotals(profile).map((totals, event) => ({
    ...totals,
    rows: [...rows[event]!.values()].sort((a, b) => b.self - a.self || compareText(a.name, b.name)),
  }));
}
