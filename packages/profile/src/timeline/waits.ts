import { type Binary, OFF_WAKE_EVENT, type Profile, ThreadState, WAIT_LABELS } from "@perfloom/records";

const WAIT_STATES: ReadonlyMap<string, number> = new Map([
  [WAIT_LABELS.blocked, ThreadState.BLOCKED],
  [WAIT_LABELS.initial, ThreadState.BLOCKED],
  [WAIT_LABELS.lost, ThreadState.BLOCKED],
  [WAIT_LABELS.preempted, ThreadState.RUNNABLE],
  [WAIT_LABELS.runnable, ThreadState.RUNNABLE],
]);

/** The `ThreadState` that a marker frame stands for, unless its thread is known to have been running. */
export function getWaitState({ kind, path }: Binary): number | undefined {
  return kind === "marker" ? WAIT_STATES.get(path) : undefined;
}

/** Marks the rows of `samples` whose time was not spent on a CPU. */
export function findWaitSamples({ events, binaries, locations, stacks, samples }: Profile): Uint8Array {
  const isWait = new Uint8Array(samples.length);
  const isWaitBinary = binaries.map((binary) => getWaitState(binary) !== undefined);
  if (!isWaitBinary.includes(true)) return isWait;
  for (let row = 0; row < samples.length; row++) {
    const leafBinary = locations.binary[stacks.location[samples.stack[row]!]!]!;
    isWait[row] = Number(isWaitBinary[leafBinary] || events[samples.event[row]!]!.name === OFF_WAKE_EVENT);
  }
  return isWait;
}
