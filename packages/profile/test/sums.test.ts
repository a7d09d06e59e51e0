import { basename } from "node:path";
import { NONE } from "@perfloom/records";
import { anyStacks, computeReferenceCosts, createProfile, type TestFrame, type TestStack } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  describeFunction,
  type Grouping,
  ProfileBuilder,
  type SummaryRow,
  shapeProfile,
  summarize,
} from "../src/index.ts";

/** The same stacks, with each frame named for the row that it belongs to. */
function renamed(stacks: TestStack[], nameOf: (frame: TestFrame, stack: TestStack) => string): TestStack[] {
  return stacks.map((stack) => ({ ...stack, frames: stack.frames.map((frame) => ({ name: nameOf(frame, stack) })) }));
}

const costsOf = (rows: SummaryRow[], nameOf = (row: SummaryRow) => row.name) =>
  new Map(rows.map((row) => [nameOf(row), { self: row.self, total: row.total, samples: row.samples }]));

const lineOfFrame = (frame: TestFrame) => `${frame.name} ${frame.line || undefined}`;
const lineOfRow = (row: SummaryRow) => `${row.function} ${row.line}`;

describe("summarize", () => {
  test.each<[Grouping, (frame: TestFrame, stack: TestStack) => string]>([
    ["function", (frame) => frame.name],
    ["line", lineOfFrame],
    ["dso", (frame) => basename(frame.binary!)],
    ["comm", (_, stack) => stack.thread!],
    ["thread", (_, stack) => stack.thread!],
  ])("by %s agrees with a plain count in every event", async (by, nameOf) => {
    await fc.assert(
      fc.property(anyStacks, (stacks) => {
        const { events } = summarize(createProfile(stacks), { by });
        expect(events.map((event) => event.name)).toEqual([...new Set(stacks.map((stack) => stack.event))]);
        for (const { name, rows, period } of events) {
          const expected = computeReferenceCosts(renamed(stacks, nameOf), name);
          expect(costsOf(rows, by === "line" ? lineOfRow : undefined)).toEqual(expected);
          expect(rows).toHaveLength(expected.size);
          expect(period).toBe([...expected.values()].reduce((sum, cost) => sum + cost.self, 0));
        }
      }),
    );
  });

  test("puts the heaviest first, by self or total cost", () => {
    const profile = createProfile("main;a 5\nmain;b 3\nmain;b;c 4");
    const names = (sort: "self" | "total") => summarize(profile, { sort }).events[0]!.rows.map((row) => row.name);
    expect(names("self")).toEqual(["a", "c", "b", "main"]);
    expect(names("total")).toEqual(["main", "b", "a", "c"]);
  });

  test("keeps namesakes in other files apart, and says where each is", () => {
    expect(summarize(createProfile("init@/a.c:3 2\n/lib/x.so!init@/b.c:9 1")).events[0]!.rows).toMatchObject([
      { name: "init", binary: "app", file: "/a.c" },
      { name: "init", binary: "x.so", file: "/b.c" },
    ]);
  });

  test("the root of cut stacks is no binary and no line", () => {
    const profile = createProfile("[cut]![cut];f@a.c:1 2");
    expect(summarize(profile, { by: "dso" }).events[0]!.rows).toMatchObject([{ name: "app" }]);
    expect(summarize(profile, { by: "line" }).events[0]!.rows).toMatchObject([{ name: "a.c:1" }]);
  });

  test("needs no names for binaries and threads, and tells threads of one name apart", () => {
    const builder = new ProfileBuilder();
    builder.events.push({ name: "cycles", unit: "count" }, { name: "idle", unit: "count" });
    builder.binaries.push({ kind: "elf", path: "/bin/x" });
    const stack = builder.stack(NONE, builder.location(0, 16));
    for (const tid of [1, 2])
      builder.addSamples(0, builder.thread({ pid: 1, tid, name: "x", processName: "x" }), stack, tid, 10 * tid);
    const rows = (by: Grouping) => summarize(builder.finish(), { by }).events.map((event) => event.rows);
    expect(rows("dso")).toEqual([[{ name: "x", samples: 3, self: 30, total: 30 }], []]);
    expect(rows("comm")).toEqual(rows("dso"));
    expect(rows("thread")[0]).toMatchObject([{ tid: 2 }, { tid: 1 }]);
  });

  test("takes a stack 200,000 frames deep", () => {
    const frames = Array.from({ length: 200_000 }, (_, depth) => ({ name: depth % 2 ? "odd" : "even" }));
    const profile = shapeProfile(createProfile([{ frames, weight: 7 }]), { focus: "odd", splitThreads: true });
    expect(summarize(profile).events[0]!.rows[0]).toMatchObject({ name: "odd", self: 7, total: 7 });
    expect(describeFunction(profile, "odd").events[0]!.rows[0]!.callers).toMatchObject([{ name: "even", total: 7 }]);
  });
});

describe("describeFunction", () => {
  test("counts each caller, callee and line once a sample", async () => {
    await fc.assert(
      fc.property(anyStacks, (stacks) => {
        const { name } = stacks[0]!.frames.at(-1)!;
        const neighbours = (step: number) => {
          const costs = new Map<string, number>();
          for (const { frames, weight } of stacks.filter((stack) => stack.event === stacks[0]!.event)) {
            const others = frames.filter((_, index) => frames[index - step]?.name === name).map((frame) => frame.name);
            for (const other of new Set(others)) costs.set(other, (costs.get(other) ?? 0) + weight);
          }
          return costs;
        };
        const [detail, ...others] = describeFunction(createProfile(stacks), name).events[0]!.rows;
        expect(others).toEqual([]);
        expect(detail).toMatchObject(computeReferenceCosts(stacks).get(name)!);
        expect(new Map(detail!.callers.map((row) => [row.name, row.total]))).toEqual(neighbours(-1));
        expect(new Map(detail!.callees.map((row) => [row.name, row.total]))).toEqual(neighbours(1));
        const lines = [...computeReferenceCosts(renamed(stacks, lineOfFrame))].filter(([key]) => key.startsWith(name));
        expect(costsOf(detail!.lines, lineOfRow)).toEqual(new Map(lines));
      }),
    );
  });

  test("shows namesakes one by one, and asks which is meant of different names", () => {
    const profile = createProfile("a;init@x.c 2\nb;init@y.c 1\nget(int) 1\nget(char) 1\nns::init 1");
    expect(describeFunction(profile, "init").events[0]!.rows).toMatchObject([
      { file: "x.c", callers: [{ name: "a" }] },
      { file: "y.c", callers: [{ name: "b" }] },
    ]);
    expect(() => describeFunction(profile, "get")).toThrow(
      '"get" matches 2 functions, such as "get(int)", "get(char)"',
    );
  });

  test("does not find a function that shaping took away", () => {
    const profile = shapeProfile(createProfile("a;+b 1"), { foldInlined: true });
    expect(() => describeFunction(profile, "b")).toThrow(expect.objectContaining({ code: "no-match" }));
  });
});

test("rows of one name and cost are in the order of their binaries, whichever was sampled first", () => {
  const stacks = ["/libc.so!wake 5", "/app!wake 5"];
  for (const lines of [stacks, stacks.toReversed()]) {
    expect(summarize(createProfile(lines)).events[0].rows.map(({ binary }) => binary)).toEqual(["app", "libc.so"]);
  }
});
