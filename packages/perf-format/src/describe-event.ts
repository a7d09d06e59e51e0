import {
  BranchSample,
  isClockEvent,
  isDummyEvent,
  type PerfEvent,
  type PerfEventAttr,
  type PerfHeader,
  ReadFormat,
  SampleField,
} from "@perfloom/records";

const CLOCKS: Record<number, string> = {
  0: "CLOCK_REALTIME",
  1: "CLOCK_MONOTONIC",
  4: "CLOCK_MONOTONIC_RAW",
  7: "CLOCK_BOOTTIME",
  11: "CLOCK_TAI",
};

const EXCLUSIONS = [
  ["excludeUser", "user code"],
  ["excludeKernel", "the kernel"],
  ["excludeHv", "the hypervisor"],
  ["excludeIdle", "idle time"],
  ["excludeHost", "the host"],
  ["excludeGuest", "guests"],
] as const;

const PRECISION = [undefined, "constant skid", "zero skid requested", "zero skid required"];

const CONTENTS: [number, string][] = [
  [SampleField.CPU, "the CPU"],
  [SampleField.ADDR, "data addresses"],
  [SampleField.PHYS_ADDR, "physical addresses"],
  [SampleField.RAW, "raw data"],
  [SampleField.WEIGHT | SampleField.WEIGHT_STRUCT, "weights"],
  [SampleField.REGS_INTR, "interrupt registers"],
  [SampleField.CGROUP, "cgroups"],
  [SampleField.AUX, "hardware trace"],
];

/** An event's settings, each as a short phrase: `999 samples a second`, `pinned`, `excludes the kernel`. */
export function describeEvent(event: PerfEvent, header: Pick<PerfHeader, "events" | "features">): string[] {
  const { attr } = event;
  const excluded = EXCLUSIONS.filter(([flag]) => attr[flag]).map(([, what]) => what);
  const contents = describeSampleContents(attr);
  const clock = attr.useClockid ? (CLOCKS[attr.clockid] ?? `clock ${attr.clockid}`) : "perf's own clock";
  return [
    describeRate(attr),
    describeGroup(event, header),
    attr.pinned && "pinned",
    attr.exclusive && "has the counters to itself",
    excluded.length > 0 && `excludes ${formatList(excluded)}`,
    PRECISION[attr.preciseIp],
    attr.inherit && "follows child threads and processes",
    contents.length > 0 && `records ${formatList(contents)}`,
    attr.writeBackward && "overwrites its oldest records",
    attr.sampleType & SampleField.TIME ? `timed by ${clock}` : "not timed",
  ].filter((phrase) => typeof phrase === "string");
}

function describeRate(attr: PerfEventAttr): string {
  const { freq, samplePeriod } = attr;
  if (isDummyEvent(attr)) return "only tracks processes and mappings";
  if (samplePeriod === 0n) return "counted, not sampled";
  if (freq) return `${samplePeriod} sample${samplePeriod === 1n ? "" : "s"} a second`;
  if (isClockEvent(attr)) return `a sample every ${samplePeriod} ns`;
  return samplePeriod === 1n ? "a sample for every event" : `a sample every ${samplePeriod} events`;
}

function describeGroup(
  { index }: PerfEvent,
  { events, features }: Pick<PerfHeader, "events" | "features">,
): string | undefined {
  const found = features.groups?.find(({ leader, size }) => index >= leader && index < leader + size);
  if (!found || found.size < 2) return undefined;
  return index === found.leader ? `leads a group of ${found.size}` : `in the group of ${events[found.leader]?.name}`;
}

function describeSampleContents(attr: PerfEventAttr): string[] {
  const { sampleType } = attr;
  const contents: string[] = [];
  if (sampleType & SampleField.CALLCHAIN) {
    const kind = attr.excludeCallchainUser ? "kernel " : attr.deferCallchain ? "deferred " : "";
    contents.push(`${kind}callchains${attr.sampleMaxStack > 0 ? ` of up to ${attr.sampleMaxStack} frames` : ""}`);
  }
  if (sampleType & SampleField.REGS_USER) contents.push("user registers");
  if (sampleType & SampleField.STACK_USER) contents.push(`${attr.sampleStackUser} bytes of stack`);
  if (sampleType & SampleField.BRANCH_STACK) {
    contents.push(attr.branchSampleType & BranchSample.CALL_STACK ? "hardware call stacks" : "recent branches");
  }
  if (sampleType & SampleField.READ)
    contents.push(attr.readFormat & ReadFormat.GROUP ? "the group's counts" : "its count");
  return [...contents, ...CONTENTS.filter(([field]) => sampleType & field).map(([, what]) => what)];
}

function formatList(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join();
}
