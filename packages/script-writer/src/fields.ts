import { PerfloomError, printable } from "@perfloom/bytes";

/** In the order of the output, which as in perf does not depend on the order of the request. */
export const SCRIPT_FIELDS = [
  ...["comm", "pid", "tid", "cpu", "time", "period", "event", "trace", "addr"],
  ...["ip", "sym", "symoff", "dso", "dsoff", "srcline"],
] as const;

export type ScriptField = (typeof SCRIPT_FIELDS)[number];

/** What the samples of one event hold. */
export interface EventLayout {
  readonly isTracepoint: boolean;
  readonly hasCallGraph: boolean;
  readonly hasTime: boolean;
}

/** perf's `-F` value, parsed. */
export interface FieldSelection {
  /** Whether `added` replaces the defaults. */
  readonly isExact: boolean;
  readonly added: readonly ScriptField[];
  readonly removed: readonly ScriptField[];
}

/** Takes `comm,tid,time` for exactly those fields, or `+pid,-period` to change the defaults. */
export function parseFields(text: string | undefined): FieldSelection {
  const entries = text?.split(",").map((entry) => entry.trim()) ?? [];
  const getFields = (sign: RegExp) => entries.filter((entry) => sign.test(entry)).map(parseField);
  const [exact, added, removed] = [getFields(/^(?![+-])/), getFields(/^\+/), getFields(/^-/)];
  if (exact.length > 0 && exact.length < entries.length) {
    throw new PerfloomError("bad-option", "the fields mix names with +name or -name; use one form for all");
  }
  return { isExact: exact.length > 0, added: [...exact, ...added], removed };
}

function parseField(entry: string): ScriptField {
  const field = SCRIPT_FIELDS.find((name) => name === entry.replace(/^[+-]/, ""));
  if (field) return field;
  throw new PerfloomError("bad-option", printable(`unknown field "${entry}"; choose from ${SCRIPT_FIELDS.join(", ")}`));
}

/** The fields of one event, with perf's defaults. */
export function selectFields({ isExact, added, removed }: FieldSelection, layout: EventLayout): Set<ScriptField> {
  const defaults: ScriptField[] = ["comm", "tid", "cpu", "time", "event", layout.isTracepoint ? "trace" : "period"];
  if (!layout.isTracepoint || layout.hasCallGraph) defaults.push("ip", "sym", "symoff", "dso");
  const fields = new Set([...(isExact ? [] : defaults), ...added]).difference(new Set(removed));
  if (!layout.hasTime) fields.delete("time");
  return fields;
}
