import { NONE, OFF_WAKE_EVENT, type Profile, WAKER_LABEL_PREFIX, WALL_EVENT } from "@perfloom/records";
import { type CallSite, createCallSiteFinder } from "../call-sites.ts";
import { isImported } from "../cpu-time.ts";
import { requireNames } from "../inline-chains.ts";
import { findIdleSamples } from "./idle.ts";
import { findOffCpuEvent, findTimeEvent, getLeafLabel, getWaitState, type WaitState } from "./stacks.ts";

export interface Waker extends CallSite {
  /** The waking thread's name, or `an interrupt`. */
  readonly thread: string;
  /** The blocked time that it ended, in nanoseconds. */
  time: number;
}

export interface WaitRow extends CallSite {
  readonly state: WaitState;
  /** See `ShapeOptions.idle`. */
  readonly isIdle: boolean;
  /** In nanoseconds, summed over threads. */
  time: number;
  /** 0 for an imported profile, which has lost it. */
  count: number;
  /** The names of the waiting threads. */
  readonly threads: string[];
  /** The longest first. */
  readonly wakers: Waker[];
}

/** Times are in nanoseconds, summed over threads. */
export interface WaitSummary {
  /** Absent if the profile lacks that event. */
  readonly wall?: number;
  readonly offCpu: number;
  /** The parts of `wall`, or else of `offCpu`. */
  readonly states: Partial<Record<WaitState, number>>;
  /** The longest first. */
  readonly rows: WaitRow[];
}

/** Where the threads waited; undefined if the profile has no off-CPU time. */
export function summarizeWaits(profile: Profile): WaitSummary | undefined {
  const offCpuEvent = findOffCpuEvent(profile);
  if (offCpuEvent < 0) return undefined;
  requireNames(profile);
  const { samples, threads } = profile;
  const findCallSite = createCallSiteFinder(profile);
  const isIdle = findIdleSamples(profile);
  const getWait = (row: number, stack: number, state: WaitState) => {
    const site = findCallSite(stack);
    // A thread is preempted at any line.
    const { line: _line, call: _call, ...wholeFunction } = site;
    return { state, isIdle: isIdle[row] === 1, ...(state === "preempted" ? wholeFunction : site) };
  };

  const hasCounts = !isImported(profile);
  const rows = new Map<string, WaitRow>();
  const threadNames = new Map<WaitRow, Set<string>>();
  for (let row = 0; row < samples.length; row++) {
    if (samples.event[row] !== offCpuEvent) continue;
    const stack = samples.stack[row]!;
    const wait = getWait(row, stack, getWaitState(profile, stack) ?? "blocked");
    const sum = rows.getOrInsert(JSON.stringify(wait), { ...wait, time: 0, count: 0, threads: [], wakers: [] });
    sum.time += samples.period[row]!;
    if (hasCounts) sum.count += samples.count[row]!;
    threadNames.getOrInsert(sum, new Set()).add(threads[samples.thread[row]!]!.name);
  }

  const offWakeEvent = findTimeEvent(profile, OFF_WAKE_EVENT);
  const wakers = new Map<string, Waker>();
  for (let row = 0; row < samples.length; row++) {
    const marker = samples.event[row] === offWakeEvent ? findWakerMarker(profile, samples.stack[row]!) : NONE;
    if (marker === NONE) continue;
    const waitKey = JSON.stringify(getWait(row, marker, "blocked"));
    const thread = getLeafLabel(profile, marker)!.slice(WAKER_LABEL_PREFIX.length, -1);
    const site = findCallSite(samples.stack[row]!, marker);
    const waker = wakers.getOrInsertComputed(JSON.stringify([waitKey, thread, site]), () => {
      const created = { thread, ...site, time: 0 };
      rows.get(waitKey)?.wakers.push(created);
      return created;
    });
    waker.time += samples.period[row]!;
  }

  const longestFirst = (a: { time: number }, b: { time: number }) => b.time - a.time;
  const sorted = Array.from(rows.values(), (row) => ({
    ...row,
    threads: [...threadNames.get(row)!].sort(),
    wakers: row.wakers.sort(longestFirst),
  })).sort(longestFirst);
  const wallEvent = findTimeEvent(profile, WALL_EVENT);
  const states = wallEvent < 0 ? sumStates(profile, offCpuEvent, "blocked") : sumStates(profile, wallEvent, "running");
  return {
    wall: wallEvent < 0 ? undefined : Object.values(states).reduce((sum, time) => sum + time, 0),
    offCpu: sorted.reduce((sum, { time }) => sum + time, 0),
    states,
    rows: sorted,
  };
}

/** The longest first. `defaultState` is that of a stack without a label. */
function sumStates(profile: Profile, event: number, defaultState: WaitState): WaitSummary["states"] {
  const { samples } = profile;
  const times = new Map<WaitState, number>();
  for (let row = 0; row < samples.length; row++) {
    if (samples.event[row] !== event) continue;
    const state = getWaitState(profile, samples.stack[row]!) ?? defaultState;
    times.set(state, (times.get(state) ?? 0) + samples.period[row]!);
  }
  return Object.fromEntries([...times].sort(([, a], [, b]) => b - a));
}

function findWakerMarker(profile: Profile, leaf: number): number {
  let stack = leaf;
  while (stack !== NONE && !getLeafLabel(profile, stack)?.startsWith(WAKER_LABEL_PREFIX)) {
    stack = profile.stacks.parent[stack]!;
  }
  return stack;
}
