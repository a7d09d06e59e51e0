import { formatPercent } from "@perfloom/bytes";
import { isIntervalEvent, type Profile, WALL_EVENT } from "@perfloom/records";
import { findIdleSamples } from "../waits/idle.ts";
import { findOffCpuEvent, findTimeEvent, getWaitState, isSwitchEvent, isUnknownStack } from "../waits/stacks.ts";
import { type FindingContext, MIN_NOTABLE_FRACTION } from "./context.ts";
import type { Finding } from "./types.ts";

const RECORD_WALL = "Record with perfloom record --wall";
/** In nanoseconds. A shorter run is mostly start-up. */
const MIN_ELAPSED_TIME = 250e6;
const MAX_RUNNING_FRACTION = 0.5;
/** A busy machine alone takes a program below one half. That leaves no long gaps, and rarely less than this. */
const MAX_RUNNING_FRACTION_WITHOUT_GAPS = 0.2;
const MIN_GAP_FRACTION = 0.25;
const MIN_IDLE_FRACTION = 0.5;
const MIN_UNKNOWN_WAIT_FRACTION = 0.1;

/** For a recording of CPU time alone. */
export function checkCpuUse({ profile, perfOptions }: FindingContext): Finding[] {
  const { cpuUse } = profile.diagnostics;
  const isPartial = perfOptions.has("D", "delay", "control", "overwrite", "C", "cpu");
  if (!cpuUse || isPartial || cpuUse.elapsedTime < MIN_ELAPSED_TIME || findOffCpuEvent(profile) >= 0) return [];
  const { cpuTime, elapsedTime, gapTime } = cpuUse;
  const maxFraction =
    gapTime / elapsedTime >= MIN_GAP_FRACTION ? MAX_RUNNING_FRACTION : MAX_RUNNING_FRACTION_WITHOUT_GAPS;
  if (cpuTime / elapsedTime >= maxFraction) return [];
  const where = profile.events.some(({ name }) => /[:/]u[pH]*$/.test(name)) ? "ran in user space" : "ran";
  const [fraction, seconds] = [formatPercent(cpuTime / elapsedTime), (elapsedTime / 1e9).toFixed(2)];
  return [
    {
      code: "mostly-off-cpu",
      share: 1 - cpuTime / elapsedTime,
      summary: `The program ${where} for only ${fraction} of its ${seconds} s, and this profile does not show its waiting`,
      advice: RECORD_WALL,
    },
  ];
}

/** Switch samples alone rank waits by their number. */
export function checkSwitchDurations({ profile, perfOptions, sampleCount }: FindingContext): Finding[] {
  const { events, samples, recordings } = profile;
  const mayHaveDurations = recordings.some(
    ({ commandLine }) => !commandLine || commandLine.some((word) => /^(-a|--all-cpus|sched)$/.test(word)),
  );
  if (mayHaveDurations || perfOptions.has("switch-events") || events.some(isIntervalEvent)) return [];
  const isSwitch = events.map(isSwitchEvent);
  if (!isSwitch.includes(true)) return [];
  const share =
    samples.count.reduce((sum, count, row) => sum + (isSwitch[samples.event[row]!] ? count : 0), 0) / sampleCount;
  const summary = "Context switches are counted, but the recording does not say how long each wait was";
  const advice = `${RECORD_WALL}, or add --switch-events to perf record`;
  return share >= MIN_NOTABLE_FRACTION ? [{ code: "wait-durations-missing", share, summary, advice }] : [];
}

/** The shares are fractions of `wall`, or else of the off-CPU time. */
export function checkWaits({ profile }: FindingContext): Finding[] {
  const wallEvent = findTimeEvent(profile, WALL_EVENT);
  const event = wallEvent >= 0 ? wallEvent : findOffCpuEvent(profile);
  if (event < 0) return [];
  const { samples, threads } = profile;
  const isIdle = findIdleSamples(profile);
  const idleThreads = new Set<number>();
  let [total, idle, unknown, lost] = [0, 0, 0, 0];
  for (let row = 0; row < samples.length; row++) {
    if (samples.event[row] !== event) continue;
    const [stack, time] = [samples.stack[row]!, samples.period[row]!];
    const state = getWaitState(profile, stack);
    total += time;
    if (state === "lost") lost += time;
    if ((state === "blocked" || state === "preempted") && isUnknownStack(profile, stack)) unknown += time;
    if (!isIdle[row]) continue;
    idle += time;
    idleThreads.add(threads[samples.thread[row]!]!.tid);
  }
  const threadCount = idleThreads.size === 1 ? "1 idle thread waits" : `${idleThreads.size} idle threads wait`;
  const candidates: [Finding, minFraction: number][] = [
    [
      {
        code: "idle-threads",
        share: idle / total,
        summary: `${threadCount} for work, which makes up most of the time`,
        advice: "Leave those waits out with --no-idle",
      },
      MIN_IDLE_FRACTION,
    ],
    [
      {
        code: "wait-stacks-missing",
        share: unknown / total,
        summary: "Waits have durations but no stacks, as their context switches were not sampled",
        advice: adviseOnWaitStacks(profile),
      },
      MIN_UNKNOWN_WAIT_FRACTION,
    ],
    [
      {
        code: "lost-switches",
        share: lost / total,
        summary: "Context switches are missing, so the time under [lost switch] may be running or waiting",
        advice: "Record with a larger buffer (-m), or with smaller stack dumps (--call-graph dwarf,2048)",
      },
      MIN_NOTABLE_FRACTION,
    ],
  ];
  return candidates.filter(([{ share }, minFraction]) => share >= minFraction).map(([finding]) => finding);
}

function adviseOnWaitStacks({ events, diagnostics }: Profile): string {
  if (!events.some(isSwitchEvent) && diagnostics.lostSamples === 0) {
    return `${RECORD_WALL} as root, or after sudo sysctl kernel.perf_event_paranoid=1`;
  }
  return `${RECORD_WALL}, which samples every switch, and if samples were lost with --call-graph dwarf,2048`;
}
