import { countingSort } from "@perfloom/bytes";
import type { RecordCursor, Recording } from "@perfloom/perf-format";
import { TimelineBuilder } from "@perfloom/profile";
import type { PerfFeatures, ProfileRecording, SampleFilter, TimelineTable } from "@perfloom/records";

const NANOSECONDS_PER_MILLISECOND = 1e6;
const ROWS_PER_BUCKET = 32;

interface OffsetRange {
  from: number;
  to: number;
}

/** Tracks the time range of the samples and, on request, builds the timeline. */
export class SampleTimes {
  readonly #timeline: TimelineBuilder | undefined;
  /** The first time seen. Others are offsets from it, which stay exact on a clock above 2^53. */
  #baseHigh = -1;
  #baseLow = 0;
  #offset = 0;
  /** Negative if a sample arrived late, as one with a deferred callchain does. */
  #minOffset = Number.POSITIVE_INFINITY;
  #maxOffset = Number.NEGATIVE_INFINITY;
  #span: PerfFeatures["sampleTime"];
  readonly #filterRanges: SampleFilter["time"];
  /** The filter's time ranges as offsets, ascending and disjoint. Empty until a time is seen. */
  ranges: OffsetRange[] = [];

  constructor(withTimeline: boolean, filterRanges: SampleFilter["time"]) {
    this.#timeline = withTimeline ? new TimelineBuilder() : undefined;
    this.#filterRanges = filterRanges;
  }

  get hasTimeline(): boolean {
    return this.#timeline !== undefined;
  }

  /** The offset of the profile's time 0. */
  get originOffset(): number {
    return this.#minOffset;
  }

  /** Says that the recording covers at least this span, although no record may be near its ends. */
  setSpan(span: PerfFeatures["sampleTime"]): void {
    if (span?.first && span.last >= span.first) this.#span = span;
  }

