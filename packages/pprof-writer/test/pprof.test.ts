import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { addressFromBigInt } from "@perfloom/bytes";
import { ProfileBuilder, shapeProfile } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import {
  anyStacks,
  createProfile,
  createTemporaryDirectory,
  isMissingPrerequisite,
  listStacks,
  run,
} from "@perfloom/testing";
import { readPprof } from "@perfloom/testing/read-pprof";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toPprof } from "../src/index.ts";
import { toPprof as toPprofInNode } from "../src/node/index.ts";

async function expectSameStacks(profile: Profile): Promise<void> {
  const { samples } = readPprof(await toPprof(profile));
  const read = samples.map(({ frames, values, labels }) => {
    const column = values.findIndex((value) => value > 0);
    expect(values.filter((value) => value > 0)).toHaveLength(2);
    return {
      frames,
      count: values[column],
      weight: values[column + 1],
      thread: labels.thread,
      event: profile.events[column / 2]!.name,
    };
  });
  expect(read).toEqual(listStacks(profile));
}

describe("toPprof", () => {
  it("keeps every stack with its lines, binaries, thread, event and cost", async () => {
    await fc.assert(fc.property(anyStacks, (stacks) => expectSameStacks(createProfile(stacks))));
  });

  it("keeps stacks whose location ids take one, two and three bytes", async () => {
    const names = Array.from({ length: 17_000 }, (_, index) => `f${index}`);
    const mixed = ["f0;f16999;f200", "f0;f1;f2;f3;f200", "f0;f16999;f200;f1", "f16999", "f0;f1;f2;f16998", "f0;f1"];
    await expectSameStacks(createProfile([names.join(";"), ...mixed]));
  });

  it("gzips the same bytes in Node as in a browser", async () => {
    const profile = createProfile("main;work 3");
    expect(gunzipSync(await toPprofInNode(profile))).toEqual(gunzipSync(await toPprof(profile)));
  });

  it("holds no name that a transform removed", async () => {
    const profile = createProfile("thread=secret main;/secret.so!secret1@secret.c:1\nmain;+secret2@secret.h:1;+work");
    const shaped = shapeProfile(profile, { drop: "secret1", hide: "secret2" });
    expect(gunzipSync(await toPprof(shaped)).toString()).not.toContain("secret");
  });

  it.each([
    [["page-faults", "cpu-clock:u"], "page_faults_samples page_faults samples cpu"],
    [["task-clock", "cpu-clock"], "samples cpu cpu_clock_samples cpu_clock"],
    [["cycles:Pu", "sched:sched_switch"], "samples cycles_Pu sched_sched_switch_samples sched_sched_switch"],
    [["cycles", "cpu-clock"], "cycles_samples cycles samples cpu"],
    [["cpu", "samples", "cpu-clock"], "cpu_2_samples cpu_2 samples_2_samples samples_2 samples cpu"],
    [["9p:req", "é"], "event_9p_req_samples event_9p_req event_samples event"],
  ])("gives the events %j portable sample types", async (names, expected) => {
    const events = names.map((name) => ({ name, unit: name.includes("-clock") ? "nanoseconds" : "count" }));
    expect(readPprof(await toPprof({ ...createProfile("main 1"), events })).types.join(" ")).toBe(expected);
  });

  it("writes no sample counts that the input lacked, and rejects weights that rounding would misstate", async () => {
    const profile = {
      ...createProfile("main 7"),
      events: [{ name: "alloc_space", unit: "bytes", lacksSampleCounts: true }],
    };
    expect(readPprof(await toPprof(profile))).toMatchObject({ types: ["alloc_space"], samples: [{ values: [7] }] });
    const fractional = { ...profile, samples: { ...profile.samples, period: Float64Array.of(0.4) } };
    await expect(toPprof(fractional)).rejects.toMatchObject({ code: "unsupported-weights" });
  });

  it("rejects a profile whose samples exceed 2 GiB before encoding them", async () => {
    const profile = createProfile(Array.from({ length: 33_000 }, (_, index) => `f${index}`).join("\n"));
    const events = Array.from({ length: 33_000 }, (_, index) => ({ name: `e${index}`, unit: "count" }));
    await expect(toPprof({ ...profile, events })).rejects.toMatchObject({ code: "too-large" });
  });

  it("rejects a profile that has no names yet", async () => {
    const builder = new ProfileBuilder();
    builder.location(0, 0x1000);
    await expect(toPprof(builder.finish())).rejects.toMatchObject({ code: "not-symbolized" });
  });
});

