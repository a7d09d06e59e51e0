import { PerfloomError } from "@perfloom/bytes";
import type { Profile, ProfileEvent } from "@perfloom/records";
import { measureActivity, type ThreadActivity } from "./activity.ts";
import { measureCostSeries } from "./cost-series.ts";
import { describeSpike, type SpikeCause } from "./describe-spike.ts";
import { EventRows } from "./event-rows.ts";
import { estimateSamplingInterval } from "./sampling.ts";
import { BUCKETS_PER_WINDOW, findSpikes, getQuantile, MIN_SAMPLE_COUNT } from "./spikes.ts";
import { findTimelineSpans, type TimelineRange } from "./time-ranges.ts";

/** Windows last this long, unless the run is too short or too long for that, or its samples too sparse. */
const DEFAULT_WINDOW_NANOSECONDS = 100e6;
const MIN_WINDOW_COUNT = 20;
const MAX_WINDOW_COUNT = 1000;
const MIN_SAMPLES_PER_WINDOW = 20;
/** A spike's excess is at least that of a thread that spends this fraction of a window in it. */
const MIN_EXCESS_WINDOWS = 0.3;
/** Or, for a program that gets little CPU time, this fraction of a typical window's cost. */
const MIN_EXCESS_TYPICAL_WINDOWS = 0.6;
const MAX_BUCKET_COUNT = 10_000;

export interface TimelineOptions {
  /** A row of `events`; 0 by default. */
  readonly event?: number;
  /** A row of `recordings`; 0 by default. */
  readonly recording?: number;
  /** How many buckets each thread's activity has; 60 by default. */
  readonly bucketCount?: number;
  /** 10 by default. */
  readonly maxIntervals?: number;
}

export interface TimelineInterval extends SpikeCause {
  /** In nanoseconds from the start of the analysis. */
  readonly start: number;
  readonly end: number;
  /** The cost that it has above the usual, which ranks it. */
  readonly excess: number;
}

export interface TimelineAnalysis {
  readonly event: ProfileEvent;
  /** The time of the first sample, in nanoseconds on the recording's clock. */
  readonly startTime: bigint;
  /** In nanoseconds. */
  readonly duration: number;
  readonly bucketDuration: number;
  readonly threads: ThreadActivity[];
  /** The intervals whose stacks differ most from the rest of the run. A steady run has none. */
  readonly intervals: TimelineInterval[];
}

/** Takes a symbolized profile with its timeline. */
export function analyzeTimeline(profile: Profile, options: TimelineOptions = {}): TimelineAnalysis {
  const { event = 0, recording = 0, bucketCount = 60, maxIntervals = 10 } = options;
  checkRange("event", event, 0, profile.events.length - 1);
  checkRange("recording", recording, 0, profile.recordings.length - 1);
  checkRange("bucketCount", bucketCount, 1, MAX_BUCKET_COUNT);
  const source = new EventRows(profile, event, recording);
  const span = findTimelineSpans(profile, source.timeline)[recording] ?? { start: 0, end: 0 };
  const duration = span.end - span.start;
  const bucketDuration = duration / bucketCount || 1;
  return {
    event: profile.events[event]!,
    startTime: (profile.recordings[recording]!.timeOrigin ?? 0n) + BigInt(Math.round(span.start)),
    duration,
    bucketDuration,
    threads: measureActivity(source, { start: span.start, duration: bucketDuration, count: bucketCount }),
    intervals: duration > 0 && source.rows.length > 0 ? findIntervals(source, span, maxIntervals) : [],
  };
}

function checkRange(name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new PerfloomError("bad-option", `${name} is ${value}; expected an integer from ${min} to ${max}`);
}

function findIntervals(source: EventRows, span: TimelineRange, maxCount: number): TimelineInterval[] {
  const { sampleCost, sampleGap } = measureSampling(source);
  if (!(sampleCost > 0)) return [];
  const runDuration = span.end - span.start;
  const windowDuration = Math.max(
    Math.min(DEFAULT_WINDOW_NANOSECONDS, runDuration / MIN_WINDOW_COUNT),
    runDuration / MAX_WINDOW_COUNT,
    MIN_SAMPLES_PER_WINDOW * sampleGap,
  );
  const duration = Math.ceil(windowDuration / BUCKETS_PER_WINDOW);
  const buckets = { start: span.start, duration, count: Math.floor(runDuration / duration) + 1 };
  const minSampleCount = Math.min(
    (MIN_EXCESS_WINDOWS * windowDuration) / estimateSamplingInterval(source.profile),
    (MIN_EXCESS_TYPICAL_WINDOWS * windowDuration) / sampleGap,
  );
  const minExcess = Math.max(MIN_SAMPLE_COUNT, minSampleCount) * sampleCost;
  const series = measureCostSeries(source, buckets, minExcess);
  return findSpikes(series, { sampleCost, minExcess })
    .slice(0, maxCount)
    .flatMap((spike) => {
      const [start, end] = [spike.first * duration, Math.min(spike.end * duration, runDuration)];
      const cause = describeSpike(source, series, spike, { start: span.start + start, end: span.start + end });
      return cause ? [{ start, end, excess: Math.round(spike.excess), ...cause }] : [];
    });
}

/** The median cost of a sample, and time between two. An interval counts as the samples that would fit in it. */
function measureSampling({ profile, timeline, rows, isInterval }: EventRows) {
  if (isInterval) {
    const interval = estimateSamplingInterval(profile);
    return { sampleCost: interval, sampleGap: interval };
  }
  // A thread that competes for a CPU has its samples in clusters, so a gap is averaged over several.
  const stride = Math.min(MIN_SAMPLES_PER_WINDOW, rows.length - 1);
  const [weights, gaps] = [new Float64Array(rows.length), new Float64Array(rows.length - stride)];
  for (let index = 0; index < rows.length; index++) {
    weights[index] = timeline.weight[rows[index]!]!;
    if (index < stride) continue;
    gaps[index - stride] = (timeline.time[rows[index]!]! - timeline.time[rows[index - stride]!]!) / (stride || 1);
  }
  return { sampleCost: getQuantile(weights, 0.5), sampleGap: getQuantile(gaps, 0.5) };
}
