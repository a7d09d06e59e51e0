import { PerfloomError } from "@perfloom/bytes";
import { createCommPredicate, selectEvents } from "@perfloom/perf-format";
import { selectSamples } from "@perfloom/profile";
import { readProfile } from "@perfloom/profile-io";
import type { Profile, Thread } from "@perfloom/records";
import type { LoadOptions } from "./options.ts";

/** Reads a saved or imported profile, and applies the filter as the parser does to a recording. */
export function readFilteredProfile(bytes: Uint8Array, name: string, options: LoadOptions): Profile {
  if ((options.weight ?? options.keyField) !== undefined) {
    throw new PerfloomError("no-fields", `${name} does not hold the fields of its samples; use the recording itself`);
  }
  const time = [options.time ?? []].flat();
  const profile = readProfile(bytes, { name, timeline: options.timeline === true || time.length > 0 });
  if (time.length > 0 && !profile.timeline) {
    throw new PerfloomError("no-timeline", `${name} does not hold the times of its samples; remove the time range`);
  }
  return filterProfile(profile, options);
}

export function filterProfile(profile: Profile, options: LoadOptions): Profile {
  const [events, time] = [[options.event ?? []].flat(), [options.time ?? []].flat()];
  const keptEvents = events.length > 0 ? new Set(selectEvents(profile, events)) : undefined;
  const selected = selectSamples(profile, {
    event: keptEvents && ((event) => keptEvents.has(event)),
    thread: createThreadPredicate(options),
    time,
  });
  return options.timeline ? selected : { ...selected, timeline: undefined };
}

function createThreadPredicate({ pid, tid, comm }: LoadOptions): ((thread: Thread) => boolean) | undefined {
  const [pids, tids] = [new Set([pid ?? []].flat()), new Set([tid ?? []].flat())];
  const matchesName = createCommPredicate(comm);
  if (pids.size + tids.size === 0 && !matchesName) return undefined;
  const allows = <Value>(values: Set<Value>, value: Value) => values.size === 0 || values.has(value);
  return (thread) => allows(pids, thread.pid) && allows(tids, thread.tid) && (matchesName?.(thread.name) ?? true);
}