describe.skipIf(isMissingPrerequisite("go"))("go tool pprof", () => {
  async function pprof(profile: Profile, ...flags: string[]): Promise<string> {
    return run("go", [
      "tool",
      "pprof",
      ...flags,
      join(createTemporaryDirectory({ "p.pb.gz": await toPprof(profile) }), "p.pb.gz"),
    ]);
  }

  it("finds every event with its unit, and shows the first one's cost by default", async () => {
    const profile = createProfile(
      "count=2 main;work 3000000\ncount=1 main 1000000\nevent=page-faults count=4 main;touch 40",
    );
    expect(await pprof(profile, "-raw")).toContain(
      "samples/count cpu/nanoseconds[dflt] page_faults_samples/count page_faults/count",
    );
    expect(await pprof(profile, "-top")).toMatch(/3ms +75.00%.* work\n +1ms +25.00%.* 4ms +100% +main/);
    expect(await pprof(profile, "-top", "-sample_index=page_faults")).toMatch(/40 +100%.* touch/);
  });

  it("shows the earliest start time and the summed duration, and hides the event comments", async () => {
    const recordings = [
      { startTime: Date.UTC(2026, 2, 4, 12), duration: 1e9, labels: { commit: "abc" } },
      { startTime: Date.UTC(2026, 0, 15, 12), duration: 1.5e9, labels: { commit: "abc" } },
    ];
    const top = await pprof({ ...createProfile("main 1"), recordings }, "-top");
    expect(top).toMatch(/^Time: Jan 1[56], 2026 .*\nDuration: 2.50s/m);
    expect(top).toContain("Label: commit=abc");
    expect(top).not.toContain("perfloom.event");
  });

  it("tells apart two events of one name", async () => {
    const profile = createProfile("event=a main 1\nevent=b other 5");
    const twice = { ...profile, events: [profile.events[0]!, profile.events[0]!] };
    expect(await pprof(twice, "-top", "-sample_index=a_2")).toMatch(/5 +100%.* other/);
  });

  it("filters by process and thread", async () => {
    const profile = createProfile("event=n main 1\nevent=n thread=worker spin 9");
    expect(await pprof(profile, "-top", "-tagfocus=thread=worker")).toMatch(/accounting for 9, 90.00%/);
    expect(await pprof(profile, "-top", "-tagfocus=tid=100")).toMatch(/accounting for 1, 10.00%/);
    expect(await pprof(profile, "-top", "-tagfocus=process=app")).toMatch(/accounting for 10, 100%/);
  });

  it("takes the program for the main binary, with its build id, though a library costs more", async () => {
    const profile = createProfile("/lib/libc.so.6!start;main;/lib/libc.so.6!memcpy 9\n[kernel.kallsyms]!idle 50");
    const header = `File: app\nBuild ID: ${profile.binaries[1]!.buildId}\n`;
    expect(await pprof(profile, "-top")).toContain(header);
  });

  it("leaves names with brackets whole, and shows control characters escaped", async () => {
    const names = ["Map<K, V>::get(K)", "[cut stack]", "\x1b[2Jx\ny"];
    const top = await pprof(createProfile([{ frames: names.map((name) => ({ name })), weight: 1 }]), "-top");
    for (const name of [names[0], names[1], "\\x1b[2Jx\\x0ay"]) expect(top).toContain(`  ${name}\n`);
  });

  it("shows whole kernel addresses, both names, start lines, and code from another file", async () => {
    const builder = new ProfileBuilder();
    const { symbols } = builder;
    builder.events.push({ name: "cycles", unit: "count" });
    builder.binaries.push({ kind: "kernel", path: "[kernel.kallsyms]", buildId: "abcd" });
    const func = symbols.function({ name: "f()", linkageName: "_Z1fv", binary: 0, file: symbols.file("f.c"), line: 7 });
    const thread = builder.thread({ pid: 1, tid: 1, name: "t", processName: "t" });
    ["f.c", "table.inc"].forEach((file, index) => {
      const address = addressFromBigInt(0xffffffff81001230n) + index;
      const location = builder.location(0, 0x1230 + index, address, symbols.frame(func, symbols.file(file), 9));
      builder.addSamples(0, thread, builder.stack(NONE, location), 1, 1);
    });
    const raw = await pprof(builder.finish(), "-raw");
    expect(raw).toMatch(/0xffffffff81001230 M=1 f\(\) f.c:9(:0)? s=7\(_Z1fv\)/);
    expect(raw).toMatch(/0xffffffff81001231 M=1 f\(\) table.inc:9(:0)? s=0\(_Z1fv\)/);
    expect(raw).toContain("0xffffffff81001000/0xffffffff81002000/0x1000 [kernel.kallsyms] abcd [FN][FL][LN][IN]");
  });

  it("reads a profile with no samples", async () => {
    expect(await pprof(new ProfileBuilder().finish(), "-raw")).toContain("samples/count");
  });
});
