import { NONE } from "@perfloom/records";

/** What a thread does in an interval. */
export enum Activity {
  Running,
  Blocked,
  Preempted,
  /** Woken or just created, and waiting for a CPU. */
  Runnable,
  /** Not seen since the recording began. */
  Initial,
  /** Unknown, as a switch is missing. */
  Lost,
}

export interface ScheduleSink {
  /** Called in time order, as each interval ends. */
  addState(activity: Activity, start: number, end: number): void;
  /** Covers the same time as `addState`, in pieces and in any order. `stack` is `NONE` if it is unknown. */
  addCost(activity: Activity, start: number, end: number, stack: number): void;
}

/** Bounds the memory of a thread that runs often and is never sampled. */
const MAX_UNSAMPLED_RUNS = 16_384;
/** In nanoseconds. Counters run from just before a switch in is recorded until just after a switch out is. */
const MAX_SWITCH_DURATION = 50_000;

/**
 * Divides one thread's lifetime into intervals, with no gap and no overlap.
 *
 *     Initial ─► Running ─► Blocked ─► Runnable ─► Running
 *                       └─► Preempted ───────────► Running
 *
 * A wait has the stack that was sampled at its switch. Running time has the stack of the next CPU sample. When an
 * event contradicts the state, a switch was lost, and the time since the thread was last seen is `Lost`.
 * An event older than the thread's latest is ignored.
 */
export class ThreadSchedule {
  activity: Activity;
  /** When `activity` began. */
  since: number;
  /** Of the wait in progress or, while running, of the switch that is about to happen. */
  stack = NONE;
  hasEnded = false;
  readonly #sink: ScheduleSink;
  #lastSeen: number;
  /** The starts and ends of the running intervals since the last CPU sample. */
  readonly #unsampledRuns: number[] = [];
  /** Where the part of the current run that is not yet in `#unsampledRuns` starts. */
  #runStart = 0;
  /** The time of a CPU sample during a wait. A switch was lost, unless one follows at once. */
  #straySampleTime: number | undefined;

  constructor(sink: ScheduleSink, activity: Activity.Initial | Activity.Runnable, time: number) {
    this.#sink = sink;
    this.activity = activity;
    this.since = this.#lastSeen = time;
  }

  switchIn(time: number): void {
    if (!this.#accept(time)) return;
    if (this.activity === Activity.Running) this.#enter(Activity.Lost, this.#lastSeen);
    this.#enter(Activity.Running, time);
  }

  switchOut(time: number, isPreempted: boolean): void {
    if (!this.markRunning(time)) return;
    const { stack } = this;
    this.#enter(isPreempted ? Activity.Preempted : Activity.Blocked, time);
    this.stack = stack;
  }

  /** Notes the stack of the switch that follows. */
  sampleSwitch(time: number, stack: number): void {
    if (this.markRunning(time)) this.stack = stack;
  }

  /** Charges `stack` with the running time since the last CPU sample, but with no more than `maxDuration`. */
  sampleCpu(time: number, stack: number, maxDuration: number): void {
    if (!this.#accept(time)) return;
    if (this.activity !== Activity.Running && this.activity !== Activity.Initial) {
      if (time - this.since > MAX_SWITCH_DURATION) this.#straySampleTime ??= time;
      return;
    }
    this.markRunning(time);
    this.#closeRun(time);
    this.#chargeRuns(stack, maxDuration);
  }

  wake(time: number): void {
    if (!this.#accept(time) || (this.activity !== Activity.Blocked && this.activity !== Activity.Initial)) return;
    const { stack } = this;
    this.#enter(Activity.Runnable, time);
    this.stack = stack;
  }

  /** For any proof that the thread is on a CPU. Returns false if the event is ignored. */
  markRunning(time: number): boolean {
    if (!this.#accept(time)) return false;
    if (this.activity === Activity.Initial) this.#enter(Activity.Running, this.since);
    else if (this.activity !== Activity.Running) {
      this.activity = Activity.Lost;
      this.#enter(Activity.Running, time);
    }
    this.#lastSeen = time;
    return true;
  }

  /** Closes the interval in progress, at the thread's exit or at the end of the recording. */
  end(time: number): void {
    if (this.hasEnded) return;
    this.#accept(time);
    this.#enter(Activity.Lost, Math.max(time, this.#lastSeen));
    this.#chargeRuns(NONE, 0);
    this.hasEnded = true;
  }

  /** Returns false for an event that is to be ignored. */
  #accept(time: number): boolean {
    const strayTime = this.#straySampleTime;
    if (strayTime !== undefined && time - strayTime > MAX_SWITCH_DURATION) this.markRunning(strayTime);
    return !this.hasEnded && time >= this.#lastSeen;
  }

  #enter(next: Activity, time: number): void {
    const { activity, since } = this;
    if (time > since) {
      this.#sink.addState(activity, since, time);
      if (activity === Activity.Running) this.#closeRun(time);
      else this.#sink.addCost(activity, since, time, activity === Activity.Lost ? NONE : this.stack);
    }
    this.activity = next;
    this.since = this.#lastSeen = this.#runStart = time;
    this.stack = NONE;
    this.#straySampleTime = undefined;
  }

  #closeRun(time: number): void {
    if (this.#unsampledRuns.length === 2 * MAX_UNSAMPLED_RUNS) this.#chargeRuns(NONE, 0);
    if (time > this.#runStart) this.#unsampledRuns.push(this.#runStart, time);
    this.#runStart = time;
  }

  /** The latest `maxDuration` goes to `stack`, and the rest to an unknown stack. */
  #chargeRuns(stack: number, maxDuration: number): void {
    const runs = this.#unsampledRuns;
    let excess = -maxDuration;
    for (let index = 0; index < runs.length; index += 2) excess += runs[index + 1]! - runs[index]!;
    for (let index = 0; index < runs.length; index += 2) {
      const [start, end] = [runs[index]!, runs[index + 1]!];
      const split = Math.min(start + Math.max(excess, 0), end);
      if (split > start) this.#sink.addCost(Activity.Running, start, split, NONE);
      if (end > split) this.#sink.addCost(Activity.Running, split, end, stack);
      excess -= end - start;
    }
    runs.length = 0;
  }
}
