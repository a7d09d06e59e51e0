import { readdirSync } from "node:fs";
import { PerfloomError } from "@perfloom/bytes";
import { CounterSet, type Snapshot } from "./counter-set.ts";
import { DEFAULT_EVENTS, parseEvents } from "./events/parse.ts";
import type { CounterEvent, EventList } from "./events/types.ts";
import type { Reading } from "./readings.ts";

export interface CountersOptions {
  /** Counts all threads of this process. By default it is the calling thread alone. */
  pid?: number;
  /** Also counts the threads and processes that are started from now on. On by default with `pid`. */
  inherit?: boolean;
}

export interface Measurement<T> {
  /** What the work returned. */
  readonly result: T;
  /** One for each event, in order. */
  readonly readings: Reading[];
}

/** Work that returns a promise is counted until that settles. */
export type Measured<T> = T extends Promise<infer Result> ? Promise<Measurement<Result>> : Measurement<T>;

const CALLING_THREAD = 0;
/** How often a process may start a thread just as counters are being opened in it. */
const MAX_OPEN_ATTEMPTS = 20;

/** Open counters for a thread or a process. They count between `start` and `stop`, and during `measure`. */
export class Counters {
  readonly #set: CounterSet;
  /** How many measurements are under way, with a `start` as one. The counters are enabled while any is. */
  #activeCount = 0;
  #started: Snapshot | undefined;
  #isClosed = false;

  /** An event that the machine lacks reads as `not-supported`. Any other error is thrown. */
  constructor(events: EventList = DEFAULT_EVENTS, { pid, inherit = pid !== undefined }: CountersOptions = {}) {
    const parsed = parseEvents(events);
    this.#set =
      pid === undefined
        ? new CounterSet(parsed, { threads: [CALLING_THREAD], inherit })
        : openInProcesses(parsed, [pid], inherit);
  }

  /** Counts from zero. */
  start(): void {
    if (this.#started) this.stop();
    this.#started = this.#begin();
  }

  /** The counts since `start`. Counting goes on. */
  read(): Reading[] {
    return this.#readSince(this.#getStartSnapshot());
  }

  /** The counts since `start`. */
  stop(): Reading[] {
    const started = this.#getStartSnapshot();
    this.#started = undefined;
    try {
      return this.#readSince(started);
    } finally {
      this.#end();
    }
  }

  /** Counts while `work` runs. Measurements may nest and overlap. */
  measure<T>(work: () => T): Measured<T> {
    const before = this.#begin();
    let isPending = false;
    try {
      const result = work();
      if (!(result instanceof Promise)) return { result, readings: this.#readSince(before) } as Measured<T>;
      isPending = true;
      const settled = result.then((value) => ({ result: value, readings: this.#readSince(before) }));
      return settled.finally(() => this.#end()) as Measured<T>;
    } finally {
      if (!isPending) this.#end();
    }
  }

  /** Whether a measurement is under way. */
  get isCounting(): boolean {
    return this.#activeCount > 0;
  }

  close(): void {
    this.#isClosed = true;
    this.#set.close();
  }

  #begin(): Snapshot {
    this.#checkOpen();
    if (this.#activeCount === 0) this.#set.setEnabled(true);
    this.#activeCount++;
    return this.#set.takeSnapshot();
  }

  #readSince(before: Snapshot): Reading[] {
    this.#checkOpen();
    return this.#set.getReadings(before, this.#set.takeSnapshot());
  }

  /** Idle counters are disabled, so that they leave the hardware to others. */
  #end(): void {
    if (--this.#activeCount === 0) this.#set.setEnabled(false);
  }

  #getStartSnapshot(): Snapshot {
    if (!this.#started) throw new PerfloomError("not-started", "the counters are not counting; call start() first");
    return this.#started;
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new PerfloomError("closed", "the counters are closed; make new ones");
  }
}

/** A thread that appears meanwhile may or may not have inherited the counters, so then they are opened anew. */
export function openInProcesses(events: CounterEvent[], pids: readonly number[], inherit: boolean): CounterSet {
  for (let attempt = 0; attempt < MAX_OPEN_ATTEMPTS; attempt++) {
    const threads = new Set(pids.flatMap(listThreads));
    const set = new CounterSet(events, { threads: [...threads], pid: pids[0], inherit });
    if (!inherit || pids.flatMap(listThreads).every((thread) => threads.has(thread))) return set;
    set.close();
  }
  const fix = "pause it with SIGSTOP meanwhile, or count it from its start";
  throw new PerfloomError(
    "busy-process",
    `cannot count process ${pids.join(", ")}: it starts threads too fast; ${fix}`,
  );
}

/** If they cannot be listed, opening the main thread reports the cause. */
function listThreads(pid: number): number[] {
  if (!Number.isInteger(pid) || pid <= 0 || pid >= 2 ** 31) {
    throw new PerfloomError("ESRCH", `cannot count process ${pid}: that is no process id`);
  }
  try {
    return readdirSync(`/proc/${pid}/task`).map(Number);
  } catch {
    return [pid];
  }
}
