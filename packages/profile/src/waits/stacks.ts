import {
  BPF_OFF_CPU_EVENT,
  isIntervalEvent,
  NONE,
  OFF_CPU_EVENT,
  type Profile,
  type ProfileEvent,
  WAIT_LABELS,
} from "@perfloom/records";

export type WaitState = keyof typeof WAIT_LABELS;

const STATES = new Map(Object.entries(WAIT_LABELS).map(([state, label]) => [label as string, state as WaitState]));

/** The row of the event in nanoseconds that has this name, or -1. */
export function findTimeEvent({ events }: Profile, name: string): number {
  return events.findIndex((event) => event.name === name && event.unit === "nanoseconds");
}

/** The derived event, or else perf's own; -1 if there is neither. */
export function findOffCpuEvent(profile: Profile): number {
  const derived = findTimeEvent(profile, OFF_CPU_EVENT);
  return derived >= 0 ? derived : findTimeEvent(profile, BPF_OFF_CPU_EVENT);
}

/** The label of the stack's leaf, if that is a marker. */
export function getLeafLabel({ stacks, locations, binaries }: Profile, stack: number): string | undefined {
  const { kind, path } = binaries[locations.binary[stacks.location[stack]!]!]!;
  return kind === "marker" ? path : undefined;
}

export function getWaitState(profile: Profile, stack: number): WaitState | undefined {
  return STATES.get(getLeafLabel(profile, stack) ?? "");
}

/** Whether no frame of the stack is in known code. */
export function isUnknownStack({ stacks, locations, binaries }: Profile, leaf: number): boolean {
  for (let stack = leaf; stack !== NONE; stack = stacks.parent[stack]!) {
    const { kind } = binaries[locations.binary[stacks.location[stack]!]!]!;
    if (kind !== "marker" && kind !== "unknown") return false;
  }
  return true;
}

export function isSwitchEvent({ name }: ProfileEvent): boolean {
  return /^(context-switches|cs|sched:sched_switch)\b/.test(name);
}

/** Whether it is derived from the scheduler's events, or is one of those. */
export function isSchedulerEvent(event: ProfileEvent): boolean {
  const { name } = event;
  return (
    isIntervalEvent(event) ||
    isSwitchEvent(event) ||
    name === BPF_OFF_CPU_EVENT ||
    name.startsWith("sched:sched_waking")
  );
}
