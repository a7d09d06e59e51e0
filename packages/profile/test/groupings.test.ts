import { basename } from "node:path";
import { anyStacks, computeReferenceCosts, createProfile, type TestFrame, type TestStack } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createPathShortener, type Grouping, summarize, summarizeCallTree, summarizeSelfCosts } from "../src/index.ts";

type GetName = (frame: TestFrame, stack: TestStack) => string;

const renameFrames = (stacks: TestStack[], getName: GetName) =>
  stacks.map((stack) => ({ ...stack, frames: stack.frames.map((frame) => ({ name: getName(frame, stack) })) }));

test.each<[Grouping[], GetName]>([
  [["file"], (frame) => frame.file ?? basename(frame.binary!)],
  [["comm", "dso"], (frame, stack) => `${stack.thread} ${basename(frame.binary!)}`],
  [["comm", "dso", "function"], (frame, stack) => `${stack.thread} ${basename(frame.binary!)} ${frame.name}`],
  [["label:host", "function"], (frame) => `(none) ${frame.name}`],
])("rows by %j equal a plain count over the stacks", async (by, getName) => {
  await fc.assert(
    fc.property(anyStacks, (stacks) => {
      const profile = createProfile(stacks);
      const expected = computeReferenceCosts(renameFrames(stacks, getName));
      const { rows } = summarize(profile, { by }).events[0]!;
      expect(new Map(rows.map(({ name, self, total, samples }) => [name, { self, total, samples }]))).toEqual(expected);
      const selfRows = summarizeSelfCosts(profile, { by }).events[0]!.rows;
      expect(new Map(selfRows.map(({ name, self }) => [name, self]))).toEqual(
        new Map([...expected].filter(([, { self }]) => self > 0).map(([name, { self }]) => [name, self])),
      );
    }),
  );
});

test("a filter removes rows, and changes neither the others nor the event's total", async () => {
  await fc.assert(
    fc.property(anyStacks, (stacks) => {
      const only = {
        binary: ({ path }: { path: string }) => path.endsWith(".so"),
        thread: ({ name }: { name: string }) => name === "io",
      };
      const { rows, period } = summarize(createProfile(stacks), { only }).events[0]!;
      const { event } = stacks[0]!;
      const expected = computeReferenceCosts(
        stacks.filter(({ thread }) => thread === "io"),
        event,
      );
      expect(new Map(rows.map(({ name, self, total, samples }) => [name, { self, total, samples }]))).toEqual(
        new Map([...expected].filter(([name]) => name.startsWith("libx"))),
      );
      expect(period).toBe(stacks.reduce((sum, stack) => sum + (stack.event === event ? stack.weight : 0), 0));
    }),
  );
});

test.each(["top-down", "bottom-up"] as const)("a %s tree has each path that reaches the limit", async (direction) => {
  await fc.assert(
    fc.property(anyStacks, fc.constantFrom(0, 0.2), (stacks, minFraction) => {
      const totals = new Map<string, number>();
      for (const { frames, weight } of stacks.filter(({ event }) => event === stacks[0]!.event)) {
        const names = (direction === "top-down" ? frames : frames.toReversed()).map(({ name }) => name);
        for (const path of names.map((_, index) => names.slice(0, index + 1).join(";")))
          totals.set(path, (totals.get(path) ?? 0) + weight);
      }
      const { rows, period } = summarizeCallTree(createProfile(stacks), { direction, minFraction }).events[0]!;
      const path: string[] = [];
      const actual = rows.map(({ name, depth, total }) => {
        path.splice(depth, path.length, name);
        return [path.join(";"), total] as const;
      });
      expect(actual.sort()).toEqual([...totals].filter(([, total]) => total >= minFraction * period).sort());
    }),
  );
});

test("a short path has as many components as tell it apart", () => {
  const paths = ["/p/src/net/mod.rs", "/p/src/io/mod.rs", "/std/src/io/mod.rs", "/p/src/main.rs", "io/mod.rs"];
  expect(paths.map(createPathShortener(paths))).toEqual([
    "net/mod.rs",
    "p/src/io/mod.rs",
    "std/src/io/mod.rs",
    "main.rs",
    "io/mod.rs",
  ]);
});
