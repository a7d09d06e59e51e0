// The values of perf's `-e`: lists of events and `{groups}`, each as `name:modifiers` or `name/terms/modifiers`.

/** One event of a list. A comma between slashes separates terms, and what follows `}` modifies the group. */
const EVENT = /(?<=^|[,{])(?:mem:[^,{}]*|[^,{}/]+(?:\/[^/]*\/[^,{}]*)?)/g;
const MODIFIERS = /:([ukhIGHpPSDWebRX]+)$/;

/** Software events that are too rare or too bursty for the kernel to adjust their period to a frequency. */
const DISCRETE_SOFTWARE_EVENT =
  /^((page-|minor-|major-|alignment-|emulation-)?faults|context-switches|cs|(cpu-)?migrations|cgroup-switches)$/;

interface ParsedEvent {
  name: string;
  terms: string[];
  modifiers: string;
}

function parseEvent(text: string): ParsedEvent {
  const [, name, terms, modifiers] = /^([^/]*)\/([^/]*)\/(.*)$/.exec(text) ?? [];
  if (name) return { name, terms: terms ? terms.split(",") : [], modifiers: modifiers! };
  return { name: text.replace(MODIFIERS, ""), terms: [], modifiers: MODIFIERS.exec(text)?.[1] ?? "" };
}

/** A tracepoint such as `sched:sched_switch`, or a breakpoint. By default perf gives these a period of 1. */
function isTracepoint({ name }: ParsedEvent): boolean {
  return name.includes(":");
}

function isDiscrete(event: ParsedEvent): boolean {
  return isTracepoint(event) || DISCRETE_SOFTWARE_EVENT.test(event.name);
}

/** Whether `eventList` has an event of which every occurrence is recorded by default. */
export function hasDiscreteEvent(eventList: string): boolean {
  return (eventList.match(EVENT) ?? []).map(parseEvent).some(isDiscrete);
}

/**
 * Gives discrete events a period of 1, and the others `sampledTerms`, since `-F` and `-c` would apply to both kinds.
 * The user's terms take precedence, and each event keeps its name.
 */
export function addSamplingTerms(eventList: string, sampledTerms: readonly string[]): string {
  return eventList.replace(EVENT, (text) => {
    const event = parseEvent(text);
    const hasTerm = (pattern: RegExp) => event.terms.some((term) => pattern.test(term));
    if (isTracepoint(event) || hasTerm(/^(period|freq)=/)) return text;
    const added = isDiscrete(event) ? ["period=1"] : [...sampledTerms];
    // perf's syntax for a name has no slash.
    if (!text.includes("/")) added.push(`name='${text}'`);
    const terms = [...event.terms, ...added.filter((term) => !hasTerm(new RegExp(`^${term.split("=")[0]}=`)))];
    return `${event.name}/${terms.join(",")}/${event.modifiers}`;
  });
}
