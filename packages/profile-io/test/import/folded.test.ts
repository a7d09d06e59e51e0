import { findings } from "@perfloom/profile";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { detectImportFormat } from "../../src/import/index.ts";
import { checkMutations, getStackWeights, importAs } from "./support.ts";

const TEXT = "main;parse;std::map<int, int>::find 30\nmain;parse 12\nmain;größe 5\nmain;parse 1\n";
const WEIGHTS = { "main;parse;std::map<int, int>::find": 30, "main;parse": 13, "main;größe": 5 };

test.each([
  ["plain", TEXT],
  ["CRLF", TEXT.replaceAll("\n", "\r\n")],
  ["CR", TEXT.replaceAll("\n", "\r")],
  ["a byte order mark", `\ufeff${TEXT}`],
  ["no final line end", TEXT.trim()],
  ["tabs and padding", TEXT.replaceAll(/ (\d+)\n/g, "\t $1  \n  ")],
  ["comments and empty lines", `# written in 2024\n\n#comment\n${TEXT}\n\n`],
  ["a semicolon after the last frame", TEXT.replaceAll(/ (\d+)\n/g, "; $1\n")],
])("reads %s", (_, text) => {
  expect(getStackWeights(importAs("folded", text))).toEqual(WEIGHTS);
});

test("weights are no sample counts, so a small total is no finding", () => {
  const profile = importAs("folded", "a;b 0.5\na;[unknown] 1e+01\n");
  expect(getStackWeights(profile)).toEqual({ "a;b": 0.5, "a;[unknown]": 10 });
  expect(profile.events).toEqual([{ name: "samples", unit: "count", lacksSampleCounts: true }]);
  expect(findings(profile)).toEqual([]);
});

test("a function's annotations do not split it, and mark kernel code", () => {
  const profile = importAs("folded", "run_[j];read_[k] 1\nrun_[i];read_[k] 2\n");
  expect(getStackWeights(profile)).toEqual({ "run;read": 3 });
  expect(profile.binaries.map(({ kind }) => kind)).toEqual(["unknown", "kernel"]);
});

test("any lines give the sums of their weights", async () => {
  const stack = fc.array(fc.constantFrom("a", "ab", "a b", "b", "é"), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(fc.array(fc.tuple(stack, fc.integer({ min: 1, max: 2 ** 40 })), { minLength: 1 }), (lines) => {
      const expected: Record<string, number> = {};
      for (const [names, weight] of lines) expected[names.join(";")] = (expected[names.join(";")] ?? 0) + weight;
      const text = lines.map(([names, weight]) => `${names.join(";")} ${weight}\n`).join("");
      expect(getStackWeights(importAs("folded", text))).toEqual(expected);
    }),
  );
});

test.each([
  ["a;b 1\na;c\n", /line 2 ends in "a;c"/],
  ["a;b 1\na;c 1,234\n", /line 2 ends in "a;c 1,234"/],
  ["a;b 1\na;c -4\n", /line 2 /],
  ["a;b 1 2\na;c 3 4\n", /two weights.*perfloom diff/],
  [`${"a;".repeat(70_000)}a 1\n`, /more than 65,536 frames in one stack/],
])("rejects case %#", (text, message) => {
  expect(() => importAs("folded", text)).toThrow(message);
});

test.each([
  "",
  "hello\n",
  "12\n",
  "# callgrind format\nversion: 1\nevents: Ir\nfn=main\n12 345\n",
  '{"a": 1}',
  "PERFILE2h\0\0\0",
])("does not detect %j", (text) => expect(detectImportFormat(Buffer.from(text))).toBeUndefined());

test("mutations give a profile or a PerfloomError", () => checkMutations("folded", Buffer.from(TEXT)));
