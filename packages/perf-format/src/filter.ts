import { decodeText, encodeText, PerfloomError, printable } from "@perfloom/bytes";
import type { PerfHeader, PerfRecord, SampleFilter } from "@perfloom/records";
import { getShortNames } from "./format/event-names.ts";
import { matchesGlob } from "./glob.ts";
import { createOptionError } from "./options.ts";

/**
 * The events that go by these names, in the header's order. A name may be a glob, and may leave out the
 * modifiers, the PMU and a tracepoint's system. One that matches no event is an error that lists them.
 */
export function selectEvents<Event extends { readonly name: string }>(
  header: { readonly events: readonly Event[] },
  names: string | readonly string[],
): Event[] {
  const { events } = header;
  const chosen = new Set(
    [names].flat().flatMap((name) => {
      const exact = events.filter((event) => event.name === name);
      const found =
        exact.length > 0
          ? exact
          : events.filter((event) =>
              [event.name, ...getShortNames(event.name)].some((known) => known === name || matchesGlob(known, name)),
            );
      if (found.length > 0) return found;
      const listed = events.slice(0, MAX_LISTED_EVENTS).map((event) => event.name);
      const more = events.length > listed.length ? ` and ${events.length - listed.length} more` : "";
      const choice = listed.length > 0 ? `choose from ${listed.join(", ")}${more}` : "it has none at all";
      throw new PerfloomError("unknown-event", printable(`the recording has no event "${name}"; ${choice}`));
    }),
  );
  return events.filter((event) => chosen.has(event));
}

const MAX_LISTED_EVENTS = 40;

/** The kernel's idle threads have this name without a COMM record. */
const IDLE_NAME = "swapper";
/** The kernel truncates a thread's name to this many bytes. */
const MAX_COMM_LENGTH = 15;

/** The thread names that match `comm`: each name as given, and truncated as the kernel stores it. */
export function expandCommNames(comm: SampleFilter["comm"]): string[] {
  return [comm ?? []].flat().flatMap((name) => [name, decodeText(encodeText(name).subarray(0, MAX_COMM_LENGTH))]);
}

/** Tests a thread's name against `comm`, whose entries are names or globs. Undefined if there are none. */
export function createCommPredicate(comm: SampleFilter["comm"]): ((name: string) => boolean) | undefined {
  const [patterns, names] = [[comm ?? []].flat(), new Set(expandCommNames(comm))];
  if (patterns.length === 0) return undefined;
  return (name) => names.has(name) || patterns.some((pattern) => matchesGlob(name, pattern));
}

/** Tests a time in nanoseconds against the union of the ranges. Without any range, every time passes. */
export function createTimePredicate(time: SampleFilter["time"]): (nanoseconds: number) => boolean {
  const ranges = [time ?? []]
    .flat()
    .map(({ from, to }) => ({ from: Number(from ?? 0), to: Number(to ?? Number.POSITIVE_INFINITY) }));
  return (nanoseconds) => {
    for (const { from, to } of ranges) if (nanoseconds >= from && nanoseconds <= to) return true;
    return ranges.length === 0;
  };
}

/** A filter made ready for one reading. */
export class ActiveFilter {
  /** By event index; nothing if all are kept. */
  readonly events: Uint8Array | undefined;
  readonly #pids: Set<number> | undefined;
  readonly #tids: Set<number> | undefined;
  readonly #matchesName: ((name: string) => boolean) | undefined;
  /** The threads that have one of those names at present. */
  readonly #namedThreads = new Set<number>();
  readonly keepsTime: (time: number) => boolean;
  /** By event index: the samples in the time ranges so far, and how many of those were of other threads. */
  readonly #sampleCounts: { total: number; dropped: number }[] = [];

  /** Gives nothing for a filter that keeps everything. */
  static of(filter: SampleFilter | undefined, header: PerfHeader): ActiveFilter | undefined {
    const { event, pid, tid, comm, time } = filter ?? {};
    checkCondition("event", event, "a name", (name) => typeof name === "string");
    checkCondition("comm", comm, "a name", (name) => typeof name === "string");
    checkCondition("pid", pid, "an integer", Number.isInteger);
    checkCondition("tid", tid, "an integer", Number.isInteger);
    checkCondition("time", time, "{ from, to } in nanoseconds", isTimeRange);
    const active = [event, pid, tid, comm, time].some((condition) => toSet<unknown>(condition));
    return filter && active ? new ActiveFilter(filter, header) : undefined;
  }

  private constructor({ event, pid, tid, comm, time }: SampleFilter, header: PerfHeader) {
    if (event !== undefined && toSet(event)) {
      this.events = new Uint8Array(header.events.length);
      for (const { index } of selectEvents(header, event)) this.events[index] = 1;
    }
    this.#pids = toSet(pid);
    this.#tids = toSet(tid);
    this.#matchesName = createCommPredicate(comm);
    if (this.#matchesName?.(IDLE_NAME)) this.#namedThreads.add(0);
    this.keepsTime = createTimePredicate(time);
  }

  /** Whether `follow` needs to see the COMM and FORK records. */
  get followsNames(): boolean {
    return this.#matchesName !== undefined;
  }

  follow(record: PerfRecord): void {
    if (record.kind !== "comm" && record.kind !== "fork") return;
    const named = record.kind === "comm" ? this.#matchesName?.(record.comm) : this.#namedThreads.has(record.parentTid);
    if (named) this.#namedThreads.add(record.tid);
    else this.#namedThreads.delete(record.tid);
  }

  keepsThread(pid: number, tid: number): boolean {
    if (this.#pids !== undefined && !this.#pids.has(pid)) return false;
    if (this.#tids !== undefined && !this.#tids.has(tid)) return false;
    return this.#matchesName === undefined || this.#namedThreads.has(tid);
  }

  /** Applies the conditions on time and thread to a sample, and counts it for `getKeptFraction`. */
  keepsSample(event: number, pid: number, tid: number, time: number): boolean {
    if (!this.keepsTime(time)) return false;
    const isKept = this.keepsThread(pid, tid);
    this.#sampleCounts[event] ??= { total: 0, dropped: 0 };
    const counts = this.#sampleCounts[event];
    counts.total++;
    if (!isKept) counts.dropped++;
    return isKept;
  }

  getKeptFraction(event: number): number {
    const counts = this.#sampleCounts[event];
    return counts ? 1 - counts.dropped / counts.total : 1;
  }

  /** For the kernel's records other than samples. What concerns no thread, or has no time, stays. */
  keepsRecord({ pid = -1, tid = -1, time }: PerfRecord): boolean {
    return (pid < 0 || this.keepsThread(pid, tid)) && (!time || this.keepsTime(Number(time)));
  }
}

/** A condition of the wrong type would silently match no sample, or all. */
function checkCondition(
  name: string,
  condition: unknown,
  expected: string,
  isValid: (value: unknown) => boolean,
): void {
  for (const value of [condition ?? []].flat()) {
    if (!isValid(value)) throw createOptionError(name, `this ${typeof value}`, `${expected}, or an array of those`);
  }
}

function isTimeRange(range: unknown): boolean {
  if (typeof range !== "object" || range === null) return false;
  return Object.entries(range).every(
    ([key, bound]) => (key === "from" || key === "to") && !Number.isNaN(Number(bound ?? 0)),
  );
}

/** An empty list is no condition. */
function toSet<Value>(values: Value | readonly Value[] | undefined): Set<Value> | undefined {
  const set = new Set([values ?? []].flat() as Value[]);
  return set.size > 0 ? set : undefined;
}
