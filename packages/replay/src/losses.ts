import { createTimePredicate, type RecordCursor, selectEvents } from "@perfloom/perf-format";
import {
  type Diagnostics,
  isClockEvent,
  isDummyEvent,
  Misc,
  type PerfEvent,
  type PerfEventAttr,
  type PerfHeader,
  type PerfRecord,
  ReadFormat,
  type SampleFilter,
} from "@perfloom/records";

const NANOSECONDS_PER_SECOND = 1e9;
/** The two times of a counter are read a moment apart. */
const FULL_RUNNING_FRACTION = 0.999;
/** A throttle lasts until the next timer tick. An event that ends it later was not running meanwhile. */
const MAX_TICK_NANOSECONDS = 10e6;

/** One event's counts. All but `closing` cover the filter's time ranges only. */
interface EventCounts {
  /** From LOST records. Events share a ring buffer, and the record names the one that wrote next: an estimate. */
  ringBuffer: number;
  /** The exact count of ring buffer losses, with which perf 6.1 and later end a recording. */
  closing: number;
  hardware: number;
  throttled: number;
}

/** Counts, by event, the samples that were lost or throttled, and those whose counters were multiplexed. */
export class Losses {
  readonly #header: PerfHeader;
  readonly #filter: SampleFilter;
  readonly #isInTimeRanges: (time: number) => boolean;
  readonly #counts = new Map<number, EventCounts>();
  #eventsById: Map<bigint, PerfEvent> | undefined;
  /** Of all events and times. */
  #ringBufferTotal = 0;
  #hasClosingCounts = false;
  readonly #throttleTimes = new Map<bigint, bigint>();
  #multiplexedCount = 0;
  #minRunningFraction = 1;

  constructor(header: PerfHeader, filter: SampleFilter) {
    this.#header = header;
    this.#filter = filter;
    this.#isInTimeRanges = createTimePredicate(filter.time);
  }

  apply(record: PerfRecord): void {
    const weight = !record.time || this.#isInTimeRanges(Number(record.time)) ? 1 : 0;
    if (record.kind === "lost") {
      const event = this.#findEvent(record);
      const owner =
        event && isDummyEvent(event.attr) ? this.#header.events.find(({ attr }) => !isDummyEvent(attr)) : event;
      this.#getCounts(owner).ringBuffer += weight * Number(record.lost);
      this.#ringBufferTotal += Number(record.lost);
    } else if (record.kind === "lost-samples") {
      // `perf record --filter` dropped these on purpose.
      if (record.misc & Misc.LOST_SAMPLES_BPF) return;
      this.#getCounts(record.event)[record.time ? "hardware" : "closing"] += weight * Number(record.lost);
      this.#hasClosingCounts ||= !record.time;
    } else if (record.kind === "throttle") {
      this.#throttleTimes.set(record.eventStreamId, record.ownTime);
      this.#getCounts(this.#findEvent(record)).throttled += weight;
    } else if (record.kind === "unthrottle") {
      const since = this.#throttleTimes.get(record.eventStreamId) ?? record.ownTime;
      this.#throttleTimes.delete(record.eventStreamId);
      const event = this.#findEvent(record);
      if (event)
        this.#getCounts(event).throttled += weight * estimateSampleCount(Number(record.ownTime - since), event.attr);
    }
  }

  addSample({ timeEnabled, timeRunning, costCount }: RecordCursor): void {
    if (timeRunning >= timeEnabled * FULL_RUNNING_FRACTION) return;
    this.#multiplexedCount += costCount;
    this.#minRunningFraction = Math.min(this.#minRunningFraction, timeRunning / timeEnabled);
  }

  /** A lost sample has no thread, so under a thread filter each event's losses are scaled as its samples were. */
  getDiagnostics(getKeptFraction: (event: number) => number): Partial<Diagnostics> {
    const { events } = this.#header;
    const names = this.#filter.event;
    const selected = new Set(names?.length ? selectEvents(this.#header, names) : events);
    const ringBufferInRanges = sum([...this.#counts.values()].map(({ ringBuffer }) => ringBuffer));
    const timeFraction = this.#ringBufferTotal > 0 ? ringBufferInRanges / this.#ringBufferTotal : 1;

    const eventLosses = [];
    let lostSideBandRecords = 0;
    let leader: PerfEvent | undefined;
    for (const event of events) {
      if (!leader || !isReadByLeader(event.attr)) leader = event;
      const { ringBuffer, closing, hardware, throttled } = this.#getCounts(leader);
      if (isDummyEvent(event.attr)) {
        lostSideBandRecords += closing;
        continue;
      }
      const keptFraction = selected.has(event) ? getKeptFraction(leader.index) : 0;
      const lost = (this.#hasClosingCounts ? closing * timeFraction : ringBuffer) + hardware;
      const lostSamples = Math.round(lost * keptFraction);
      const throttledSamples = Math.round(throttled * keptFraction);
      if (lostSamples + throttledSamples > 0) eventLosses.push({ event: event.name, lostSamples, throttledSamples });
    }
    return {
      eventLosses,
      lostSideBandRecords,
      lostSamples: sum(eventLosses.map(({ lostSamples }) => lostSamples)),
      throttledSamples: sum(eventLosses.map(({ throttledSamples }) => throttledSamples)),
      multiplexedSamples: this.#multiplexedCount,
      minRunningFraction: this.#minRunningFraction,
    };
  }

  #findEvent({ eventId, event }: { eventId: bigint; event?: PerfEvent | undefined }): PerfEvent | undefined {
    this.#eventsById ??= new Map(this.#header.events.flatMap((owner) => owner.ids.map((id) => [id, owner] as const)));
    return this.#eventsById.get(eventId) ?? event;
  }

  #getCounts(event: PerfEvent | undefined): EventCounts {
    return this.#counts.getOrInsert(event?.index ?? 0, { ringBuffer: 0, closing: 0, hardware: 0, throttled: 0 });
  }
}

/** A member of `{leader,member}:S` takes no samples itself, and loses those of its leader, which precedes it. */
function isReadByLeader({ samplePeriod, readFormat }: PerfEventAttr): boolean {
  return samplePeriod === 0n && (readFormat & ReadFormat.GROUP) !== 0;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function estimateSampleCount(nanoseconds: number, attr: PerfEventAttr): number {
  return (Math.min(Math.max(nanoseconds, 0), MAX_TICK_NANOSECONDS) * getFrequency(attr)) / NANOSECONDS_PER_SECOND;
}

/** In hertz; 0 if the event's period is no time. */
export function getFrequency(attr: PerfEventAttr): number {
  if (attr.freq) return Number(attr.samplePeriod);
  return isClockEvent(attr) && attr.samplePeriod ? NANOSECONDS_PER_SECOND / Number(attr.samplePeriod) : 0;
}
