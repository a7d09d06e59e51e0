import { eventTotals } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";

export type ProfileSummary = ReturnType<typeof summarizeProfile>;

/** What `info --json` prints for a saved or imported profile. */
export function summarizeProfile(profile: Profile) {
  const totals = eventTotals(profile);
  const timeRanges = getTimeRanges(profile);
  return {
    format: "profile",
    recordings: profile.recordings.map(({ timeOrigin: _timeOrigin, ...recording }, row) => ({
      ...recording,
      time: timeRanges[row],
    })),
    events: profile.events.map(({ name, unit, lacksSampleCounts }, row) => ({
      name,
      unit,
      samples: lacksSampleCounts ? undefined : totals[row]!.samples,
      period: totals[row]!.period,
    })),
    buildIds: profile.binaries.flatMap(({ buildId, path }) => (buildId ? [{ id: buildId, path }] : [])),
    hasTimeline: profile.timeline !== undefined,
    hasSources: (profile.sources?.length ?? 0) > 0,
    damage: profile.diagnostics.parseErrors,
  };
}

/** By recording: its first and last sample on the clock that `--time` uses. */
function getTimeRanges({
  timeline,
  samples,
  threads,
  recordings,
}: Profile): ({ first: bigint; last: bigint } | undefined)[] {
  const ranges: { first: number; last: number }[] = [];
  for (let row = 0; timeline && row < timeline.length; row++) {
    const recording = threads[samples.thread[timeline.sample[row]!]!]!.recording ?? 0;
    const time = timeline.time[row]!;
    ranges[recording] ??= { first: time, last: time };
    ranges[recording].last = time;
  }
  return recordings.map(({ timeOrigin = 0n }, row) => {
    const toClock = (time: number) => timeOrigin + BigInt(Math.round(time));
    return ranges[row] && { first: toClock(ranges[row].first), last: toClock(ranges[row].last) };
  });
}
