import type { Profile } from "@perfloom/records";
import { type FindingContext, MIN_NOTABLE_FRACTION } from "./context.ts";
import { adviseBufferSize } from "./perf-options.ts";
import type { Finding } from "./types.ts";

/** With fewer, a function's fraction is uncertain by more than ten points. */
const MIN_SAMPLE_COUNT = 100;
const HIGH_FREQUENCY = 3999;

/** Its `share` is the margin of error: 95% of the time, a measured fraction is within 1/√n of the true one. */
export function checkSampleCount(context: FindingContext): Finding[] {
  const { profile, sampleCount } = context;
  if (sampleCount >= MIN_SAMPLE_COUNT || profile.events.some((event) => event.lacksSampleCounts)) return [];
  return [
    {
      code: "few-samples",
      share: 1 / Math.sqrt(sampleCount),
      summary: sampleCount === 0 ? "There are no samples" : `Too few samples (${sampleCount}) to tell costs from noise`,
      advice: adviseOnSampleCount(context),
    },
  ];
}

function adviseOnSampleCount({ profile, sampleCount, perfOptions }: FindingContext): string {
  if (sampleCount === 0) return "Record while the program causes the event, and check that no filter excludes it";
  if (perfOptions.has("overwrite")) return `Record without --overwrite, or with ${adviseBufferSize(perfOptions)}`;
  const { frequency } = profile.diagnostics;
  const runLonger = "Run the program for longer";
  if (Number(perfOptions.get("c", "count")) > 1) return `${runLonger}, or record with a smaller period (-c)`;
  return frequency > 0 && frequency < HIGH_FREQUENCY ? `${runLonger}, or record with -F ${HIGH_FREQUENCY}` : runLonger;
}

/** The samples that the kernel dropped, did not take, or took with counters that were not always running. */
export function checkLosses({ profile, sampleCount, perfOptions }: FindingContext): Finding[] {
  const { multiplexedSamples, minRunningFraction, frequency } = profile.diagnostics;
  const hasFrequency = frequency > 0 && !perfOptions.has("c", "count");
  const lowerRate = hasFrequency ? `-F ${Math.max(Math.floor(frequency / 4), 1)}` : "a larger period (-c)";
  const losses = getLosses(profile, sampleCount).flatMap(
    ({ noun, count, lostSamples, throttledSamples }): Finding[] => [
      {
        code: "lost-samples",
        share: lostSamples / (count + lostSamples),
        summary: `The kernel dropped ${lostSamples} ${noun} because perf's ring buffer was full`,
        advice: `Record with a larger buffer, ${adviseBufferSize(perfOptions)}, or less often, with ${lowerRate}`,
      },
      {
        code: "throttled",
        share: throttledSamples / (count + throttledSamples),
        summary: `The kernel throttled the rate of ${noun}, so busy code is undercounted`,
        advice: `Record with ${lowerRate}, or raise kernel.perf_event_max_sample_rate`,
      },
    ],
  );
  const multiplexed: Finding = {
    code: "multiplexed",
    share: multiplexedSamples / sampleCount,
    summary: `Events were multiplexed; one ran for only ${Math.round(100 * minRunningFraction)}% of the time`,
    advice: "Record fewer events at a time, or free a counter with sudo sysctl kernel.nmi_watchdog=0",
  };
  return [...losses, multiplexed].filter(({ share }) => share >= MIN_NOTABLE_FRACTION);
}

/** By event where that is known, as one event's losses do not distort another's costs. */
function getLosses({ diagnostics, events, samples }: Profile, sampleCount: number) {
  const { eventLosses, lostSamples, throttledSamples } = diagnostics;
  if (!eventLosses?.length) return [{ noun: "samples", count: sampleCount, lostSamples, throttledSamples }];
  const counts = new Map<string, number>();
  for (let row = 0; row < samples.length; row++) {
    const { name } = events[samples.event[row]!]!;
    counts.set(name, (counts.get(name) ?? 0) + samples.count[row]!);
  }
  return eventLosses.map(({ event, ...losses }) => {
    const count = counts.get(event) ?? 0;
    return { noun: count === sampleCount ? "samples" : `samples of ${event}`, count, ...losses };
  });
}
