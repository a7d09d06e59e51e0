import { setImmediate } from "node:timers/promises";
import type { Binaries } from "@perfloom/binaries";
import { type RecordInit, type Recording, recordingOf } from "@perfloom/perf-format";
import type { Binary, Profile, SampleFilter } from "@perfloom/records";
import { type EventOptions, EventSelection } from "./events.ts";
import { LocationLoggingBuilder, type NewLocations } from "./location-log.ts";
import { Machine } from "./machine/machine.ts";
import { Replayer } from "./replayer.ts";
import type { SampleSink } from "./sample-sink.ts";
import { UserUnwinding } from "./stacks/user-unwinding.ts";

export interface ReplayOptions extends SampleFilter, EventOptions {
  /** Where CFI and JIT dumps come from. Use the same for `symbolize`, which then reads nothing twice. */
  readonly binaries: Binaries;
  /** Called when a binary is first met in a stack: the moment to start loading its symbols. */
  readonly onBinary?: (binary: Binary) => void;
  /** Called after each chunk with the locations that it added, so that their symbolization can start. */
  readonly onLocations?: (locations: NewLocations, binaries: readonly Binary[]) => void;
  readonly onProgress?: (progress: Recording["progress"]) => void;
  /** Whether to keep each sample's time, CPU and weight in `Profile.timeline`, and `Profile.threadStates`. */
  readonly timeline?: boolean;
  /** False allows stacks to be cut to their innermost location, which saves unwinding. Self costs stay the same. */
  readonly callers?: boolean;
  /** Called with each recorded sample. There is then no timeline and no wall time, so that memory stays flat. */
  readonly sink?: SampleSink;
  /** Checked after each chunk of records. */
  readonly signal?: AbortSignal;
}

/** Replays a recording, or any stream of records in time order, into a profile of addresses. */
export async function replay(
  source: Recording | Iterable<RecordInit> | AsyncIterable<RecordInit>,
  { binaries, onBinary, onLocations, onProgress, signal, ...options }: ReplayOptions,
): Promise<Profile> {
  const { timeline, sink, callers = true, pid, tid, comm, time, ...eventOptions } = options;
  signal?.throwIfAborted();
  const recording = "cursors" in source ? source : await recordingOf(source);
  const events = new EventSelection(recording.header, sink ? { ...eventOptions, wallTime: false } : eventOptions);
  const filter = { event: events.recordedNames, pid, tid, comm, time };
  const builder = new LocationLoggingBuilder();
  const machine = new Machine(recording, builder, binaries, onBinary);
  const unwinding = await UserUnwinding.for(recording.header, machine, binaries);
  const replayer = new Replayer(recording, builder, machine, unwinding, {
    filter,
    events,
    timeline: timeline === true && !sink,
    sink,
    callers,
  });

  for await (const cursor of recording.cursors({ filter: replayer.cursorFilter })) {
    for (let loading = replayer.consume(cursor); loading; loading = replayer.consume(cursor)) await loading;
    onProgress?.(recording.progress);
    const locations = builder.takeNewLocations();
    onLocations?.(locations, builder.binaries);
    // Reading a file never leaves the microtask queue. Signals and background loads need the event loop.
    await setImmediate();
    signal?.throwIfAborted();
  }
  return replayer.finish();
}
