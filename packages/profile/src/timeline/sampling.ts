import type { Profile, ProfileEvent } from "@perfloom/records";
import { isCpuTime } from "../cpu-time.ts";
import { eventTotals } from "../sums/summarize.ts";

const DEFAULT_INTERVAL = 1e6;

/** Whether it is named `system:event`, as opposed to a counter with modifiers, such as `cycles:u`. */
export function isTracepoint({ name }: ProfileEvent): boolean {
  return /^[\w-]+:(?![ukhpIGHPSDWebRX]+(?:$|[:/]))[A-Za-z_]/.test(name) && !name.startsWith("mem:");
}

/** The time between two samples of a running thread, in nanoseconds; 1 ms if the profile does not tell. */
export function estimateSamplingInterval(profile: Profile): number {
  const { events, diagnostics } = profile;
  const clock = eventTotals(profile)[events.findIndex((event) => isCpuTime(event) && !event.lacksSampleCounts)];
  if (clock && clock.samples > 0 && clock.period > 0) return clock.period / clock.samples;
  return diagnostics.frequency > 0 ? 1e9 / diagnostics.frequency : DEFAULT_INTERVAL;
}
