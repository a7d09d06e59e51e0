import { createTemporaryDirectory, isMissingPrerequisite, runUnchecked } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseEvents } from "../src/index.ts";

const CPU = "bus/event_source/devices/cpu";
const sysfs = createTemporaryDirectory({
  [`${CPU}/type`]: "4\n",
  [`${CPU}/format/event`]: "config:0-7,32-35\n",
  [`${CPU}/format/umask`]: "config:8-15\n",
  [`${CPU}/format/inv`]: "config:23\n",
  [`${CPU}/format/ldlat`]: "config1:0-15\n",
  [`${CPU}/events/mem-loads`]: "event=0xcd,umask=0x1,ldlat=3\n",
  "kernel/tracing/events/sched/sched_switch/id": "301\n",
  "kernel/tracing/events/sched/sched_wakeup/id": "302\n",
  "kernel/tracing/events/sched/enable": "0\n",
});
const parse = (text: string | string[]) => parseEvents(text, { sysfs });

describe.skipIf(isMissingPrerequisite("perf"))("names and modifiers mean what they do to perf", () => {
  const FIELDS = {
    type: "type",
    config: "config",
    pinned: "pinned",
    exclusive: "exclusive",
    excludeUser: "exclude_user",
    excludeKernel: "exclude_kernel",
    excludeHv: "exclude_hv",
    excludeIdle: "exclude_idle",
    excludeHost: "exclude_host",
  } as const;

  it.each(
    `cpu-cycles:u instructions:k cache-references cache-misses:uk branch-instructions branch-misses:D bus-cycles:G
     idle-cycles-frontend stalled-cycles-backend:e ref-cycles:h cpu-clock:I task-clock faults cs migrations minor-faults
     major-faults alignment-faults emulation-faults cgroup-switches L1-dcache-loads L1-dcache-store-misses LLC-prefetches
     L1-icache-load-misses:u dTLB-stores iTLB-load-misses branch-loads node-load-misses l1d-read-miss LLC-misses r1a8:u
     rffff000000000001`.split(/\s+/),
  )("%s", (name) => {
    const [, listing] = runUnchecked("perf", ["stat", "-vv", "-e", name, "true"]).stderr.split("perf_event_attr:");
    const { attr } = parseEvents(name)[0]!;
    for (const [ours, perfs] of Object.entries(FIELDS)) {
      const expected = new RegExp(`^ +${perfs} +(\\w+)`, "m").exec(listing!)?.[1] ?? 0;
      expect([ours, BigInt(attr[ours as keyof typeof FIELDS] ?? 0)]).toEqual([ours, BigInt(expected)]);
    }
  });
});

describe("parseEvents", () => {
  it("gives a group's modifiers to its members, and each group a number", () => {
    expect(parse([" faults , {cycles, instructions:D}:u,", "{cs}"])).toMatchObject([
      { name: "faults" },
      { name: "cycles:u", group: 0, attr: { excludeKernel: true } },
      { name: "instructions:Du", group: 0, attr: { excludeKernel: true, pinned: true } },
      { name: "cs", group: 1 },
    ]);
  });

  it("encodes a PMU's terms by its formats", () => {
    expect(parse("{cpu/event=0x1c2,umask=3,inv/u,cpu/mem-loads,ldlat=64,name=slow/},mem-loads:k")).toMatchObject([
      { name: "cpu/event=0x1c2,umask=3,inv/u", attr: { type: 4, config: 0x1_0080_03c2n, excludeKernel: true } },
      { name: "slow", attr: { config: 0x1cdn, config1: 64n } },
      { name: "mem-loads:k", attr: { config: 0x1cdn, config1: 3n, excludeUser: true } },
    ]);
  });

  it("finds tracepoints by pattern", () => {
    expect(parse("sch?d:*:k")).toMatchObject([
      { name: "sched:sched_switch:k", attr: { type: 2, config: 301n } },
      { name: "sched:sched_wakeup:k", attr: { type: 2, config: 302n } },
    ]);
  });

  it.each([
    ["", "no event is named"],
    ["cylces", "no event has that name"],
    ["cylces:u", "no event has that name"],
    ["cycles:x", "unknown modifier"],
    ["{cycles", "write events as"],
    ["sched:nothing", "no such tracepoint"],
    ["gpu/event=1/", 'no PMU "gpu"'],
    ["cpu/edge/", '"edge" is in neither'],
    ["cpu/umask=0x100/", "too large"],
    ["cpu/umask=x/", "needs a number"],
    ["../type/", "no PMU"],
  ])("rejects %j", (text, cause) => {
    expect(() => parse(text)).toThrow(cause);
  });

  it("says how to mount tracefs", () => {
    expect(() => parseEvents("sched:sched_switch", { sysfs: createTemporaryDirectory() })).toThrow("mount -t tracefs");
  });

  it("fails in no other way", async () => {
    const pieces = fc.constantFrom(
      ..."{},:/=*.u \0",
      "cpu",
      "cycles",
      "sched",
      "umask",
      "0x1",
      "mem-loads",
      "name",
      "..",
    );
    await fc.assert(
      fc.property(fc.array(pieces), (parts) => {
        try {
          expect(parse(parts.join("")).length).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toMatchObject({ code: "bad-event" });
        }
      }),
      { numRuns: 2000 },
    );
  });
});
