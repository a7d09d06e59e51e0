import { isTracepoint, requireTimeline } from "@perfloom/profile";
import { isIntervalEvent, NONE, type Profile } from "@perfloom/records";
import { ScriptFormatter, type ScriptOptions } from "./formatter.ts";

/** The text of a profile's timeline. Each chunk is valid until the next is requested. */
export function formatTimeline(profile: Profile, options: ScriptOptions): Generator<Uint8Array> {
  const timeline = requireTimeline(profile, "perfloom convert -f folded writes its stacks");
  const { events, samples, stacks } = profile;
  const hasCallGraph = events.map(() => false);
  for (let row = 0; row < samples.length; row++) {
    if (stacks.parent[samples.stack[row]!] !== NONE) hasCallGraph[samples.event[row]!] = true;
  }
  // As in perf, events that are derived from the recorded ones are no samples. They are printed if they alone are left.
  const hasRecordedEvents = !events.every(isIntervalEvent);
  const layouts = events.map((event, row) =>
    hasRecordedEvents && isIntervalEvent(event)
      ? undefined
      : { isTracepoint: isTracepoint(event), hasCallGraph: hasCallGraph[row]!, hasTime: true },
  );
  return new ScriptFormatter(profile, layouts, options).format([timeline]);
}
