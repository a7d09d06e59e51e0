import { isMissingPrerequisite, run } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createCommPredicate, matchesGlob } from "../src/index.ts";

test.skipIf(isMissingPrerequisite("bash"))("globs match as in bash", async () => {
  const anyText = fc.string({ unit: fc.constantFrom(..."abc/."), maxLength: 4 });
  const anyPattern = fc.string({ unit: fc.constantFrom(..."ab/.**?", "[a-b]", "[!a]", "[c.]"), maxLength: 4 });
  const cases = await fc.sample(fc.tuple(anyText, anyPattern), 2000);
  const input = cases.map(([text, pattern]) => `p='${pattern}'; [[ '${text}' == $p ]]; printf $?`).join("\n");
  expect(cases.map(([text, pattern]) => Number(!matchesGlob(text, pattern))).join("")).toBe(run("bash", [], { input }));
});

test("a thread's name also matches itself, and a name that the kernel truncated", () => {
  expect(
    ["pool[1]", "a-very-long-thr", "pool2"].map(createCommPredicate(["pool[1]", "a-very-long-thread-*"])!),
  ).toEqual([true, true, false]);
});
