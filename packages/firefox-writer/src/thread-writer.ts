import { estimateSamplingInterval, findWaitSamples, isCpuTime, numbered } from "@perfloom/profile";
import {
  isIntervalEvent,
  type Profile,
  type ProfileEvent,
  ThreadState,
  type ThreadStateTable,
  type TimelineTable,
} from "@perfloom/records";
import { CATEGORIES, Category, getWaitCategory } from "./categories.ts";
import { createComputedColumn, formatNumbers, LazyArray } from "./json.ts";
import type { StringTable } from "./shared-tables.ts";
import type { Track } from "./tracks.ts";

/** The format's times are in milliseconds: these turn a mantissa into that. */
const MICROSECOND_EXPONENT = -3;
const NANOSECOND_EXPONENT = -6;
/** A long interval is split into samples, so that selecting part of it in the profiler selects part of its weight. */
const MAX_PIECES_PER_THREAD = 1000;
const MAX_PIECES = 200_000;
const MarkerPhase = { INSTANT: 0, INTERVAL: 1 } as const;
const SampleColumn = { STACK: 0, TIME: 1, WEIGHT: 2, CPU_DELTA: 3 } as const;
type SampleColumn = (typeof SampleColumn)[keyof typeof SampleColumn];

export const MARKER_SCHEMAS = [
  {
    name: "Tracepoint",
    display: ["marker-chart", "marker-table"],
    fields: [
      { key: "weight", label: "Weight", format: "integer" },
      { key: "cpu", label: "CPU", format: "integer" },
    ],
  },
];

/** The unit of `threadCPUDelta`, if the weights of `event` measure CPU use. */
export function getCpuUnit(event: ProfileEvent | undefined): "ns" | "variable CPU cycles" | undefined {
  if (event && (isCpuTime(event) || isIntervalEvent(event))) return "ns";
  return event && /^(\w+\/)?(cpu-)?cycles\b/.test(event.name) ? "variable CPU cycles" : undefined;
}

/** Turns tracks into the file's threads. */
export class ThreadWriter {
  readonly #profile: Profile;
  readonly #timeline: TimelineTable;
  readonly #stackRows: Int32Array;
  readonly #isWait: Uint8Array;
  readonly #eventNames: number[];
  readonly #categoryNames: number[];
  /** The earliest time, which becomes 0. */
  readonly #origin: number;
  readonly #pieceLength: number;

