import { createEventError } from "./errors.ts";
import { findGenericEvent } from "./generic.ts";
import { findPmuWithEvent, parsePmuEvent } from "./pmus.ts";
import { findTracepoints } from "./tracepoints.ts";
import type { CounterEvent, EventList, Modifier } from "./types.ts";

/** What `perf stat` counts unless told otherwise. */
export const DEFAULT_EVENTS =
  "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";

/** Commas separate items, but for those between a PMU's slashes or a group's braces. */
const ITEM = /(?:\{[^{}]*\}|\/[^/]*\/|[^,])+/g;
const GROUP = /^\{([^{}]*)\}(?::(\w*))?$/;
const PMU_EVENT = /^([^/]+)\/([^/]*)\/:?(\w*)$/;
const PLAIN_EVENT = /^([\w.*?-]+)(?::([\w*?-]+))?(?::(\w+))?$/;
/** `p` and `P` ask for precise samples, which makes no difference to a count. */
const MODIFIERS = /^[ukhIGHDepP]*$/;

/** Turns perf's event names into settings. Throws `bad-event` for what it does not know. */
export function parseEvents(list: EventList, { sysfs = "/sys" } = {}): CounterEvent[] {
  const entries = typeof list === "string" ? [list] : list;
  let lastGroup = Math.max(-1, ...entries.map((entry) => (typeof entry === "string" ? -1 : (entry.group ?? -1))));
  const parseItem = (item: string): CounterEvent[] => {
    const [, members, shared = ""] = GROUP.exec(item) ?? [];
    if (members === undefined) return parseEvent(item, "", sysfs);
    const group = ++lastGroup;
    return splitItems(members).flatMap((member) =>
      parseEvent(member, shared, sysfs).map((event) => ({ ...event, group })),
    );
  };
  const events = entries.flatMap((entry) => (typeof entry === "string" ? splitItems(entry).flatMap(parseItem) : entry));
  if (events.length === 0) throw createEventError(entries.join(), "no event is named; try task-clock");
  return events;
}

function splitItems(text: string): string[] {
  return (text.match(ITEM) ?? []).map((item) => item.trim()).filter((item) => item !== "");
}

/** `shared` are the modifiers of the event's group. */
function parseEvent(text: string, shared: string, sysfs: string): CounterEvent[] {
  const { events, modifiers } = resolveEvent(text, sysfs);
  if (!MODIFIERS.test(modifiers + shared)) {
    throw createEventError(text, `"${modifiers + shared}" has an unknown modifier; use u, k, h, I, G, H, D or e`);
  }
  return events.map(({ name, attr }) => ({
    name: shared ? `${name}${modifiers ? "" : ":"}${shared}` : name,
    attr: { ...attr, ...parseModifiers(modifiers + shared) },
  }));
}

function resolveEvent(text: string, sysfs: string): { events: CounterEvent[]; modifiers: string } {
  const [, pmu, terms, pmuModifiers] = PMU_EVENT.exec(text) ?? [];
  if (pmu) return { events: [parsePmuEvent(text, pmu, terms!, sysfs)], modifiers: pmuModifiers! };

  const [, first, second, third] = PLAIN_EVENT.exec(text) ?? [];
  if (!first) throw createEventError(text, "write events as NAME:MODIFIERS, SYSTEM:NAME, PMU/TERMS/ or {EVENT,EVENT}");
  const attr = findGenericEvent(first);
  const owner = attr ? undefined : findPmuWithEvent(first, sysfs);
  if (third === undefined && (attr || owner)) {
    return {
      events: [attr ? { name: text, attr } : parsePmuEvent(text, owner!, first, sysfs)],
      modifiers: second ?? "",
    };
  }
  if (second === undefined || MODIFIERS.test(second)) {
    throw createEventError(
      text,
      "no event has that name; try task-clock, page-faults, cycles, or a raw code such as r1a8",
    );
  }
  const suffix = third ? `:${third}` : "";
  const events = findTracepoints(first, second, sysfs).map((event) => ({ ...event, name: event.name + suffix }));
  return { events, modifiers: third ?? "" };
}

function parseModifiers(modifiers: string): Partial<Record<Modifier, boolean>> {
  const has = (letter: string) => modifiers.includes(letter);
  // Naming some levels excludes the others.
  const levels = /[ukh]/.test(modifiers) && { excludeUser: !has("u"), excludeKernel: !has("k"), excludeHv: !has("h") };
  return {
    ...levels,
    ...(/[GH]/.test(modifiers) && { excludeGuest: !has("G"), excludeHost: !has("H") }),
    ...(has("I") && { excludeIdle: true }),
    ...(has("D") && { pinned: true }),
    ...(has("e") && { exclusive: true }),
  };
}
