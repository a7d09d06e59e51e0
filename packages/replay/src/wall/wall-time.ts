import type { RecordCursor } from "@perfloom/perf-format";
import { isClockEvent, Misc, NONE, type PerfEventAttr, type PerfHeader, type PerfRecord } from "@perfloom/records";
import { getFrequency } from "../losses.ts";
import type { ProcessTracker, Task } from "../machine/process-tracker.ts";
import type { SampleTimes } from "../sample-times.ts";
import type { StackReader } from "../stacks/stack-reader.ts";
import { EventRole, getEventRoles, hasSwitchRecords, isAttached } from "./event-roles.ts";
import type { IntervalWriter } from "./interval-writer.ts";
import { Activity, type ScheduleSink, ThreadSchedule } from "./thread-schedule.ts";

/** `TRACE_FLAG_HARDIRQ`, `TRACE_FLAG_SOFTIRQ` and `TRACE_FLAG_NMI`, in a tracepoint's `common_flags`. */
const INTERRUPT_FLAGS = 0x58;
/** In `prev_state`: the bits that are 0 for a thread that can still run. */
const SLEEP_STATES = 0xff;
/** perf announces its command under this name, even if that only sets the duration. */
const PERF_CHILD_NAME = /^perf(-exec)?$/;
const NO_LOCATIONS = new Int32Array(0);

/** Counters are per CPU, so the gap between a migrating thread's samples can be several periods. */
const MAX_PERIODS_PER_SAMPLE = 8;
/** Without kernel samples, a longer gap is time in the kernel, of which the next sample tells nothing. */
const MAX_PERIODS_PER_USER_SAMPLE = 1.25;
/** For cycles with a fixed period. */
const ASSUMED_FREQUENCY = 100;

/** Gives a task's row in `Profile.threads`, or `NONE` if a filter excludes it. */
type GetThreadRow = (task: Task<unknown>) => number;

/** A thread's intervals go to the row of the name that it has when they end. */
class ScheduledThread implements ScheduleSink {
  task: Task<unknown>;
  readonly schedule: ThreadSchedule;
  readonly #writer: IntervalWriter;
  readonly #getRow: GetThreadRow;

  constructor(task: Task<unknown>, writer: IntervalWriter, getRow: GetThreadRow, forkTime?: number) {
    this.task = task;
    this.#writer = writer;
    this.#getRow = getRow;
    this.schedule = new ThreadSchedule(
      this,
      forkTime === undefined ? Activity.Initial : Activity.Runnable,
      forkTime ?? 0,
    );
  }

  addState(activity: Activity, start: number, end: number): void {
    const row = this.#getRow(this.task);
    if (row !== NONE) this.#writer.addState(row, activity, start, end);
  }

  addCost(activity: Activity, start: number, end: number, stack: number): void {
    const row = this.#getRow(this.task);
    if (row !== NONE) this.#writer.addCost(row, activity, start, end, stack);
  }
}

/** Feeds a recording's records to a `ThreadSchedule` for each thread. Times count from its first timed record. */
export class WallTime {
  readonly writer: IntervalWriter;
  readonly #header: PerfHeader;
  readonly #processes: ProcessTracker<unknown>;
  readonly #times: SampleTimes;
  readonly #getRow: GetThreadRow;
  readonly #roles: EventRole[];
  readonly #hasSwitchRecords: boolean;
  /** By event index: the max running time that one sample stands for. */
  readonly #maxSampleDurations: number[];
  /** By tid. A thread that has exited stays, so that its last switch does not revive it. */
  readonly #threads = new Map<number, ScheduledThread>();
  /** Tracepoints give the tids of the root namespace. These are the ones that differ from the recording's. */
  readonly #namespaceTids = new Map<number, number>();
  #endTime = 0;
  #hasSwitch = false;