  constructor(profile: Profile, timeline: TimelineTable, stackRows: Int32Array, strings: StringTable) {
    const { events, recordings, samples, threadStates } = profile;
    this.#profile = profile;
    this.#timeline = timeline;
    this.#stackRows = stackRows;
    this.#isWait = profile.timeline ? findWaitSamples(profile) : new Uint8Array(samples.length);
    this.#eventNames = events.map(({ name }) => numbered(strings, name));
    this.#categoryNames = CATEGORIES.map(({ name }) => numbered(strings, name));
    this.#origin = Math.min(timeline.time[0] ?? 0, threadStates?.start.reduce((a, b) => Math.min(a, b), 0) ?? 0, 0);

    let waitTime = 0;
    for (let row = 0; row < samples.length; row++) if (this.#isWait[row]) waitTime += samples.period[row]!;
    const minLength = 2 * estimateSamplingInterval(profile);
    const duration = recordings.reduce((max, { duration = 0 }) => Math.max(max, duration), 0);
    this.#pieceLength = Math.ceil(Math.max(duration / MAX_PIECES_PER_THREAD, waitTime / MAX_PIECES, minLength));
  }

  createThread(track: Track) {
    const { pid, tid, name, processName, recording = 0, generation = 0 } = track.thread;
    const eventName = this.#profile.events[track.event]!.name;
    // The profiler requires distinct ids.
    const tidSuffix = [recording, generation, track.isPrimary ? 0 : track.event + 1];
    return {
      name: track.isPrimary ? name : `${name} (${eventName})`,
      processName,
      pid: recording > 0 ? `${pid}.${recording}` : String(pid),
      tid: tidSuffix.some((part) => part > 0) ? [tid, ...tidSuffix].join(".") : tid,
      isMainThread: track.isPrimary && pid === tid,
      processType: "default",
      processStartupTime: 0,
      processShutdownTime: null,
      registerTime: 0,
      unregisterTime: null,
      pausedRanges: [],
      samples: this.#createSamples(track),
      markers: this.#createMarkers(track),
    };
  }

  /** The columns are computed as they are serialized, so that a long track takes no memory. */
  #createSamples({ sampleRows, event: eventRow, isPrimary }: Track) {
    const event = this.#profile.events[eventRow]!;
    const isInterval = isIntervalEvent(event) && this.#profile.timeline !== undefined;
    const isTime = event.unit === "nanoseconds";
    const hasCpuUse = isPrimary && this.#profile.timeline && getCpuUnit(event);
    const createColumn = (column: SampleColumn, exponent = 0) =>
      new LazyArray(sampleRows.length, (start, end) =>
        formatNumbers(this.#computeSamples(sampleRows.subarray(start, end), column, isInterval), exponent),
      );
    return {
      length: this.#countSamples(sampleRows, isInterval),
      stack: createColumn(SampleColumn.STACK),
      time: createColumn(SampleColumn.TIME, MICROSECOND_EXPONENT),
      weight: createColumn(SampleColumn.WEIGHT, isTime ? NANOSECOND_EXPONENT : 0),
      weightType: isTime ? "tracing-ms" : event.unit === "bytes" ? "bytes" : "samples",
      threadCPUDelta: hasCpuUse ? createColumn(SampleColumn.CPU_DELTA) : undefined,
    };
  }

  #countSamples(rows: Int32Array, isInterval: boolean): number {
    return isInterval ? rows.reduce((count, row) => count + this.#countPieces(row), 0) : rows.length;
  }

  #countPieces(row: number): number {
    return Math.max(Math.ceil(this.#timeline.weight[row]! / this.#pieceLength), 1);
  }

  #computeSamples(rows: Int32Array, column: SampleColumn, isInterval: boolean): Float64Array {
    const timeline = this.#timeline;
    const stacks = this.#profile.samples.stack;
    const values = new Float64Array(this.#countSamples(rows, isInterval));
    for (let index = 0, output = 0; index < rows.length; index++) {
      const row = rows[index]!;
      const sample = timeline.sample[row]!;
      const pieceCount = isInterval ? this.#countPieces(row) : 1;
      for (let piece = 0; piece < pieceCount; piece++, output++) {
        const elapsed = piece * this.#pieceLength;
        const weight = piece < pieceCount - 1 ? this.#pieceLength : timeline.weight[row]! - elapsed;
        if (column === SampleColumn.STACK) values[output] = this.#stackRows[stacks[sample]!]!;
        else if (column === SampleColumn.WEIGHT) values[output] = weight;
        else if (column === SampleColumn.CPU_DELTA) values[output] = this.#isWait[sample] ? 0 : weight;
        // A sample accounts for the time before it.
        else values[output] = this.#toMicroseconds(timeline.time[row]! + (isInterval ? elapsed + weight : 0));
      }
    }
    return values;
  }

  /** Tracepoints are instants with a stack. They are followed by the waits, which are intervals. */
  #createMarkers({ tracepointRows, stateRows }: Track) {
    const { samples } = this.#profile;
    const timeline = this.#timeline;
    const states = this.#profile.threadStates!;
    const waitRows = removeRunningStates(stateRows, states);
    const length = tracepointRows.length + waitRows.length;
    type Getter = (row: number) => number;
    const createColumn = (ofTracepoint: Getter, ofWait: Getter, exponent = 0) => {
      const getValue = (index: number) =>
        index < tracepointRows.length
          ? ofTracepoint(tracepointRows[index]!)
          : ofWait(waitRows[index - tracepointRows.length]!);
      return new LazyArray(length, (start, end) =>
        formatNumbers(
          new Float64Array(end - start).map((_, index) => getValue(start + index)),
          exponent,
        ),
      );
    };
    const getTime: Getter = (row) => this.#toMicroseconds(timeline.time[row]!);
    const getCategory: Getter = (row) => getWaitCategory(states.state[row]!);
    const getData = (index: number) => {
      const row = tracepointRows[index];
      if (row === undefined) return null;
      const cause = { stack: this.#stackRows[samples.stack[timeline.sample[row]!]!] };
      const cpu = timeline.cpu[row]!;
      return { type: "Tracepoint", weight: timeline.weight[row], cpu: cpu < 0 ? undefined : cpu, cause };
    };
    return {
      length,
      name: createColumn(
        (row) => this.#eventNames[samples.event[timeline.sample[row]!]!]!,
        (row) => this.#categoryNames[getCategory(row)]!,
      ),
      startTime: createColumn(getTime, (row) => this.#toMicroseconds(states.start[row]!), MICROSECOND_EXPONENT),
      endTime: createColumn(getTime, (row) => this.#toMicroseconds(states.end[row]!), MICROSECOND_EXPONENT),
      phase: createColumn(
        () => MarkerPhase.INSTANT,
        () => MarkerPhase.INTERVAL,
      ),
      category: createColumn(() => Category.TRACEPOINT, getCategory),
      data: createComputedColumn(length, getData),
    };
  }

  #toMicroseconds(time: number): number {
    return Math.round((time - this.#origin) / 1000);
  }
}

/** In place, as `filter` would first collect millions of rows in an array. */
function removeRunningStates(rows: Int32Array, states: ThreadStateTable): Int32Array {
  let length = 0;
  for (const row of rows) if (states.state[row] !== ThreadState.RUNNING) rows[length++] = row;
  return rows.subarray(0, length);
}
