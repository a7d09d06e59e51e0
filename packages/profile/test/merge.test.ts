import { type Binary, BranchKind, type Diagnostics, NONE, type Profile } from "@perfloom/records";
import { anyStacks, computeReferenceCosts, createProfile } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type BinaryFinder, mergeProfiles, ProfileBuilder, ProfileMerger, summarize } from "../src/index.ts";

/** A profile of addresses, with a sample, a branch and a range in each binary. */
function addresses(binaries: Binary[], diagnostics: Partial<Diagnostics> = {}): Profile {
  const builder = new ProfileBuilder();
  builder.events.push({ name: "cycles", unit: "count" });
  builder.binaries.push(...binaries);
  const thread = builder.thread({ pid: 1, tid: 1, name: "app", processName: "app" });
  binaries.forEach((_, binary) => {
    const [from, to] = [builder.location(binary, 16), builder.location(binary, 32)];
    builder.addSamples(0, thread, builder.stack(builder.stack(NONE, from), to), 1, 10);
    builder.addBranches(from, to, 3, 1, 2, BranchKind.CALL);
    builder.addRanges(from, to, 4, 40, 2);
  });
  return builder.finish(diagnostics);
}

const elf = (path: string, more: Partial<Binary> = {}): Binary => ({ kind: "elf", path, ...more });
const at = (writtenAt: number) => ({ origin: { hostname: "here", writtenAt } });

describe("symbolized profiles", () => {
  test("merge to the sum of their stacks, whatever addresses they used", async () => {
    await fc.assert(
      fc.property(fc.array(anyStacks, { minLength: 1, maxLength: 4 }), (parts) => {
        const { events } = summarize(mergeProfiles(parts.map((stacks) => createProfile(stacks))));
        expect(events).toHaveLength(new Set(parts.flat().map((stack) => stack.event)).size);
        for (const { name, rows } of events) {
          const costs = rows.map(({ name, self, total, samples }) => [name, { self, total, samples }] as const);
          expect(new Map(costs)).toEqual(computeReferenceCosts(parts.flat(), name));
        }
      }),
    );
  });

  test("grow no table as copies are added", () => {
    const sizes = (profile: Profile) => Object.values(profile).map((table) => table.length);
    const copy = () => createProfile("main@a.c:1;+f@a.h:2;/jit-1.dump!g 2\nthread=io main@a.c:3");
    expect(sizes(mergeProfiles(Array.from({ length: 50 }, copy)))).toEqual(sizes(copy()));
  });

  test("keep their frames beside profiles of addresses and empty ones", () => {
    const empty = mergeProfiles([]);
    expect(mergeProfiles([empty, addresses([elf("/a")]), empty]).samples.length).toBe(1);
    expect([...mergeProfiles([empty, createProfile("a"), addresses([elf("/a")])]).locations.frame]).toEqual([
      0,
      NONE,
      NONE,
    ]);
  });
});

