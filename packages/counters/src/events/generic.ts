// The events that mean the same on every machine, by perf's names.
import { CACHE_NAMES, type EventNames, EventType, HARDWARE_EVENTS, SOFTWARE_EVENTS } from "@perfloom/records";
import type { EventSettings } from "./types.ts";

/** These and the results are in the order of the kernel's numbers. */
const CACHE_OPERATIONS = [
  ["load", "loads", "read"],
  ["store", "stores", "write"],
  ["prefetch", "prefetches", "speculative-read", "speculative-load"],
];
const CACHE_RESULTS = [
  ["refs", "Reference", "ops", "access"],
  ["misses", "miss"],
];

const createAlternation = (table: EventNames) => `(${table.flat().join("|")})`;
const CACHE_EVENT = new RegExp(
  `^${createAlternation(CACHE_NAMES)}(?:-${createAlternation(CACHE_OPERATIONS)})?(?:-${createAlternation(CACHE_RESULTS)})?$`,
  "i",
);
const RAW_EVENT = /^r(?:0x)?([0-9a-f]{1,16})$/i;

function findEventNumber(table: EventNames, name: string): number {
  return table.findIndex((names) => names.some((known) => known.toLowerCase() === name.toLowerCase()));
}

export function findGenericEvent(name: string): EventSettings | undefined {
  const hardware = findEventNumber(HARDWARE_EVENTS, name);
  if (hardware >= 0) return { type: EventType.HARDWARE, config: BigInt(hardware) };
  const software = findEventNumber(SOFTWARE_EVENTS, name);
  if (software >= 0) return { type: EventType.SOFTWARE, config: BigInt(software) };

  const [, cache, operation = "load", result = "refs"] = CACHE_EVENT.exec(name) ?? [];
  if (cache) {
    const config =
      findEventNumber(CACHE_NAMES, cache) |
      (findEventNumber(CACHE_OPERATIONS, operation) << 8) |
      (findEventNumber(CACHE_RESULTS, result) << 16);
    return { type: EventType.HW_CACHE, config: BigInt(config) };
  }
  const raw = RAW_EVENT.exec(name)?.[1];
  return raw ? { type: EventType.RAW, config: BigInt(`0x${raw}`) } : undefined;
}

/** The first name of a generic event, however it was spelled. Cache events are given as `LLC-load-misses` and `LLC-load-refs`. */
export function getGenericName({ type, config }: EventSettings): string | undefined {
  const number = Number(config);
  if (type === EventType.HARDWARE) return HARDWARE_EVENTS[number]?.[0];
  if (type === EventType.SOFTWARE) return SOFTWARE_EVENTS[number]?.[0];
  if (type !== EventType.HW_CACHE) return undefined;
  return [CACHE_NAMES, CACHE_OPERATIONS, CACHE_RESULTS]
    .map((table, index) => table[(number >> (8 * index)) & 0xff]?.[0])
    .join("-");
}

/** Clocks count nanoseconds, and go on counting in the kernel whatever is excluded. */
export function isClock(event: EventSettings): boolean {
  return getGenericName(event)?.endsWith("-clock") ?? false;
}

/** Whether it happens in the kernel only. So do all tracepoints but those of system calls and user programs. */
export function needsKernel({ name, attr }: { name: string; attr: EventSettings }): boolean {
  if (attr.type === EventType.TRACEPOINT) return !name.startsWith("syscalls:");
  return /-(switches|migrations)$/.test(getGenericName(attr) ?? "");
}
