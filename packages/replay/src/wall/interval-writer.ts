import { TripleIndex } from "@perfloom/bytes";
import type { ProfileBuilder } from "@perfloom/profile";
import { NONE, ThreadState, type ThreadStateTable, WAIT_LABELS, WAKER_LABEL_PREFIX } from "@perfloom/records";
import type { SampleTimes } from "../sample-times.ts";
import type { Locator } from "../stacks/locator.ts";
import { Activity } from "./thread-schedule.ts";
import { ThreadStateBuilder } from "./thread-states.ts";

// Indices into `DERIVED_EVENTS`.
const WALL = 0;
const OFF_CPU = 1;
const OFF_WAKE = 2;

const LABELS: Record<Activity, string> = {
  [Activity.Running]: WAIT_LABELS.running,
  [Activity.Blocked]: WAIT_LABELS.blocked,
  [Activity.Preempted]: WAIT_LABELS.preempted,
  [Activity.Runnable]: WAIT_LABELS.runnable,
  [Activity.Initial]: WAIT_LABELS.initial,
  [Activity.Lost]: WAIT_LABELS.lost,
};

const STATES: Record<Activity, number | undefined> = {
  [Activity.Running]: ThreadState.RUNNING,
  [Activity.Blocked]: ThreadState.BLOCKED,
  [Activity.Preempted]: ThreadState.RUNNABLE,
  [Activity.Runnable]: ThreadState.RUNNABLE,
  [Activity.Initial]: ThreadState.BLOCKED,
  [Activity.Lost]: undefined,
};

/** Adds intervals to the profile, clipped to the selected time ranges. `thread` is a row of `Profile.threads`. */
export class IntervalWriter {
  readonly #builder: ProfileBuilder;
  readonly #locator: Locator;
  readonly #times: SampleTimes;
  readonly #isEventKept: readonly boolean[];
  readonly #states: ThreadStateBuilder | undefined;
  /** By `Activity`. */
  readonly #labelLocations: number[] = [];
  /** By the waiting stack, the waker's label and the waker's stack. */
  readonly #wakeups = new TripleIndex();
  readonly #wakeupStacks: number[] = [];
  readonly #wakerLocations = new Map<string, number>();

  constructor(builder: ProfileBuilder, locator: Locator, times: SampleTimes, isEventKept: readonly boolean[]) {
    this.#builder = builder;
    this.#locator = locator;
    this.#times = times;
    this.#isEventKept = isEventKept;
    this.#states = times.hasTimeline ? new ThreadStateBuilder() : undefined;
  }

  addState(thread: number, activity: Activity, start: number, end: number): void {
    const state = STATES[activity];
    if (!this.#states || state === undefined) return;
    for (const { from, to } of this.#times.ranges) {
      if (from < end && to > start) this.#states.add(thread, Math.max(start, from), Math.min(end, to), state);
    }
  }

  addCost(thread: number, activity: Activity, start: number, end: number, stack: number): void {
    const isRunning = activity === Activity.Running;
    let leaf = stack;
    if (!isRunning || stack === NONE) {
      this.#labelLocations[activity] ??= this.#locator.label("marker", LABELS[activity]);
      leaf = this.#builder.stack(this.#getStackOrUnknown(stack), this.#labelLocations[activity]);
    }
    this.#addInterval(WALL, thread, leaf, start, end);
    if (!isRunning && activity !== Activity.Lost) this.#addInterval(OFF_CPU, thread, leaf, start, end);
  }

  /** `wakerLocations` has the leaf first, and `wakerStack` identifies that list. */
  addWakeup(
    thread: number,
    { start, end, stack }: { start: number; end: number; stack: number },
    wakerName: string,
    wakerStack: number,
    wakerLocations: Int32Array,
  ): void {
    const label = this.#wakerLocations.getOrInsertComputed(wakerName, () =>
      this.#locator.label("marker", `${WAKER_LABEL_PREFIX}${wakerName}]`),
    );
    const index = this.#wakeups.intern(stack, label, wakerStack);
    this.#wakeupStacks[index] ??= wakerLocations.reduceRight(
      (parent, location) => this.#builder.stack(parent, location),
      this.#builder.stack(this.#getStackOrUnknown(stack), label),
    );
    this.#addInterval(OFF_WAKE, thread, this.#wakeupStacks[index], start, end);
  }

  finishStates(): ThreadStateTable | undefined {
    return this.#states?.finish(this.#times.originOffset);
  }

  #getStackOrUnknown(stack: number): number {
    return stack === NONE ? this.#builder.stack(NONE, this.#locator.unknown()) : stack;
  }

  #addInterval(event: number, thread: number, stack: number, start: number, end: number): void {
    if (!this.#isEventKept[event]) return;
    for (const { from, to } of this.#times.ranges) {
      const clippedStart = Math.max(start, from);
      const duration = Math.min(end, to) - clippedStart;
      if (duration <= 0) continue;
      this.#times.addInterval(clippedStart, duration, this.#builder.addSamples(event, thread, stack, 1, duration));
    }
  }
}
