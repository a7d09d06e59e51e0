import { NONE } from "@perfloom/records";
import { getWaitState } from "../waits/stacks.ts";
import type { FindingContext } from "./context.ts";
import { adviseBufferSize, adviseOnSynthesis } from "./perf-options.ts";
import type { Finding } from "./types.ts";
import { LocationKind } from "./user-code.ts";

/** Samples during exec, or in a guest, have no mapping in any recording. */
const MIN_FRACTION = 0.05;

/** Finds the samples whose user stack has only addresses that no MMAP record covers. */
export function checkMappings(context: FindingContext): Finding[] {
  const { profile, locationKinds, outermostUserLocations, sampleCount } = context;
  const { samples, threads, recordings } = profile;
  if (!locationKinds.includes(LocationKind.Unmapped)) return [];
  let hasUnmapped: Uint8Array | undefined;
  let count = 0;
  for (let row = 0; row < samples.length; row++) {
    const stack = samples.stack[row]!;
    if (outermostUserLocations[stack] !== NONE) continue;
    hasUnmapped ??= markUnmappedStacks(context);
    if (!hasUnmapped[stack] || getWaitState(profile, stack)) continue;
    const { format = "perf.data" } = recordings[threads[samples.thread[row]!]!.recording ?? 0]!;
    if (format === "perf.data") count += samples.count[row]!;
  }
  const share = count / sampleCount;
  if (!(share >= MIN_FRACTION)) return [];
  const summary = "Samples have no names or callers, as no earlier MMAP record covers their addresses";
  return [{ code: "mappings-missing", share, summary, advice: adviseOnMappings(context) }];
}

/** For each stack, 1 if any of its locations is unmapped. */
function markUnmappedStacks({ profile, locationKinds }: FindingContext): Uint8Array {
  const { length, parent, location } = profile.stacks;
  const marks = new Uint8Array(length);
  for (let stack = 0; stack < length; stack++) {
    if (locationKinds[location[stack]!] === LocationKind.Unmapped) marks[stack] = 1;
    else if (parent[stack] !== NONE) marks[stack] = marks[parent[stack]!]!;
  }
  return marks;
}

function adviseOnMappings({ profile: { diagnostics }, perfOptions }: FindingContext): string {
  const hasLostRecords = diagnostics.lostSamples > 0 || diagnostics.lostSideBandRecords;
  return (
    adviseOnSynthesis(perfOptions) ??
    (hasLostRecords
      ? `Record with a larger buffer, so that none is lost: ${adviseBufferSize(perfOptions)}`
      : "Record as the program's user or as root, so that perf can read /proc/PID/maps, and without --tail-synthesize or --overwrite")
  );
}
