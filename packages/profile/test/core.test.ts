import { NONE } from "@perfloom/records";
import { anyStacks, computeReferenceCosts, createProfile, listStacks } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  amountsOf,
  binaryName,
  inlineChains,
  ProfileBuilder,
  shownFunctions,
  totalByStack,
  walkCalls,
} from "../src/index.ts";

describe("ProfileBuilder", () => {
  test("gives equal things one row, and sums what is added to it", () => {
    const builder = new ProfileBuilder();
    const thread = { pid: 1, tid: 2, name: "a", processName: "a" };
    expect([thread, { ...thread, name: "b" }, { ...thread }].map((row) => builder.thread(row))).toEqual([0, 1, 0]);
    const [from, to] = [builder.location(0, 16), builder.location(1, 16)];
    for (let round = 0; round < 2; round++) {
      builder.addSamples(0, 0, builder.stack(builder.stack(NONE, from), to), 1, 250);
      builder.addBranches(from, to, 3, 1, 2);
      builder.addRanges(from, from, 4, 40, 2);
    }
    const { stacks, samples, branches, ranges } = builder.finish();
    expect([...stacks.parent]).toEqual([NONE, 0]);
    expect([...samples.count, ...samples.period]).toEqual([2, 500]);
    expect([...branches.count, ...branches.mispredicted, ...branches.predicted]).toEqual([6, 2, 4]);
    expect([...ranges.count, ...ranges.cycles, ...ranges.timedCount]).toEqual([8, 80, 4]);
  });

  test("keeps every offset exactly, as its tables grow", async () => {
    await fc.assert(
      fc.property(fc.uniqueArray(fc.maxSafeInteger(), { maxLength: 3000, size: "max" }), (offsets) => {
        const builder = new ProfileBuilder();
        for (const offset of [...offsets, ...offsets]) builder.location(7, offset);
        const { locations } = builder.finish();
        expect([...locations.offset]).toEqual(offsets);
        expect([...locations.binary]).toEqual(offsets.map(() => 7));
      }),
      { numRuns: 10 },
    );
  });

  test("a location keeps its first frame, unless the frame is asked to count", () => {
    const builder = new ProfileBuilder();
    expect([5, 6].map((frame) => builder.location(0, 16, 16, frame))).toEqual([0, 0]);
    expect([5, 6, 5].map((frame) => builder.locationWithFrame(0, 32, 32, frame))).toEqual([1, 2, 1]);
    expect([...builder.finish().locations.frame]).toEqual([5, 5, 6]);
  });
});

test("test profiles hold what their text says", () => {
  const [stack] = listStacks(
    createProfile("event=cycles thread=io count=2 main@a.c:7;+put(int, char)@b.h:3;/c.so!write 50"),
  );
  expect(stack).toEqual({
    event: "cycles",
    thread: "io",
    count: 2,
    weight: 50,
    frames: [
      { name: "main", file: "a.c", line: 7, binary: "/bin/app", inlined: false },
      { name: "put(int, char)", file: "b.h", line: 3, binary: "/bin/app", inlined: true },
      { name: "write", file: undefined, line: 0, binary: "/c.so", inlined: false },
    ],
  });
  expect(computeReferenceCosts("a;b;a 5\ncount=1 a;b 2").get("b")).toEqual({ self: 2, total: 7, samples: 1 });
});

test("walkCalls enters every function, with its caller and how often it is on the stack", () => {
  const profile = createProfile("a;+b;a;c\nd");
  const chains = inlineChains(profile);
  const nameAt = (site: number) => profile.functions.name[chains.function[site]!] ?? "";
  const visits: string[] = [];
  walkCalls(profile, chains, (_, caller, site, depth) => visits.push(`${nameAt(caller)}>${nameAt(site)}${depth}`));
  expect(visits).toEqual([">a1", "a>b1", "b>a2", "a>c1", ">d1"]);
});

test("the visits of depth 1 add up to each function's total cost", async () => {
  await fc.assert(
    fc.property(anyStacks, (stacks) => {
      const profile = createProfile(stacks);
      const chains = inlineChains(profile);
      const totals = totalByStack(profile, amountsOf(profile, "period", 0));
      const sums = new Map<string, number>();
      walkCalls(profile, chains, (stack, _, site, depth) => {
        const name = profile.functions.name[chains.function[site]!]!;
        if (depth === 1 && totals[stack]) sums.set(name, (sums.get(name) ?? 0) + totals[stack]);
      });
      expect(sums).toEqual(new Map([...computeReferenceCosts(stacks)].map(([name, { total }]) => [name, total])));
    }),
  );
});

test("inlineChains rejects a profile of addresses", () => {
  const builder = new ProfileBuilder();
  builder.location(0, 16);
  expect(() => inlineChains(builder.finish())).toThrow(expect.objectContaining({ code: "not-symbolized" }));
});

test("functions are shown as one across the dumps of a JIT, but not across files or libraries", () => {
  const profile = createProfile("/jit-1.dump!f@a.js\n/jit-2.dump!f@a.js\n/jit-2.dump!f@b.js\n/x.so!g\n/y.so!g");
  expect([...shownFunctions(profile)]).toEqual([0, 0, 2, 3, 4]);
});

test("binaries have perf's short names", () => {
  expect(binaryName({ kind: "elf", path: "/usr/lib/libc.so.6" })).toBe("libc.so.6");
  expect(binaryName({ kind: "kernel", path: "/boot/vmlinux" })).toBe("[kernel.kallsyms]");
  expect(binaryName({ kind: "vdso", path: "[vdso]" })).toBe("[vdso]");
});
