import { PerfloomError } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";

/** Rejects a row that `profile.events` lacks. Row 0 always passes, so that an empty profile can be written. */
export function checkEvent({ events }: Profile, event: number): void {
  if (event === 0 || events[event]) return;
  throw new PerfloomError("no-such-event", `the profile has no event ${event}; give a row below ${events.length}`);
}
