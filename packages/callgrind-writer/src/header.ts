import { printable } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { createShortEventNames } from "./names.ts";

/** callgrind_annotate stops reading the header at `events:`, so that comes last but for `summary:`. */
export function formatHeader({ events, samples }: Profile, command: string | undefined): string {
  const shortNames = createShortEventNames(events);
  const totals = new Float64Array(events.length);
  for (let sample = 0; sample < samples.length; sample++) totals[samples.event[sample]!]! += samples.period[sample]!;
  const longNames = events.map(({ name, unit }) =>
    printable(unit === "count" ? name : `${name} (${unit === "nanoseconds" ? "ns" : unit})`),
  );
  return [
    "# callgrind format",
    "version: 1",
    "creator: perfloom",
    ...(command ? [`cmd: ${printable(command)}`] : []),
    "positions: instr line",
    ...shortNames.map((short, event) => `event: ${short} : ${longNames[event]}`),
    `events: ${shortNames.join(" ")}`,
    `summary: ${Array.from(totals, formatInteger).join(" ")}`,
    "",
  ].join("\n");
}

/** Costs are unsigned 64-bit integers, never with an exponent. */
export function formatInteger(cost: number): string {
  return Number.isSafeInteger(cost) ? `${cost}` : `${BigInt(Math.round(Math.min(cost, 2 ** 63)))}`;
}
