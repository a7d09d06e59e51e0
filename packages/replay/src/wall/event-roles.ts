import {
  EventType,
  isClockEvent,
  OFF_CPU_EVENT,
  OFF_WAKE_EVENT,
  type PerfEvent,
  type PerfHeader,
  SampleField,
  WALL_EVENT,
} from "@perfloom/records";

/** What an event's samples tell about the schedule, besides that their thread was running. */
export enum EventRole {
  Other,
  Cpu,
  Switch,
  Wakeup,
}

/** The first rows of `Profile.events`, before those without samples are removed. */
export const DERIVED_EVENTS = [WALL_EVENT, OFF_CPU_EVENT, OFF_WAKE_EVENT];

const SOFTWARE_CONTEXT_SWITCHES = 3n;
const HARDWARE_CYCLES = 0n;
const SYSTEM_WIDE_ARGUMENT = /^(-[dgRsTv]*a[dgRsTv]*|--all-cpus|sched)$/;

/** The names of the events that can be derived from this recording; none if it lacks the ends of the waits. */
export function listDerivedEvents(header: PerfHeader): string[] {
  const { events } = header;
  const isTimed = ({ attr }: PerfEvent) => attr.sampleType & SampleField.TIME && attr.sampleType & SampleField.TID;
  const hasSwitches = hasSwitchRecords(header) || (isSystemWide(header) && events.some(isSchedSwitch));
  if (!hasSwitches || !events.some(isTimed)) return [];
  return events.some(isWakeup) ? DERIVED_EVENTS : [WALL_EVENT, OFF_CPU_EVENT];
}

export function hasSwitchRecords({ events }: PerfHeader): boolean {
  return events.some(({ attr }) => attr.contextSwitch && attr.sampleIdAll);
}

/** A workload's events start at its exec, which tells its own arguments from perf's. */
export function isSystemWide({ events, features: { cmdline = [] } }: PerfHeader): boolean {
  return !events.some(({ attr }) => attr.enableOnExec) && cmdline.some((word) => SYSTEM_WIDE_ARGUMENT.test(word));
}

/** Whether perf was given running processes, all of whose threads it announces and records. */
export function isAttached({ events, features: { cmdline = [] } }: PerfHeader): boolean {
  return !events.some(({ attr }) => attr.enableOnExec) && cmdline.some((word) => /^(-p\d*$|--pid)/.test(word));
}

/** By event index. Running time follows one clock, or else the cycles of every kind of core. */
export function getEventRoles({ events }: PerfHeader): EventRole[] {
  const leaders = events.filter(({ attr }) => attr.samplePeriod > 0n);
  const clock = leaders.find(({ attr }) => isClockEvent(attr));
  const cpuEvents = clock ? [clock] : leaders.filter(isCycles);
  return events.map((event) => {
    const { type, config } = event.attr;
    if (isSchedSwitch(event) || (type === EventType.SOFTWARE && config === SOFTWARE_CONTEXT_SWITCHES)) {
      return EventRole.Switch;
    }
    if (isWakeup(event)) return EventRole.Wakeup;
    return cpuEvents.includes(event) ? EventRole.Cpu : EventRole.Other;
  });
}

function isCycles({ attr }: PerfEvent): boolean {
  // On hybrid processors the upper half names the kind of core.
  return attr.type === EventType.HARDWARE && BigInt.asUintN(32, attr.config) === HARDWARE_CYCLES;
}

function isSchedSwitch({ tracepoint }: PerfEvent): boolean {
  return tracepoint?.system === "sched" && tracepoint.name === "sched_switch";
}

/** `sched_wakeup` will not do: it may fire on the woken thread's CPU, under an unrelated thread. */
function isWakeup({ tracepoint }: PerfEvent): boolean {
  return tracepoint?.system === "sched" && tracepoint.name === "sched_waking";
}
