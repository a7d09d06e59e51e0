// The events and frames that `replay` derives from context switches.

/** Each thread's lifetime, running or not. */
export const WALL_EVENT = "wall";
/** The waits in `wall`. */
export const OFF_CPU_EVENT = "off-cpu";
/** The blocked time whose wake-up was recorded: the waiting stack, a `[woken by NAME]` frame, and the waker's stack. */
export const OFF_WAKE_EVENT = "off-wake";

/** The paths of the `marker` binaries that are the leaves of `wall` and `off-cpu`, except under a CPU sample. */
export const WAIT_LABELS = {
  blocked: "[blocked]",
  preempted: "[preempted]",
  /** Woken, and waiting for a CPU. */
  runnable: "[runnable]",
  /** Off the CPU since before the recording. */
  initial: "[already waiting]",
  /** Running or not: a switch record is missing. */
  lost: "[lost switch]",
  /** On a CPU, with no sample to tell where. */
  running: "[running]",
} as const;

export const WAKER_LABEL_PREFIX = "[woken by ";

/** Whether the event's rows in `Profile.timeline` are intervals, which start at `time` and last for `weight`. */
export function isIntervalEvent({ name, unit }: { readonly name: string; readonly unit: string }): boolean {
  return unit === "nanoseconds" && (name === WALL_EVENT || name === OFF_CPU_EVENT || name === OFF_WAKE_EVENT);
}