  constructor(
    header: PerfHeader,
    processes: ProcessTracker<unknown>,
    times: SampleTimes,
    writer: IntervalWriter,
    getRow: GetThreadRow,
  ) {
    this.writer = writer;
    this.#header = header;
    this.#processes = processes;
    this.#times = times;
    this.#getRow = getRow;
    this.#roles = getEventRoles(header);
    this.#hasSwitchRecords = hasSwitchRecords(header);
    this.#maxSampleDurations = header.events.map(({ attr }) => getMaxSampleDuration(attr));
  }

  /** False if the header announces switches that are not there, as after `perf inject --strip`. */
  get isCredible(): boolean {
    return this.#hasSwitch || isAttached(this.#header);
  }

  getRole(event: number): EventRole {
    return this.#roles[event] ?? EventRole.Other;
  }

  /** Takes SWITCH and SWITCH_CPU_WIDE records. */
  addSwitch(cursor: RecordCursor): void {
    const time = this.#readTime(cursor);
    const schedule = this.#getThread(cursor.pid, cursor.tid)?.schedule;
    if (time === undefined) return;
    this.#hasSwitch = true;
    if (cursor.misc & Misc.SWITCH_OUT) schedule?.switchOut(time, (cursor.misc & Misc.SWITCH_OUT_PREEMPT) !== 0);
    else schedule?.switchIn(time);
  }

