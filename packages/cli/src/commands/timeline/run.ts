import { PerfloomError } from "@perfloom/bytes";
import { analyzeTimeline, shapeProfile } from "@perfloom/profile";
import { UsageError } from "../../failure.ts";
import { formatFindings } from "../../findings-text.ts";
import { loadUntransformed, type ProfileFlags } from "../../load-profile.ts";
import { logLine, print, printJson } from "../../output.ts";
import { getEmptyFilterAdvice } from "../../sample-filter.ts";
import { getRowLimit } from "../report/row-limit.ts";
import { getMainFindings } from "../report/warnings.ts";
import { formatTimeFlag, formatTimeline, getDefaultBucketCount } from "./text.ts";

export interface TimelineFlags extends ProfileFlags {
  buckets?: number;
  recording?: number;
  limit?: number;
  json?: boolean;
}

const MAX_BUCKET_COUNT = 10_000;

export async function runTimeline(input: string, flags: TimelineFlags): Promise<void> {
  const { buckets: bucketCount = flags.json ? undefined : getDefaultBucketCount(), recording = 1 } = flags;
  if (bucketCount === 0 || (bucketCount ?? 0) > MAX_BUCKET_COUNT) {
    throw new UsageError(`--buckets must be from 1 to ${MAX_BUCKET_COUNT}`);
  }
  const untransformed = await loadUntransformed([input], flags, { timeline: true });
  const profile = shapeProfile(untransformed, flags);
  const { recordings, events, samples } = profile;
  if (samples.length === 0) {
    const advice = getEmptyFilterAdvice(flags) ?? "it has no samples that are selected";
    throw new PerfloomError("no-samples", `${input} has no timeline: ${advice}`);
  }
  if (recording < 1 || recording > recordings.length) {
    throw new UsageError(`--recording must be from 1 to ${recordings.length}, as perfloom info lists them`);
  }

  const limit = getRowLimit(flags);
  const analysis = analyzeTimeline(profile, { recording: recording - 1, bucketCount, maxIntervals: limit });
  const intervals = analysis.intervals.map((interval) => ({ time: formatTimeFlag(analysis, interval), ...interval }));
  await (flags.json ? printJson({ ...analysis, intervals }) : print(formatTimeline(analysis, limit)));

  if (events.length > 1 && !flags.json) logLine(`This shows one event, ${events[0]!.name}; choose with --event.`);
  if (recordings.length > 1)
    logLine(`This shows recording ${recording} of ${recordings.length}; choose with --recording.`);
  process.stderr.write(formatFindings(getMainFindings(untransformed)));
}
