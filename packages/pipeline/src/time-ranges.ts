import type { Recording } from "@perfloom/perf-format";
import { type ClockRange, isClockRange, type TimeSelection, toClockRange } from "@perfloom/profile";
import { RecordType } from "@perfloom/records";

const { SAMPLE, SWITCH, SWITCH_CPU_WIDE } = RecordType;

/**
 * Turns offsets and fractions into times on the recording's clock, by reading ahead.
 * Returns undefined if that takes a second pass over a stream.
 */
export async function resolveTimeRanges(
  recording: Recording,
  time: TimeSelection | readonly TimeSelection[] | undefined,
): Promise<ClockRange[] | undefined> {
  const selections = [time ?? []].flat();
  if (selections.every(isClockRange)) return selections;
  if (!recording.seekable) return undefined;
  const needsEnd = selections.some(({ from, to }) => [from, to].some((bound) => "fraction" in Object(bound)));
  const { first, last } = await findTimeSpan(recording, needsEnd);
  return selections.map((selection) => toClockRange(selection, first, last));
}

/** From the first sample or context switch to the last. Without `needsEnd`, it reads no further than the first. */
async function findTimeSpan(recording: Recording, needsEnd: boolean): Promise<{ first: bigint; last: bigint }> {
  let first: bigint | undefined;
  let [lastHigh, lastLow] = [0, 0];
  for await (const cursor of recording.cursors({ joinCallchains: false })) {
    while (cursor.next()) {
      const { type, timeHigh, timeLow } = cursor;
      // perf's BPF program gives the off-CPU samples that it writes at exit times from `~0 << 32`.
      const hasTime = (timeHigh | timeLow) !== 0 && timeHigh !== 0xffffffff;
      if (!hasTime || (type !== SAMPLE && type !== SWITCH && type !== SWITCH_CPU_WIDE)) continue;
      first ??= joinHalves(timeHigh, timeLow);
      if (!needsEnd) return { first, last: first };
      lastHigh = timeHigh;
      lastLow = timeLow;
    }
  }
  return { first: first ?? 0n, last: joinHalves(lastHigh, lastLow) };
}

function joinHalves(high: number, low: number): bigint {
  return (BigInt(high) << 32n) + BigInt(low);
}