  /** `stack` is `NONE` if the sample's stack was not read, and else `stacks` holds its locations. */
  addSample(cursor: RecordCursor, stack: number, stacks: StackReader): void {
    const time = this.#readTime(cursor);
    const role = this.getRole(cursor.event);
    // Other samples prove little: some are written on behalf of a thread that is not running.
    if (time === undefined || role === EventRole.Other) return;
    const thread = this.#getThread(cursor.pid, cursor.tid);
    if (role === EventRole.Cpu) {
      thread?.schedule.sampleCpu(time, stack, this.#maxSampleDurations[cursor.event]!);
      return;
    }
    const rootTid = this.#readField(cursor, "common_pid");
    if (rootTid !== undefined && thread && rootTid !== cursor.tid) this.#namespaceTids.set(rootTid, cursor.tid);
    if (role === EventRole.Wakeup) {
      this.#addWakeup(cursor, time, thread, stack, stacks);
      return;
    }
    thread?.schedule.sampleSwitch(time, stack);
    const previousState = this.#hasSwitchRecords ? undefined : this.#readField(cursor, "prev_state");
    if (previousState === undefined) return;
    this.#hasSwitch = true;
    thread?.schedule.switchOut(time, (previousState & SLEEP_STATES) === 0);
    this.#findThread(this.#readField(cursor, "next_pid"))?.schedule.switchIn(time);
  }

  /** Takes each record that the process tracker has just applied. */
  addRecord(cursor: RecordCursor, record: PerfRecord): void {
    const time = this.#readTime(cursor);
    if (record.kind === "exit" && time !== undefined) {
      const schedule = this.#getThread(record.pid, record.tid)?.schedule;
      schedule?.markRunning(time);
      schedule?.end(time);
    } else if (record.kind === "fork" && time !== undefined && !record.synthesized) {
      this.#threads.get(record.tid)?.schedule.end(time);
      this.#createThread(record.pid, record.tid, time);
    } else if (record.kind === "comm" && record.exec && time !== undefined) {
      this.#applyExec(record.pid, time);
    } else if (record.kind === "comm" || record.kind === "fork") {
      const thread = this.#getThread(record.pid, record.tid);
      if (thread) thread.task = this.#processes.getTask(record.pid, record.tid);
    }
  }

  /** Closes the intervals that span the end of the recording. */
  finish(): void {
    const endTime = Math.max(this.#endTime, this.#times.getSpanEnd());
    // A thread without a record waited throughout, provided that it was being recorded.
    const coversProcesses = isAttached(this.#header);
    for (const { schedule, task } of this.#threads.values()) {
      const isRecorded = coversProcesses && !PERF_CHILD_NAME.test(task.name ?? "");
      if (isRecorded || schedule.activity !== Activity.Initial) schedule.end(endTime);
    }
  }

  #applyExec(pid: number, time: number): void {
    const main = this.#getThread(pid, pid);
    if (!main) return;
    if (!main.schedule.hasEnded) {
      main.schedule.markRunning(time);
      main.task = this.#processes.getTask(pid, pid);
      return;
    }
    // Another thread made the call. It has taken the main thread's id, and its own gets no EXIT record.
    for (const { task, schedule } of this.#threads.values()) if (task.process.pid === pid) schedule.end(time);
    this.#createThread(pid, pid, time).schedule.switchIn(time);
  }

  #addWakeup(
    cursor: RecordCursor,
    time: number,
    waker: ScheduledThread | undefined,
    wakerStack: number,
    { locations, depth }: StackReader,
  ): void {
    const woken = this.#findThread(this.#readField(cursor, "pid"));
    if (!woken) return;
    const { activity, since, stack } = woken.schedule;
    const row = activity === Activity.Blocked || activity === Activity.Initial ? this.#getRow(woken.task) : NONE;
    if (row !== NONE) {
      const wait = { start: since, end: time, stack };
      // An interrupt has nothing to do with the thread that it lands on.
      if (!waker || (this.#readField(cursor, "common_flags") ?? 0) & INTERRUPT_FLAGS) {
        this.writer.addWakeup(row, wait, "an interrupt", NONE, NO_LOCATIONS);
      } else {
        const name = waker.task.name ?? `:${waker.task.tid}`;
        this.writer.addWakeup(row, wait, name, wakerStack, locations.subarray(0, depth));
      }
    }
    woken.schedule.wake(time);
  }

  #readTime(cursor: RecordCursor): number | undefined {
    const time = this.#times.getOffset(cursor);
    if (time !== undefined && time > this.#endTime) this.#endTime = time;
    return time;
  }

  /** The low 32 bits of an integer field of a tracepoint. */
  #readField({ event, view, littleEndian, rawOffset, rawSize }: RecordCursor, name: string): number | undefined {
    const field = this.#header.events[event]!.tracepoint?.fields.find((candidate) => candidate.name === name);
    if (!field || field.offset + field.size > rawSize) return undefined;
    const offset = rawOffset + field.offset;
    if (field.size >= 4) return view.getInt32(littleEndian ? offset : offset + field.size - 4, littleEndian);
    return field.size === 1 ? view.getUint8(offset) : undefined;
  }

  /** `rootTid` is from a tracepoint. */
  #findThread(rootTid: number | undefined): ScheduledThread | undefined {
    const tid = this.#namespaceTids.size > 0 ? this.#namespaceTids.get(rootTid ?? NONE) : rootTid;
    return this.#threads.get(tid ?? NONE);
  }

  /** The idle threads have the tid 0, and a thread that is being reaped has -1. */
  #getThread(pid: number, tid: number): ScheduledThread | undefined {
    return tid <= 0 ? undefined : (this.#threads.get(tid) ?? this.#createThread(pid, tid));
  }

  #createThread(pid: number, tid: number, forkTime?: number): ScheduledThread {
    const thread = new ScheduledThread(this.#processes.getTask(pid, tid), this.writer, this.#getRow, forkTime);
    this.#threads.set(tid, thread);
    return thread;
  }
}

function getMaxSampleDuration(attr: PerfEventAttr): number {
  const frequency = getFrequency(attr);
  // The kernel adjusts the period of cycles to the frequency only roughly.
  const periodCount = attr.excludeKernel && isClockEvent(attr) ? MAX_PERIODS_PER_USER_SAMPLE : MAX_PERIODS_PER_SAMPLE;
  return Math.ceil((periodCount * 1e9) / (frequency || ASSUMED_FREQUENCY));
}
