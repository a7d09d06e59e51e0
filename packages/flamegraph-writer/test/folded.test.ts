import { decodeText } from "@perfloom/bytes";
import { ProfileBuilder } from "@perfloom/profile";
import { anyStacks, createProfile, type TestStack } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toFolded, toFoldedText } from "../src/index.ts";

const createStack = (names: string[], rest: Partial<TestStack> = {}): TestStack => ({
  frames: names.map((name) => ({ name })),
  weight: 1,
  ...rest,
});

describe("toFolded", () => {
  it("sums equal lines, gives inlined functions their own frames, and orders by name", () => {
    const profile = createProfile(`
      thread=worker run;spin 7
      main@m.c:1;parse@m.c:5;+peek@m.h:2 10
      main@m.c:2;parse@m.c:6;peek@m.h:2 20
      main@m.c:3 5
      main@m.c:4;emit 1`);
    expect(toFoldedText(profile)).toBe("app;main 5\napp;main;emit 1\napp;main;parse;peek 30\nworker;run;spin 7\n");
  });

  it("weighs by period, in the first event or the one asked for", () => {
    const profile = createProfile("event=cycles count=2 main 9000000000000\nevent=faults count=1 main;touch 3");
    expect(toFoldedText(profile)).toBe("app;main 9000000000000\n");
    expect(toFoldedText(profile, { event: 1 })).toBe("app;main;touch 3\n");
    expect(() => toFolded(profile, { event: 2 })).toThrow(/no event 2/);
  });

  it("keeps separators and control characters in names from acting as such", () => {
    const profile = createProfile([
      createStack(["a;b", "one\ntwo 9", "\x1b[31mré"], { thread: "t;\r" }),
      createStack(["a:b", "one\ntwo 9", "\x1b[31mré"], { thread: "t:\r" }),
      createStack(["f"], { thread: "" }),
    ]);
    expect(toFoldedText(profile)).toBe("f 1\nt:\\x0d;a:b;one\\x0atwo 9;\\x1b[31mré 2\n");
  });

  it("writes nothing for a profile with no samples", () => {
    expect([...toFolded(new ProfileBuilder().finish())]).toEqual([]);
  });

  it("gives chunks of whole lines that stay as they are, and gives them again", () => {
    const callers = Array.from({ length: 300 }, (_, depth) => `caller_${depth}`);
    const leaves = [..."abcdefghij"].flatMap((letter) => callers.slice(200).map((name) => `${letter}_${name}`));
    leaves.push("z".repeat(3_000_000));
    const folded = toFolded(createProfile(leaves.map((leaf) => createStack([...callers, leaf]))));
    const chunks = [...folded].map(decodeText);
    expect(chunks.length).toBeGreaterThan(2);
    expect(chunks.every((chunk) => chunk.endsWith(" 1\n"))).toBe(true);
    expect(chunks.join("") === leaves.map((leaf) => `app;${callers.join(";")};${leaf} 1\n`).join("")).toBe(true);
    expect([...folded]).toHaveLength(chunks.length);
  });

  it("writes each stack's weight, whatever order the stacks came in", async () => {
    await fc.assert(
      fc.property(anyStacks, (given) => {
        const stacks = given.map((stack) => ({ ...stack, event: "cycles" }));
        const weights = new Map<string, number>();
        for (const { thread, frames, weight } of stacks) {
          const path = [thread, ...frames.map((frame) => frame.name)].join(";");
          weights.set(path, (weights.get(path) ?? 0) + weight);
        }
        const expected = [...weights].map(([path, weight]) => `${path} ${weight}\n`).sort();
        expect(toFoldedText(createProfile(stacks))).toBe(expected.join(""));
        expect(toFoldedText(createProfile(stacks.toReversed()))).toBe(expected.join(""));
      }),
    );
  });
});
