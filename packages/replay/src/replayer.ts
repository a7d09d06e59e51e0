import { ActiveFilter, type RecordCursor, type Recording } from "@perfloom/perf-format";
import { compactProfile, type ProfileBuilder, removeEmptyEvents } from "@perfloom/profile";
import {
  isIntervalEvent,
  NONE,
  type Profile,
  RecordType,
  SampleField,
  type SampleFilter,
  type StackEnd,
} from "@perfloom/records";
import { BranchReader } from "./branches.ts";
import { CpuUseMeter } from "./cpu-use.ts";
import type { EventSelection } from "./events.ts";
import { getFrequency, Losses } from "./losses.ts";
import type { AddressSpace } from "./machine/address-space.ts";
import type { Machine } from "./machine/machine.ts";
import type { Task } from "./machine/process-tracker.ts";
import { SampleFields } from "./sample-fields.ts";
import { type SampleSink, SinkLocator } from "./sample-sink.ts";
import { SampleTimes } from "./sample-times.ts";
import { Locator } from "./stacks/locator.ts";
import { StackInterner } from "./stacks/stack-interner.ts";
import { StackReader } from "./stacks/stack-reader.ts";
import type { UserUnwinding } from "./stacks/user-unwinding.ts";
import { ThreadRows } from "./thread-rows.ts";
import { EventRole } from "./wall/event-roles.ts";
import { IntervalWriter } from "./wall/interval-writer.ts";
import { WallTime } from "./wall/wall-time.ts";

const { SWITCH, SWITCH_CPU_WIDE } = RecordType;
const { MMAP, MMAP2, COMM, FORK, EXIT, KSYMBOL, LOST, LOST_SAMPLES, THROTTLE, UNTHROTTLE, SAMPLE } = RecordType;
const MACHINE_RECORDS = new Set<number>([MMAP, MMAP2, COMM, FORK, EXIT, KSYMBOL]);
const LOSS_RECORDS = new Set<number>([LOST, LOST_SAMPLES, THROTTLE, UNTHROTTLE]);

/** Applies records to the machine, and adds samples to the profile. */
export class Replayer {
  /** What the cursor is to drop. Wall time needs the samples of all events and times, so it is filtered here. */
  readonly cursorFilter: SampleFilter | undefined;
  readonly #recording: Recording;
  readonly #builder: ProfileBuilder;
  readonly #machine: Machine;
  readonly #unwinding: UserUnwinding | undefined;
  readonly #stacks: StackReader;
  readonly #branches: BranchReader;
  readonly #interner: StackInterner;
  readonly #threadRows: ThreadRows;
  readonly #losses: Losses;
  readonly #times: SampleTimes;
  readonly #sinkLocator: SinkLocator | undefined;
  readonly #isFiltered: boolean;
  readonly #events: EventSelection;
  readonly #fields: SampleFields | undefined;
  readonly #cpuUse: CpuUseMeter | undefined;
  readonly #wallTime: WallTime | undefined;
  /** With wall time: the filter on threads and times, and by event index whether the event is excluded. */
  readonly #filter: ActiveFilter | undefined;
  readonly #isEventExcluded: readonly boolean[] = [];
  #cursor: RecordCursor | undefined;
  readonly #stackEnds = new Map<StackEnd, number>();
  #chainedSamples = 0;
  /** The max size of a stack dump that was too short. Events may differ in theirs. */
  #shortDumpSize = 0;