describe("profiles of addresses", () => {
  const kernel = (address: number, symbol = "_text"): Binary => ({
    kind: "kernel",
    path: "k",
    buildId: "aa",
    anchor: { address, symbol },
  });
  const inode = { major: 8, minor: 1, number: 77 };

  test.each<[string, Binary, Binary, number]>([
    ["one build at two paths", elf("/a", { buildId: "ab12" }), elf("/b", { buildId: "ab12" }), 1],
    ["an id and its padded form", elf("/a", { buildId: "ab12" }), elf("/a", { buildId: "ab12".padEnd(40, "0") }), 1],
    ["two builds at one path", elf("/a", { buildId: "ab12" }), elf("/a", { buildId: "cd34" }), 2],
    ["no id, at different times", elf("/a", { inode, ...at(1) }), elf("/a", { inode, ...at(2) }), 2],
    ["no id, at unknown times", elf("/a"), elf("/a"), 2],
    ["no id, in one recording given twice", elf("/a", at(1)), elf("/a", at(1)), 1],
    ["one kernel in two boots", kernel(0x1000), kernel(0x9000), 1],
    ["one kernel counted from different symbols", kernel(0x1000), kernel(0x1000, "_stext"), 2],
    [
      "anonymous code under a reused pid",
      { kind: "anonymous", path: "//anon", pid: 1, ...at(1) },
      { kind: "anonymous", path: "//anon", pid: 1, ...at(2) },
      2,
    ],
    [
      "unknown code",
      { kind: "unknown", path: "[unknown]", ...at(1) },
      { kind: "unknown", path: "[unknown]", ...at(2) },
      1,
    ],
  ])("%s", (_, first, second, count) => {
    const merged = mergeProfiles([addresses([first]), addresses([second])]);
    expect([merged.binaries.length, merged.samples.length]).toEqual([count, count]);
  });

  test("binaries with no id are joined exactly when the same file is found for them", async () => {
    const finder: BinaryFinder = {
      image: async ({ path, origin }) => (origin!.writtenAt! < 3 ? { problem: "changed" } : { path, buildId: "ab12" }),
    };
    const merger = new ProfileMerger();
    for (const time of [1, 2, 3, 4, 5]) await merger.addChecked(addresses([elf("/a", at(time))]), finder);
    await merger.addChecked(addresses([elf("/b", { buildId: "ab12", ...at(6) })]), finder);
    expect([...merger.finish().samples.count]).toEqual([2, 4]);
  });

  test("a copy that can be found stands for one that is gone", async () => {
    const finder: BinaryFinder = {
      image: async ({ path, buildId }) => (path === "/kept" ? { path, buildId } : { problem: "missing" }),
    };
    const merger = new ProfileMerger();
    for (const path of ["/gone", "/kept", "/lost"])
      await merger.addChecked(addresses([elf(path, { buildId: "ab" })]), finder);
    expect(merger.finish().binaries).toMatchObject([{ path: "/kept" }]);
  });

  test("branches, ranges and diagnostics are summed", () => {
    const [a, b] = [elf("/a", { buildId: "aa" }), elf("/b", { buildId: "bb" })];
    const missing = (binary: number) => [{ binary, code: "missing" as const, detail: "no file" }];
    const { branches, ranges, locations, diagnostics } = mergeProfiles([
      addresses([a, b], {
        lostSamples: 1,
        stackEnds: { root: 2 },
        parseErrors: [{ code: "truncated", message: "x" }],
        frequency: 999,
        binaries: missing(1),
      }),
      addresses([b], {
        lostSamples: 2,
        stackEnds: { root: 1, "no-rules": 4 },
        minRunningFraction: 0.5,
        binaries: missing(0),
      }),
    ]);
    expect([...branches.count, ...ranges.cycles]).toEqual([3, 6, 40, 80]);
    expect([...branches.kind]).toEqual([BranchKind.CALL, BranchKind.CALL]);
    expect([locations.binary[branches.to[1]!], locations.offset[branches.to[1]!]]).toEqual([1, 32]);
    expect(diagnostics).toMatchObject({
      lostSamples: 3,
      stackEnds: { root: 3, "no-rules": 4 },
      parseErrors: [{ code: "truncated", message: "x" }],
      frequency: 999,
      minRunningFraction: 0.5,
      binaries: missing(1),
    });
  });
});

test("an event that one recording holds twice stays two events", () => {
  const twice = {
    ...createProfile("event=a f 1\nevent=b f 10"),
    events: Array(2).fill({ name: "cycles", unit: "count" }),
  };
  expect(summarize(mergeProfiles([twice, twice])).events.map((event) => event.period)).toEqual([2, 20]);
});

test("CPU time from another tool joins a recording's clock, but two clocks of perf stay apart", () => {
  const create = (name, format) => ({
    ...createProfile("main 1"),
    recordings: [{ format, labels: {} }],
    events: [{ name, unit: "nanoseconds" }],
  });
  const [imported, user, task] = [
    create("cpu-clock", "pprof"),
    create("cpu-clock:u", "perf.data"),
    create("task-clock", "perf.data"),
  ];
  const getPeriods = (...profiles) => summarize(mergeProfiles(profiles)).events.map((event) => event.period);
  expect(getPeriods(imported, user, user)).toEqual([3]);
  expect(getPeriods(user, imported, task)).toEqual([2, 1]);
});
