import { createTemporaryDirectory } from "@perfloom/testing";
import { expect, test } from "vitest";
import { findViolations } from "../violations.mjs";

function check(name: string, dependencies: string[], sources: Record<string, string>): string[] {
  const manifest = { dependencies: Object.fromEntries(dependencies.map((dependency) => [dependency, "*"])) };
  const files = Object.entries(sources).map(([path, text]) => [`${name}/src/${path}`, text]);
  return findViolations(
    createTemporaryDirectory({ [`${name}/package.json`]: JSON.stringify(manifest), ...Object.fromEntries(files) }),
  );
}

test("accepts the base packages, and Node's modules behind the /node entry", () => {
  const sources = { "index.ts": 'import "@perfloom/bytes";', "node/index.ts": 'import "node:fs";' };
  expect(check("perf-format", ["@perfloom/bytes"], sources)).toEqual([]);
});

test.each([
  ["against the flow", ["@perfloom/replay"], 'await import("@perfloom/replay");', /may not import @perfloom\/replay/],
  ["around the rules", [], 'import "../../replay/src/index.ts";', /reaches outside/],
  ["of something undeclared", [], 'import type { X } from "left-pad";', /left-pad, which is no dependency/],
  ["of Node into a browser entry", [], 'import "node:fs";', /must run in a browser/],
  [
    "that closes a cycle",
    [],
    'import type { X } from "./index.ts";',
    /cycle: src\/index.ts -> src\/inner.ts -> src\/index.ts/,
  ],
  ["that is missing", ["left-pad"], "", /does not use its dependency left-pad/],
])("rejects an import %s", (_, dependencies, source, expected) => {
  const sources = { "index.ts": 'export * from "./inner.ts";', "inner.ts": source };
  expect(check("perf-format", dependencies, sources)).toEqual([expect.stringMatching(expected)]);
});

test("rejects a test that imports a helper of another package", () => {
  const sources = { "index.ts": "", "../test/a.test.ts": 'import "../../elf/test/helpers.ts";' };
  expect(check("perf-format", [], sources)).toEqual([expect.stringMatching(/move that to tools\/testing/)]);
});
