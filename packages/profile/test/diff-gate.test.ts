import type { Profile } from "@perfloom/records";
import { createProfile } from "@perfloom/testing";
import { describe, expect, test } from "vitest";
import { type DiffOptions, diffProfiles, evaluateGate } from "../src/index.ts";

type Costs = Record<string, number>;

/** A run whose stacks are below `_start;main`. Each `build` has its own build id. */
function createRun(costs: Costs, build: string, factor = 1, diagnostics = {}): Profile {
  const addBinary = (frame: string) => (frame.includes("!") ? frame : `/${build}/app!${frame}`);
  const lines = Object.entries(costs).map(
    ([stack, cost]) => `${`_start;main;${stack}`.split(";").map(addBinary).join(";")} ${Math.round(cost * factor)}`,
  );
  return createProfile(lines, diagnostics);
}

const setCommand = (profile: Profile, command: string): Profile => ({
  ...profile,
  recordings: [{ labels: {}, commandLine: `perf record ${command}`.split(" ") }],
});

/** The status, then each cause's name or each reason's code. */
function summarizeGate(before: Profile | Profile[], after: Profile | Profile[], options?: DiffOptions): string[] {
  const { status, causes, reasons } = evaluateGate(diffProfiles(before, after, options), 0.1);
  return [status, ...causes.map(({ row }) => row.name), ...reasons.map(({ code }) => code)];
}

const compareCosts = (before: Costs, after: Costs) => summarizeGate(createRun(before, "old"), createRun(after, "new"));

const EVEN = { a: 4000, b: 3000, c: 5000, d: 4000 };
const OLD = createRun(EVEN, "old");

describe("a dominant function", () => {
  test.each([{}, { a: 30 }, { a: 4, b: 3, c: 4, d: 2 }, { a: 300, b: 300 }])("that doubles beside %j fails", (rest) => {
    expect(compareCosts({ hot: 970, ...rest }, { hot: 1940, ...rest })).toEqual(["failed", "hot"]);
    expect(compareCosts({ hot: 1940, ...rest }, { hot: 970, ...rest })).toEqual(["passed"]);
    expect(compareCosts({ hot: 970, ...rest }, { hot: 1030, ...rest })).toEqual(["passed"]);
  });

  test("that doubles the work of its callees is the one cause", () => {
    const createCosts = (cost: number) => ({ "hot;a": cost, "hot;b": cost, "hot;c": cost, rest: 100 });
    expect(compareCosts(createCosts(1000), createCosts(2000))).toEqual(["failed", "hot"]);
  });

  test("does not confirm the length of a longer run by itself", () => {
    const before = setCommand(createRun({ hot: 1000 }, "old"), "-- ./app 1");
    const after = setCommand(createRun({ hot: 2000 }, "new"), "-- ./app 2");
    expect(summarizeGate(before, after)).toEqual(["inconclusive", "unexplained-growth"]);
    expect(summarizeGate(before, after, { scale: 2 })).toEqual(["passed"]);
  });
});

describe("a run that costs more in every function", () => {
  const longer = createRun(EVEN, "new", 1.5);

  test.each([
    ["./app 100", "./app 100", "inconclusive"],
    ["-F 99 -o 1 old/app 100", "-F 999 -o 2 new/app 100", "inconclusive"],
    ["./app 100", "./app 150", "passed"],
    ["-p 7 -- sleep 10", "-p 8 -- sleep 10", "inconclusive"],
    ["-p 7 sleep 10", "-p 7 sleep 15", "passed"],
  ])("recorded with %s and then %s is %s", (oldCommand, newCommand, expected) => {
    expect(summarizeGate(setCommand(OLD, oldCommand), setCommand(longer, newCommand))[0]).toBe(expected);
  });

  test("is decided by the scale option", () => {
    expect(summarizeGate(OLD, longer)).toEqual(["inconclusive", "unexplained-growth"]);
    expect(summarizeGate(OLD, longer, { scale: "auto" })).toEqual(["passed"]);
    expect(summarizeGate(OLD, longer, { scale: 1 })).toEqual(["failed", "main"]);
  });

  test("by 14% is within a machine's variation, unless repeated runs are more stable than that", () => {
    const createRuns = (build: string, mean: number) => [0.99, 1, 1.01].map((by) => createRun(EVEN, build, mean * by));
    expect(summarizeGate(OLD, createRun(EVEN, "new", 1.14))).toEqual(["passed"]);
    expect(summarizeGate(createRuns("old", 1), createRuns("new", 1.14))[0]).toBe("inconclusive");
    expect(summarizeGate(createRuns("old", 1), createRuns("new", 1.04))).toEqual(["passed"]);
  });
});

test.each([
  ["too-few-samples", createRun(EVEN, "new", 0.002)],
  ["lost-samples", createRun(EVEN, "new", 1, { lostSamples: 4000 })],
  ["lost-samples", createRun(EVEN, "new", 1, { throttledSamples: 4000 })],
  ["incomplete-input", createRun(EVEN, "new", 0.5, { parseErrors: [{ code: "truncated", message: "truncated" }] })],
])("the gate is inconclusive with %s on either side", (code, profile) => {
  expect(summarizeGate(OLD, profile)).toEqual(["inconclusive", code]);
  expect(summarizeGate(profile, OLD)).toEqual(["inconclusive", code]);
});

