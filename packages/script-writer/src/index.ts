import type { Profile } from "@perfloom/records";
import type { ScriptOptions } from "./formatter.ts";
import { formatTimeline } from "./timeline-text.ts";

export { SCRIPT_FIELDS, type ScriptField } from "./fields.ts";
export type { ScriptOptions };

/** The timeline of a symbolized profile as `perf script`'s text, in chunks of UTF-8. */
export function toScriptChunks(profile: Profile, options: ScriptOptions = {}): Iterable<Uint8Array> {
  return formatTimeline(profile, options).map((chunk) => chunk.slice());
}
