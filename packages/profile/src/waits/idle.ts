import { isIntervalEvent, type Profile, WAKER_LABEL_PREFIX, WALL_EVENT } from "@perfloom/records";
import { isKernel } from "../kernel-code.ts";
import { keepSamples } from "../shaping/filter-samples.ts";
import { getThreadIdentity } from "../threads.ts";
import { findOffCpuEvent, findTimeEvent, getWaitState, isUnknownStack } from "./stacks.ts";

/** The calls in which a thread waits for work, or for other threads to end. */
const IDLE_FUNCTION = new RegExp(
  [
    "pthread_cond_(timed|clock)?wait|pthread_(clock|timed)?join|sem_(timed|clock)?wait|futex_abstimed_wait",
    "epoll_p?wait|^(__)?(p?poll|p?select|accept4?|sigwait(info)?|sigtimedwait|sigsuspend|pause)$",
    "^runtime\\.(stopm|notesleep|notetsleep|sysmon|netpoll)",
    "^std::sync::.*(Condvar::wait|::recv)|^std::thread::(\\w+::)*park",
  ].join("|"),
);

/** Sleeps, locks and futures, which runtimes build on those calls. */
const BUSY_FUNCTION = new RegExp(
  [
    "pthread_(mutex|rwlock)_\\w*lock|ObjectMonitor::[eE]nter|take_gil|PyThread_acquire_lock",
    "JVM_Sleep|Thread[.:]+sleep|Lock[.:]+lock|Future(Task)?[.:]+(get|join)|FutexEmulation::Wait",
  ].join("|"),
);

const IDLE = 1;
const BUSY = 2;

/** Where its stacks are unknown, a thread is idle if it runs for less than this fraction of its lifetime. */
const MAX_IDLE_RUNNING_FRACTION = 0.01;

/**
 * A 1 for each row of `samples` that is an idle wait: one for work or for other threads, by a thread other than the
 * main one. Without names, only waits with unknown stacks are judged.
 */
export function findIdleSamples(profile: Profile): Uint8Array {
  const { samples, threads, events } = profile;
  const offCpuEvent = findOffCpuEvent(profile);
  const isTimeEvent = events.map((event, row) => row === offCpuEvent || isIntervalEvent(event));
  if (!isTimeEvent.includes(true)) return new Uint8Array(samples.length);
  const stackMarks = markStacks(profile);
  const rarelyRuns = findThreadsThatRarelyRun(profile);
  return Uint8Array.from(samples.stack, (stack, row) => {
    const [event, thread] = [samples.event[row]!, samples.thread[row]!];
    if (!isTimeEvent[event] || threads[thread]!.tid === threads[thread]!.pid) return 0;
    // Only in `wall` does a stack without a label stand for running time.
    const state = getWaitState(profile, stack) ?? (events[event]!.name === WALL_EVENT ? "running" : "blocked");
    if (state !== "blocked" && state !== "initial") return 0;
    return Number(isUnknownStack(profile, stack) ? rarelyRuns[thread] : stackMarks[stack] === IDLE);
  });
}

export function dropIdleWaits(profile: Profile): Profile {
  const isIdle = findIdleSamples(profile);
  if (!isIdle.includes(1)) return profile;
  const kept = isIdle.map((mark) => 1 - mark);
  return keepSamples(profile, kept);
}

/** In `off-wake`, the frames after the waker's marker are not the waiting thread's. */
function markStacks({ functions, frames, locations, stacks, binaries }: Profile): Uint8Array {
  const functionMarks = functions.name.map((name, row) => {
    if (isKernel(binaries[functions.binary[row]!]!)) return 0;
    return (IDLE_FUNCTION.test(name) ? IDLE : 0) | (BUSY_FUNCTION.test(name) ? BUSY : 0);
  });
  const frameMarks = new Uint8Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    frameMarks[frame] = functionMarks[frames.function[frame]!]! | (frameMarks[frames.inlinedAt[frame]!] ?? 0);
  }
  const marks = new Uint8Array(stacks.length);
  const isWaker = new Uint8Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    const [parent, location] = [stacks.parent[stack]!, stacks.location[stack]!];
    if (isWaker[parent] || binaries[locations.binary[location]!]!.path.startsWith(WAKER_LABEL_PREFIX))
      isWaker[stack] = 1;
    marks[stack] = (marks[parent] ?? 0) | (isWaker[stack] ? 0 : (frameMarks[locations.frame[location]!] ?? 0));
  }
  return marks;
}

/** By row of `threads`. Without `wall`, a thread is taken to live as long as its recording. */
function findThreadsThatRarelyRun(profile: Profile): boolean[] {
  const { samples, threads, recordings } = profile;
  const wallEvent = findTimeEvent(profile, WALL_EVENT);
  const event = wallEvent >= 0 ? wallEvent : findOffCpuEvent(profile);
  const byIdentity = new Map<string, { total: number; waiting: number }>();
  const times = threads.map((thread) => byIdentity.getOrInsert(getThreadIdentity(thread), { total: 0, waiting: 0 }));
  for (let row = 0; row < samples.length; row++) {
    if (samples.event[row] !== event) continue;
    const time = times[samples.thread[row]!]!;
    time.total += samples.period[row]!;
    if ((getWaitState(profile, samples.stack[row]!) ?? "running") !== "running") time.waiting += samples.period[row]!;
  }
  return times.map(({ total, waiting }, row) => {
    const lifetime = wallEvent >= 0 ? total : (recordings[threads[row]!.recording ?? 0]!.duration ?? total);
    return lifetime - waiting < MAX_IDLE_RUNNING_FRACTION * lifetime;
  });
}