test("the gate is inconclusive if a transform leaves a side empty, or a run's first event is not compared", () => {
  const renamed = createRun({ a: 4000, renamed: 3000, c: 5000, d: 4000 }, "new");
  expect(summarizeGate(OLD, renamed, { focus: "b" })).toEqual(["inconclusive", "too-few-samples"]);
  const [both, one] = [createProfile("f 500\nevent=faults f 500"), createProfile("event=faults f 500")];
  expect(summarizeGate(both, one)).toEqual(["inconclusive", "different-events"]);
  expect(summarizeGate(both, one, { event: "faults" })).toEqual(["passed"]);
});

test("the gate is inconclusive if a heavy function doubles on too few samples to be significant", () => {
  const rest = { a: 40, b: 40, c: 40 };
  expect(compareCosts({ f: 20, ...rest }, { f: 40, ...rest })).toEqual(["inconclusive", "unresolved-function"]);
});

test("a burst in one kernel function passes", () => {
  const clear = "a;[kernel.kallsyms]!clear";
  expect(compareCosts({ ...EVEN, [clear]: 5 }, { ...EVEN, [clear]: 2400 })).toEqual(["passed"]);
});

test("unnamed code is tolerated in an unchanged library, but not in the rebuilt program", () => {
  const compareUnnamed = (frame: string) => {
    const [before, after] = ["old", "new"].map((build) => {
      const profile = createRun({ ...EVEN, [frame]: 8000 }, build);
      const linkageName = profile.functions.name.map((name) => (name === "x+0x10" ? "" : name));
      return { ...profile, functions: { ...profile.functions, linkageName } };
    });
    return summarizeGate(before!, after!);
  };
  expect(compareUnnamed("/libc.so!x+0x10")).toEqual(["passed"]);
  expect(compareUnnamed("x+0x10")).toEqual(["inconclusive", "no-names"]);
});

describe("causes", () => {
  const listCauses = (before: Costs, after: Costs) =>
    evaluateGate(diffProfiles(createRun(before, "old"), createRun(after, "new")), 0.1).causes.map(
      ({ row, callers, callees }) => [row.name, ...[callers, callees].map((rows) => rows.map(({ name }) => name))],
    );

  test("each has its callers, innermost first, under recursion too", () => {
    const createCosts = (cost: number) => ({ ...EVEN, "x;y;x;leaf": 2 * cost, "z;other": cost });
    expect(listCauses(createCosts(2000), createCosts(4000))).toEqual([
      ["leaf", ["x", "y", "main", "_start"], []],
      ["other", ["z", "main", "_start"], []],
    ]);
  });

  test("a shared helper that grew under one caller is that caller's regression", () => {
    const createCosts = (cost: number) => ({ "a;copy": 4000, "b;copy": 4000, "c;copy": cost, d: 4000, e: 4000 });
    expect(listCauses(createCosts(2000), createCosts(6000))).toEqual([["c", ["main", "_start"], ["copy"]]]);
  });
});

test("imported CPU time compares with any of perf's CPU clocks", () => {
  const recorded = createProfile("event=task-clock f 500");
  const imported: Profile = { ...createProfile("[unknown]!f 500"), recordings: [{ labels: {}, format: "pprof" }] };
  expect([summarizeGate(imported, recorded), summarizeGate(recorded, imported)]).toEqual([["passed"], ["passed"]]);
  expect(() => diffProfiles(createProfile("f 500"), recorded)).toThrow("no event in common");
});

describe("profiles that lack sample counts", () => {
  /** Every stack has the count 1, and `cost * weight` as its cost. */
  const createImported = (costs: Costs, unit: string, weight: number): Profile => ({
    ...createProfile(Object.entries(costs).map(([name, cost]) => `count=1 [unknown]!${name} ${cost * weight}`)),
    events: [{ name: "space", unit, lacksSampleCounts: true }],
  });

  test.each([
    ["count", 1],
    ["count", 250_000],
    ["bytes", 524_288],
  ])("have their sampling error estimated, in %s at %d a sample", (unit, weight) => {
    const compareImported = (changes: Costs) =>
      summarizeGate(
        createImported({ ...EVEN, rare: 1, light: 3 }, unit, weight),
        createImported({ ...EVEN, rare: 1, light: 3, ...changes }, unit, weight),
      );
    expect(compareImported({ b: 4500 })).toEqual(["failed", "b"]);
    expect(compareImported({ light: 9 })).toEqual(["passed"]);
  });

  test("are not compared across units", () => {
    const [bytes, counts] = [createImported(EVEN, "bytes", 1), createImported(EVEN, "count", 1)];
    expect(() => diffProfiles(bytes, counts)).toThrow("(old: space in bytes; new: space in count)");
  });
});