  /** The offset of the span's end, or 0 without one. */
  getSpanEnd(): number {
    if (!this.#span) return 0;
    if (this.#baseHigh < 0) this.#setBase(this.#span.first);
    return Number(this.#span.last - this.#toClockTime(0));
  }

  /** Undefined for a record without a time. */
  getOffset({ timeHigh, timeLow }: RecordCursor): number | undefined {
    if ((timeHigh | timeLow) === 0 || (timeHigh & timeLow) === -1) return undefined;
    if (this.#baseHigh < 0) this.#setBase((BigInt(timeHigh) << 32n) + BigInt(timeLow));
    return (timeHigh - this.#baseHigh) * 2 ** 32 + (timeLow - this.#baseLow);
  }

  /** A sample without a time, among others that have one, gets that of the sample before it. */
  addSample(cursor: RecordCursor): void {
    const offset = this.getOffset(cursor);
    if (offset === undefined) return;
    this.#offset = offset;
    if (offset > this.#maxOffset) this.#maxOffset = offset;
    if (offset < this.#minOffset) this.#minOffset = offset;
  }

  /** `start` is an offset, and `sampleRow` a row of `Profile.samples`. */
  addInterval(start: number, duration: number, sampleRow: number): void {
    this.#minOffset = Math.min(this.#minOffset, start);
    this.#maxOffset = Math.max(this.#maxOffset, start + duration);
    this.#timeline?.add(start, -1, duration, sampleRow);
  }

  /** Adds one cost of the latest sample. `sampleRow` is its row in `Profile.samples`. */
  addCost(cursor: RecordCursor, weight: number, sampleRow: number): void {
    this.#timeline?.add(this.#offset, cursor.cpu, weight, sampleRow);
  }

  /** `isFiltered` says that the last sample seen may not be the recording's last. */
  getTimeRange(
    recording: Recording,
    isFiltered: boolean,
  ): Pick<ProfileRecording, "timeOrigin" | "duration" | "startTime"> {
    if (this.#maxOffset < this.#minOffset) return {};
    const timeOrigin = this.#toClockTime(this.#minOffset);
    const duration = this.#maxOffset - this.#minOffset;
    const startTime = toWallClock(recording, timeOrigin, isFiltered ? undefined : timeOrigin + BigInt(duration));
    return { timeOrigin, duration, ...(startTime !== undefined && { startTime }) };
  }

  finishTimeline(): TimelineTable | undefined {
    if (!this.#timeline || this.#maxOffset < this.#minOffset) return undefined;
    const timeline = this.#timeline.finish();
    const { time } = timeline;
    let isSorted = true;
    for (let row = 0; row < time.length; row++) {
      time[row] = Math.max(time[row]! - this.#minOffset, 0);
      if (row > 0 && time[row]! < time[row - 1]!) isSorted = false;
    }
    if (!isSorted) sortTimeline(timeline, this.#maxOffset - this.#minOffset);
    return timeline;
  }

  #setBase(firstTime: bigint): void {
    const base = this.#span && this.#span.first < firstTime ? this.#span.first : firstTime;
    this.#baseHigh = Number(base >> 32n);
    this.#baseLow = Number(BigInt.asUintN(32, base));
    this.ranges = toOffsetRanges(this.#filterRanges, base);
  }

  #toClockTime(offset: number): bigint {
    return (BigInt(this.#baseHigh) << 32n) + BigInt(this.#baseLow + offset);
  }
}

function toOffsetRanges(time: SampleFilter["time"], base: bigint): OffsetRange[] {
  const toOffset = (bound: bigint | undefined, unbounded: number) =>
    bound === undefined ? unbounded : Number((typeof bound === "bigint" ? bound : BigInt(Math.round(bound))) - base);
  const given = [time ?? []].flat();
  const ascending = (given.length > 0 ? given : [{}])
    .map(({ from, to }) => ({ from: toOffset(from, -Number.MAX_VALUE), to: toOffset(to, Number.MAX_VALUE) }))
    .sort((a, b) => a.from - b.from);
  const merged: OffsetRange[] = [];
  for (const range of ascending) {
    const last = merged.at(-1);
    if (last && range.from <= last.to) last.to = Math.max(last.to, range.to);
    else if (range.from < range.to) merged.push(range);
  }
  return merged;
}

/** Stable and in place. Sorting by bucket first takes a fraction of the time and memory of one comparison sort. */
function sortTimeline({ length, time, cpu, weight, sample }: TimelineTable, duration: number): void {
  const bucketCount = Math.ceil(length / ROWS_PER_BUCKET);
  const buckets = new Int32Array(length);
  for (let row = 0; row < length; row++) buckets[row] = (time[row]! / duration) * (bucketCount - 1);
  const { order, starts } = countingSort(buckets, bucketCount);
  const compareRows = (a: number, b: number) => time[a]! - time[b]! || a - b;
  for (let bucket = 0; bucket < bucketCount; bucket++) {
    order.subarray(starts[bucket], starts[bucket + 1]).sort(compareRows);
  }
  // Half of each 64-bit value at a time, as `buckets` is free now and a larger buffer would raise the peak memory.
  for (const column of [time, cpu, weight, sample]) {
    const stride = column.BYTES_PER_ELEMENT / 4;
    const words = new Int32Array(column.buffer, column.byteOffset, stride * length);
    for (let word = 0; word < stride; word++) {
      for (let row = 0; row < length; row++) buckets[row] = words[stride * order[row]! + word]!;
      for (let row = 0; row < length; row++) words[stride * row + word] = buckets[row]!;
    }
  }
}

/** In milliseconds since 1970. Without CLOCK_DATA, the file is taken to have been written at its last sample. */
function toWallClock({ header, file }: Recording, time: bigint, lastSeen: bigint | undefined): number | undefined {
  const { clockData, sampleTime } = header.features;
  if (clockData) return Number(clockData.wallClockNs + time - clockData.clockNs) / NANOSECONDS_PER_MILLISECOND;
  const last = sampleTime?.last || lastSeen;
  return file && last ? file.mtimeMs - Number(last - time) / NANOSECONDS_PER_MILLISECOND : undefined;
}
