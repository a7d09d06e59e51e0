import { EventType } from "@perfloom/records";
import { findGenericEvent, isClock, needsKernel } from "./events/generic.ts";
import type { CounterEvent } from "./events/types.ts";
import { Group, type Member, type Target, TIME_ENABLED, TIME_RUNNING } from "./group.ts";
import { formatParanoidFix } from "./open-errors.ts";
import { createNoCount, type Reading, toCount } from "./readings.ts";

/** The words of every group at one moment. Readings come from the difference of two. */
export type Snapshot = readonly number[];

const NEVER_ENABLED = "the counted threads did not run";
const NEVER_SCHEDULED =
  "it was never scheduled on the PMU; count fewer events, split its group, or free a counter with " +
  "`sudo sysctl kernel.nmi_watchdog=0`";
const PINNED_UNSCHEDULED = "it is pinned, and the PMU had no free counter; pin fewer events, or drop the modifier D";
const KERNEL_ONLY = "it happens only in the kernel, which is excluded";

/** Counts nothing and always runs, so its times are the CPU time of its target. */
export const SENTINEL_EVENT: CounterEvent = { name: "dummy", attr: findGenericEvent("dummy")! };

/** A pinned counter may lag the sentinel by this much, as the two are not switched at the same instant. */
const SENTINEL_TOLERANCE_FRACTION = 0.01;
const SENTINEL_TOLERANCE_NS = 1e6;

interface EventSlot {
  readonly event: CounterEvent;
  readonly group: Group;
  /** Where the group's words begin in a snapshot. */
  readonly start: number;
  readonly member: Group["members"][number];
  readonly kernelExcluded: boolean;
  /** Why a count of 0 would mean nothing. */
  readonly zeroReason: string | undefined;
}

/** A list of events, open in one target. */
export class CounterSet {
  readonly #groups: Group[] = [];
  readonly #slots: EventSlot[] = [];
  readonly #zero: number[] = [];
  /**
   * Where a child's copy of a pinned counter cannot be scheduled, reading goes on to succeed and looks exact.
   * Its clock stops, though, which shows beside that of a software event. This is where that event's words begin.
   */
  readonly #sentinel: number | undefined;

  constructor(events: readonly CounterEvent[], target: Target) {
    try {
      for (const indices of partitionEvents(events, target)) {
        const start = this.#zero.length;
        const group = this.#add(
          indices.map((index) => events[index]!),
          target,
        );
        indices.forEach((index, memberIndex) => {
          this.#slots[index] = createEventSlot(events[index]!, group, start, group.members[memberIndex]!);
        });
      }
      if (target.inherit && this.#groups.some((group) => group.isPinned)) {
        this.#sentinel = this.#zero.length;
        this.#add([SENTINEL_EVENT], target);
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** The snapshot of counters that have not run yet. */
  get zero(): Snapshot {
    return this.#zero;
  }

  /** Enabling also gives a pinned counter that could not be scheduled another try. */
  setEnabled(enabled: boolean): void {
    for (const group of this.#groups) group.setEnabled(enabled);
  }

  takeSnapshot(): Snapshot {
    const totals = this.#zero.slice();
    let start = 0;
    for (const group of this.#groups) {
      group.addTotals(totals, start);
      start += group.width;
    }
    return totals;
  }

  /** A reading for each event, in the order in which they were given. */
  getReadings(before: Snapshot, after: Snapshot): Reading[] {
    const getDelta = (word: number) => after[word]! - before[word]!;
    const sentinelTime = this.#sentinel === undefined ? 0 : getDelta(this.#sentinel + TIME_ENABLED);
    const minEnabled = sentinelTime * (1 - SENTINEL_TOLERANCE_FRACTION) - SENTINEL_TOLERANCE_NS;

    return this.#slots.map(({ event, group, start, member, kernelExcluded, zeroReason }) => {
      if (!isOpen(member)) return member;
      const enabled = getDelta(start + TIME_ENABLED);
      const running = getDelta(start + TIME_RUNNING);
      const counted = getDelta(start + member.slot);
      if (Number.isNaN(enabled) || (group.isPinned && enabled < minEnabled)) {
        return createNoCount(event, "unscheduled", PINNED_UNSCHEDULED, kernelExcluded);
      }
      if (running === 0)
        return createNoCount(event, "not-counted", enabled === 0 ? NEVER_ENABLED : NEVER_SCHEDULED, kernelExcluded);
      if (counted === 0 && zeroReason) return createNoCount(event, "not-counted", zeroReason, kernelExcluded);
      return toCount(event, kernelExcluded, counted, enabled, running);
    });
  }

  close(): void {
    for (const group of this.#groups) group.close();
  }

  #add(events: CounterEvent[], target: Target): Group {
    const group = new Group(events, target);
    this.#groups.push(group);
    this.#zero.push(...Array<number>(group.width).fill(0));
    return group;
  }
}

function isOpen(member: EventSlot["member"]): member is Member {
  return "slot" in member;
}

function createEventSlot(event: CounterEvent, group: Group, start: number, member: EventSlot["member"]): EventSlot {
  const isUserFallback = isOpen(member) && member.isUserFallback;
  const fix = isUserFallback ? formatParanoidFix(1) : "drop its modifiers";
  const zeroReason =
    needsKernel(event) && (isUserFallback || event.attr.excludeKernel) ? `${KERNEL_ONLY}; ${fix}` : undefined;
  return { event, group, start, member, zeroReason, kernelExcluded: isUserFallback && !isClock(event.attr) };
}

/**
 * The indices of each group's events. Software events never compete for hardware, so those of a
 * single thread share a group, and one system call serves them all.
 */
function partitionEvents(events: readonly CounterEvent[], target: Target): number[][] {
  const groups = Map.groupBy(events.keys(), (index) => {
    const { group, attr } = events[index]!;
    const canGroup = !target.inherit && attr.type === EventType.SOFTWARE && !attr.pinned && !attr.exclusive;
    return group ?? (canGroup ? "software" : `alone ${index}`);
  });
  return [...groups.values()];
}
