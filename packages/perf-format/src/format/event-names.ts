import {
  BPF_OFF_CPU_EVENT,
  CACHE_NAMES,
  EventType,
  HARDWARE_EVENTS,
  OFF_CPU_EVENT,
  type PerfEventAttr,
  SOFTWARE_EVENTS,
} from "@perfloom/records";

/** For each operation on a cache: its accesses and its misses. */
const CACHE_COUNTS = [
  ["loads", "load-misses"],
  ["stores", "store-misses"],
  ["prefetches", "prefetch-misses"],
];

/** The name that perf would take for this event, for recordings that hold no names. */
export function getEventName(attr: PerfEventAttr): string {
  const restricted = attr.excludeKernel || attr.excludeUser;
  const levels = restricted ? `${attr.excludeKernel ? "" : "k"}${attr.excludeUser ? "" : "u"}` : "";
  const modifiers = levels + "p".repeat(attr.preciseIp);
  const name = getStandardName(attr) ?? `type=${attr.type},config=0x${attr.config.toString(16)}`;
  return modifiers ? `${name}:${modifiers}` : name;
}

function getStandardName({ type, config, config1 }: PerfEventAttr): string | undefined {
  // On hybrid processors the upper half names the kind of core.
  const code = Number(BigInt.asUintN(32, config));
  switch (type) {
    case EventType.HARDWARE:
      return HARDWARE_EVENTS[code]?.[0];
    case EventType.SOFTWARE:
      return SOFTWARE_EVENTS[code]?.[0];
    case EventType.TRACEPOINT:
      return `tracepoint-${config}`;
    case EventType.HW_CACHE: {
      const cache = CACHE_NAMES[code & 0xff]?.[0];
      const count = CACHE_COUNTS[(code >> 8) & 0xff]?.[code >> 16];
      return cache && count && `${cache}-${count}`;
    }
    case EventType.RAW:
      return `r${config.toString(16)}`;
    case EventType.BREAKPOINT:
      return `mem:0x${config1.toString(16)}`;
    default:
      return undefined;
  }
}

/** The type and config of a standard event, whatever its modifiers. */
export function findAttrByName(name: string): { type: number; config: bigint } | undefined {
  const bare = withoutModifiers(name);
  const isNamed = (names: readonly string[]) => names.includes(bare);
  const [hardware, software] = [HARDWARE_EVENTS.findIndex(isNamed), SOFTWARE_EVENTS.findIndex(isNamed)];
  if (hardware >= 0) return { type: EventType.HARDWARE, config: BigInt(hardware) };
  if (software >= 0) return { type: EventType.SOFTWARE, config: BigInt(software) };
  return undefined;
}

const OFF_CPU_NAMES = [BPF_OFF_CPU_EVENT, OFF_CPU_EVENT];
const MODIFIERS = /(:|(?<=\/))[ukhIGHpPSDWebRX]+$/;

function withoutModifiers(name: string): string {
  return name.replace(MODIFIERS, "");
}

/** What a user may call an event: `cpu_core/cycles/u` is also `cpu_core/cycles/` and `cycles`, and `sched:sched_switch` is `sched_switch`. */
export function getShortNames(name: string): string[] {
  const bare = withoutModifiers(name);
  const [outer = "", inner] = bare.split("/");
  const term = inner?.split(",")[0];
  // Either a PMU with an event inside, or an event with settings inside.
  const event = !term || term.includes("=") ? outer : withoutModifiers(term);
  const aliases = [...HARDWARE_EVENTS, ...SOFTWARE_EVENTS, OFF_CPU_NAMES].find((names) => names.includes(event)) ?? [];
  return [bare, event, event.slice(event.indexOf(":") + 1), ...aliases];
}