  constructor(
    recording: Recording,
    builder: ProfileBuilder,
    machine: Machine,
    unwinding: UserUnwinding | undefined,
    {
      filter,
      events,
      timeline,
      sink,
      callers,
    }: { filter: SampleFilter; events: EventSelection; timeline: boolean; sink?: SampleSink; callers: boolean },
  ) {
    const { header } = recording;
    const hasWallTime = events.isDerivedKept.length > 0;
    this.#events = events;
    this.cursorFilter = hasWallTime ? undefined : filter;
    this.#losses = new Losses(header, hasWallTime ? { time: filter.time } : filter);
    this.#times = new SampleTimes(timeline, filter.time);
    this.#isFiltered = filter.event !== undefined || ActiveFilter.of(filter, header) !== undefined;
    this.#recording = recording;
    this.#builder = builder;
    this.#machine = machine;
    this.#unwinding = unwinding;
    this.#sinkLocator = sink && new SinkLocator(builder, machine, sink);
    const locator = this.#sinkLocator ?? new Locator(builder, machine);
    this.#stacks = new StackReader(machine.kernel, locator, unwinding, !callers && !hasWallTime);
    this.#branches = new BranchReader(builder, machine.kernel, locator);
    this.#interner = new StackInterner(builder);
    this.#threadRows = new ThreadRows(builder);
    if ((events.weight ?? events.keyField) !== undefined) {
      this.#fields = new SampleFields(locator, events.weight, events.keyField);
    }
    if (!hasWallTime && !this.#isFiltered) this.#cpuUse = new CpuUseMeter(header);
    if (!hasWallTime) return;
    this.#times.setSpan(header.features.sampleTime);
    this.#filter = ActiveFilter.of({ ...filter, event: undefined }, header);
    this.#isEventExcluded = header.events.map(({ name }) => events.recordedNames?.includes(name) === false);
    const writer = new IntervalWriter(builder, locator, this.#times, events.isDerivedKept);
    this.#wallTime = new WallTime(header, machine.processes, this.#times, writer, (task) =>
      this.#keepsTask(task) ? this.#threadRows.getRow(task) : NONE,
    );
  }

  /** Takes records until the cursor runs out, or a file has to be read: await the result, then call again. */
  consume(cursor: RecordCursor): Promise<void> | undefined {
    this.#cursor = cursor;
    while (cursor.next()) {
      if (cursor.type === SAMPLE) {
        if (!this.#addSample(cursor)) return this.#loadAndAddSample(cursor);
      } else {
        const loading = this.#applyRecord(cursor);
        if (loading) return loading;
      }
    }
    return undefined;
  }

  finish(): Profile {
    const { header, damage } = this.#recording;
    const attrs = header.events.map((event) => event.attr);
    const dumpSizes = attrs.map((attr) => (attr.sampleType & SampleField.STACK_USER ? attr.sampleStackUser : 0));
    this.#unwinding?.code.reportCfiErrors();
    if (this.#wallTime?.isCredible) this.#wallTime.finish();
    const { hostname, cmdline } = header.features;
    this.#builder.recording = {
      format: "perf.data",
      ...this.#times.getTimeRange(this.#recording, this.#isFiltered),
      ...(hostname && { hostname }),
      ...(cmdline && { commandLine: cmdline }),
      labels: {},
    };
    const losses = this.#losses.getDiagnostics((event) => (this.#filter ?? this.#cursor)?.getKeptFraction(event) ?? 1);
    const cpuUse = this.#cpuUse?.finish((losses.lostSamples ?? 0) + (losses.throttledSamples ?? 0));
    const profile = this.#builder.finish({
      ...losses,
      ...(cpuUse && { cpuUse }),
      parseErrors: damage.map(({ code, message }) => ({ code, message })),
      stackEnds: Object.fromEntries(this.#stackEnds),
      chainedSamples: this.#chainedSamples,
      stackDumpSize: this.#shortDumpSize || dumpSizes.reduce((a, b) => Math.max(a, b), 0),
      frequency: Math.round(attrs.map(getFrequency).reduce((a, b) => Math.max(a, b), 0)),
      binaries: this.#machine.problems,
    });
    const timeline = this.#times.finishTimeline();
    const threadStates = timeline && this.#wallTime?.writer.finishStates();
    const named = this.#events.nameEvents(this.#branches.finish(profile), header.events);
    const finished = { ...named, ...(timeline && { timeline }), ...(threadStates && { threadStates }) };
    if (this.#wallTime?.isCredible === false) {
      const isRecorded = Uint8Array.from(named.samples.event, (event) =>
        Number(!isIntervalEvent(named.events[event]!)),
      );
      return removeEmptyEvents(compactProfile({ ...named, ...(timeline && { timeline }) }, isRecorded));
    }
    // The stacks of excluded samples were read in case an interval needed them.
    return this.#wallTime && this.#isFiltered ? compactProfile(finished) : finished;
  }

  /** Apart from `consume`, so that the first record of a rare type does not deoptimize the loop over samples. */
  #applyRecord(cursor: RecordCursor): Promise<void> | undefined {
    if (MACHINE_RECORDS.has(cursor.type)) {
      const record = cursor.record();
      const loading = this.#machine.apply(record);
      if (this.#filter?.followsNames) this.#filter.follow(record);
      this.#wallTime?.addRecord(cursor, record);
      this.#cpuUse?.addRecord(cursor.time);
      return loading;
    }
    if (cursor.type === SWITCH || cursor.type === SWITCH_CPU_WIDE) this.#wallTime?.addSwitch(cursor);
    else if (LOSS_RECORDS.has(cursor.type)) this.#losses.apply(cursor.record());
    return undefined;
  }

  /** Returns false, having added nothing, if a binary has to be loaded first. */
  #addSample(cursor: RecordCursor): boolean {
    if (cursor.costCount === 0) return true;
    const stacks = this.#stacks;
    const wallTime = this.#wallTime;
    const task = this.#machine.processes.getTask(cursor.pid, cursor.tid);
    let stack = NONE;
    if (!wallTime || this.#needsStack(cursor, task)) {
      const { space } = task.process;
      this.#machine.files.now ||= cursor.time;
      if (space.jit) space.advanceTo(cursor.time);
      this.#sinkLocator?.startSample();
      if (!stacks.read(cursor, this.#recording.header.events[cursor.event]!.attr, space)) return false;
      stack = this.#interner.intern(task.tid, stacks.locations, stacks.depth);
    }
    wallTime?.addSample(cursor, stack, stacks);
    if (this.#filter?.keepsSample(cursor.event, cursor.pid, cursor.tid, cursor.time) === false || stack === NONE) {
      return true;
    }
    this.#addCosts(cursor, task, stack);
    return true;
  }

  #addCosts(cursor: RecordCursor, task: Task<AddressSpace>, sampledStack: number): void {
    const { costCount, costEvents, costPeriods } = cursor;
    const stacks = this.#stacks;
    const fields = this.#fields;
    if (cursor.branchCount > 0 && !this.#isEventExcluded[cursor.event]) {
      this.#branches.read(cursor, this.#recording.header.events[cursor.event]!.attr, task.process.space);
    }
    fields?.read(cursor);
    const keyLocation = fields?.keyLocation;
    const stack = keyLocation === undefined ? sampledStack : this.#builder.stack(sampledStack, keyLocation);
    const thread = this.#threadRows.getRow(task);
    const firstEvent = this.#events.isDerivedKept.length;
    this.#times.addSample(cursor);
    for (let cost = 0; cost < costCount; cost++) {
      if (firstEvent > 0 && this.#isEventExcluded[costEvents[cost]!]) continue;
      const weight = fields?.weight ?? costPeriods[cost]!;
      const row = this.#builder.addSamples(firstEvent + costEvents[cost]!, thread, stack, 1, weight);
      this.#times.addCost(cursor, weight, row);
      this.#sinkLocator?.emitSample(cursor, stacks, costEvents[cost]!, weight, row);
    }
    if (stacks.end !== undefined) this.#stackEnds.set(stacks.end, (this.#stackEnds.get(stacks.end) ?? 0) + costCount);
    if (stacks.end === "stack-copy-short") {
      const { sampleStackUser } = this.#recording.header.events[cursor.event]!.attr;
      this.#shortDumpSize = Math.max(this.#shortDumpSize, sampleStackUser);
    }
    if (stacks.isChained) this.#chainedSamples += costCount;
    this.#losses.addSample(cursor);
    this.#cpuUse?.addSample(cursor.event, cursor.time);
  }

  /** A waker's stack belongs to the woken thread's cost, and a switch's stack to a wait that may end in the time range. */
  #needsStack(cursor: RecordCursor, task: Task<unknown>): boolean {
    const role = this.#wallTime!.getRole(cursor.event);
    if (role === EventRole.Wakeup) return true;
    if (!this.#keepsTask(task)) return false;
    return role !== EventRole.Other || cursor.costCount > 1 || !this.#isEventExcluded[cursor.event];
  }

  #keepsTask({ process, tid }: Task<unknown>): boolean {
    return this.#filter?.keepsThread(process.pid, tid) ?? true;
  }

  async #loadAndAddSample(cursor: RecordCursor): Promise<void> {
    do await this.#unwinding!.code.load();
    while (!this.#addSample(cursor));
  }
}
