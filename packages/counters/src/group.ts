import { constants, endianness } from "node:os";
import { encodeAttr } from "@perfloom/perf-format";
import { type PerfEventAttr, ReadFormat } from "@perfloom/records";
import type { CounterEvent } from "./events/types.ts";
import { createOpenError, getUnsupportedReason, isPermissionError } from "./open-errors.ts";
import { createNoCount, type NoCount } from "./readings.ts";
import { getSystemCalls } from "./system-calls.ts";

/** What to count in. */
export interface Target {
  /** Thread ids; 0 is the calling thread. */
  readonly threads: readonly number[];
  /** The process to name in messages, unless it is this one. */
  readonly pid?: number;
  readonly inherit: boolean;
  readonly enableOnExec?: boolean;
}

/** An event that is open. */
export interface Member {
  /** Where its value is among the totals. */
  readonly slot: number;
  /** The kernel had to be excluded. */
  readonly isUserFallback: boolean;
}

// A group is read as 64-bit words: the number of members, these two times, and a value for each member.
export const TIME_ENABLED = 1;
export const TIME_RUNNING = 2;
const FIRST_VALUE = 3;

const NO_LEADER = -1;
const LITTLE_ENDIAN = endianness() === "LE";
const LOW = LITTLE_ENDIAN ? 0 : 1;
const HIGH = 1 - LOW;
const { ECHILD, EINVAL, ESRCH } = constants.errno;
/** Reading an inherited group fails while a new thread has only part of it. */
const MAX_READ_ATTEMPTS = 1000;
const TOO_LARGE = "its group needs more counters than the hardware has, or spans two PMUs; split the group";

/** Events that the kernel schedules together, opened once for each thread of a target. */
export class Group {
  /** For each event, where it is read, or why it is not. */
  readonly members: (Member | NoCount)[];
  readonly isPinned: boolean;
  readonly #calls = getSystemCalls();
  readonly #events: readonly CounterEvent[];
  readonly #target: Target;
  readonly #leaders: number[] = [];
  readonly #descriptors: number[] = [];
  readonly #words: Uint32Array;

  constructor(events: readonly CounterEvent[], target: Target) {
    this.#events = events;
    this.#target = target;
    this.isPinned = events.some(({ attr }) => attr.pinned);
    this.#words = new Uint32Array(2 * (FIRST_VALUE + events.length));
    try {
      // A thread that has ended since it was listed has nothing more to count.
      this.members = target.threads.map((thread) => this.#openInThread(thread)).find((members) => members) ?? [];
      if (this.members.length === 0) throw createOpenError(-ESRCH, events[0]!, target.pid);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** How many totals `addTotals` gives. */
  get width(): number {
    return this.#words.length / 2;
  }

  /** The first thread's leader. */
  get descriptor(): number | undefined {
    return this.#leaders[0];
  }

  /** Members are always enabled, and so follow their leader. */
  setEnabled(enabled: boolean): void {
    for (const leader of this.#leaders) this.#checkResult(this.#calls.setEnabled(leader, enabled));
  }

  /** Adds each word, summed over the threads, to `totals` from `start` on. A pinned group in error gives NaN. */
  addTotals(totals: number[], start: number): void {
    const words = this.#words;
    for (const leader of this.#leaders) {
      let size = this.#calls.read(leader, words);
      for (let left = MAX_READ_ATTEMPTS; size === -ECHILD && left > 0; left--) size = this.#calls.read(leader, words);
      this.#checkResult(size);
      if (size === 0) totals[start + TIME_ENABLED] = Number.NaN;
      for (let word = 0; word < size / 8; word++) {
        totals[start + word]! += words[2 * word + HIGH]! * 2 ** 32 + words[2 * word + LOW]!;
      }
    }
  }

  close(): void {
    this.#leaders.length = 0;
    for (const descriptor of this.#descriptors.splice(0)) this.#calls.close(descriptor);
  }

  /** Undefined if the thread is gone. The first event that opens leads the others. */
  #openInThread(thread: number): Group["members"] | undefined {
    const members: Group["members"] = [];
    let leader = NO_LEADER;
    let slot = FIRST_VALUE;
    for (const event of this.#events) {
      const { result, isUserFallback } = this.#open(event, thread, leader);
      if (result === -ESRCH) return undefined;
      if (result < 0) {
        const exceedsGroup = result === -EINVAL && leader !== NO_LEADER && this.#opensAlone(event, thread);
        members.push(
          exceedsGroup
            ? createNoCount(event, "not-counted", TOO_LARGE)
            : this.#createUnsupported(result, event, isUserFallback),
        );
        continue;
      }
      this.#descriptors.push(result);
      if (leader === NO_LEADER) leader = result;
      members.push({ slot: slot++, isUserFallback });
    }
    if (leader !== NO_LEADER) this.#leaders.push(leader);
    return members;
  }

  /** Excludes the kernel if this user may not count there, unless the event specifies its privilege levels. */
  #open(event: CounterEvent, thread: number, leader: number): { result: number; isUserFallback: boolean } {
    const leads = leader === NO_LEADER;
    const tryOpen = (levels: Partial<PerfEventAttr>) => {
      const attr = {
        ...event.attr,
        ...levels,
        readFormat: ReadFormat.GROUP | ReadFormat.TOTAL_TIME_ENABLED | ReadFormat.TOTAL_TIME_RUNNING,
        inherit: this.#target.inherit,
        disabled: leads,
        enableOnExec: leads && this.#target.enableOnExec === true,
        pinned: leads && this.isPinned,
        exclusive: leads && this.#events.some((member) => member.attr.exclusive),
      };
      return this.#calls.open(encodeAttr(attr, LITTLE_ENDIAN), thread, leader);
    };
    const result = tryOpen({});
    if (result >= 0 || !isPermissionError(result) || event.attr.excludeKernel !== undefined)
      return { result, isUserFallback: false };
    return { result: tryOpen({ excludeKernel: true, excludeHv: true }), isUserFallback: true };
  }

  #opensAlone(event: CounterEvent, thread: number): boolean {
    const { result } = this.#open(event, thread, NO_LEADER);
    if (result >= 0) this.#calls.close(result);
    return result >= 0;
  }

  #createUnsupported(error: number, event: CounterEvent, isUserFallback: boolean): NoCount {
    const reason = getUnsupportedReason(error, event, isUserFallback);
    if (!reason) throw createOpenError(error, event, this.#target.pid);
    return createNoCount(event, "not-supported", reason);
  }

  #checkResult(result: number): void {
    if (result < 0) throw createOpenError(result, this.#events[0]!, this.#target.pid);
  }
}
