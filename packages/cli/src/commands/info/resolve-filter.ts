import type { Recording } from "@perfloom/perf-format";
import type { SampleFilter } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import type { FilterFlags } from "../../flags.ts";
import { getSampleFilter } from "../../sample-filter.ts";

/** The filter for a command that reads a recording's records itself. */
export async function resolveSampleFilter(recording: Recording, flags: FilterFlags): Promise<SampleFilter> {
  const time = flags.time && (await (await import("@perfloom/pipeline")).resolveTimeRanges(recording, flags.time));
  if (time || !flags.time) return { ...getSampleFilter(flags), time };
  throw new UsageError(
    `${recording.name} is a stream, so --time cannot be an offset or a percentage here; save it to a file first`,
  );
}
