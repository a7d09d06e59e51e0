import { existsSync, readdirSync } from "node:fs";
import { cliPath, getSharedPath, isMissingPrerequisite, runUnchecked } from "@perfloom/testing";
import { describe, expect, test } from "vitest";

const CASES_DIRECTORY = getSharedPath("cases");

/** The cases in its subdirectories that must pass, with the programs that each runs. */
const NESTED_CASES: [subdirectory: string, name: string, programs: string[]][] = [
  ["toolchains", "patched-executable", ["gcc", "patchelf"]],
  ["toolchains", "shifted-debug-file", ["gcc"]],
  ["toolchains", "folded-functions", ["gcc", "ld.gold"]],
  ["toolchains", "go-stack-switch", ["go"]],
  ["toolchains", "go-stripped", ["go"]],
  ["toolchains", "ocaml-names", ["gcc"]],
  ["toolchains", "d-names", ["gcc"]],
  ["toolchains", "i386-dwarf", ["gcc", "/usr/lib32/libc.so.6"]],
  ["toolchains", "archive-library", ["gcc"]],
  ["toolchains", "huge-page-text", ["gcc"]],
  ["toolchains", "namespace-perf-map", ["gcc", "unshare"]],
  ["toolchains", "fiber-root", ["gcc"]],
  ["toolchains", "assembly-labels", ["gcc"]],
  ["runtimes", "js-maglev", ["node"]],
  ["runtimes", "js-namesakes", ["node"]],
  ["runtimes", "wasm-modules", ["node"]],
  ["runtimes", "python-fork", [process.env.PYTHON313 ?? "$PYTHON313"]],
  ["runtimes", "source-map-redeploy", ["node"]],
];

function expectCaseToPass(directory: string, name: string): void {
  const tool = `"${process.execPath}" "${cliPath}"`;
  const { stdout, stderr } = runUnchecked("python3", [
    `${CASES_DIRECTORY}/run`,
    "--dir",
    directory,
    "--tool",
    tool,
    name,
  ]);
  expect(stdout + stderr).toBe(`pass ${name}\n1 passed, 0 failed\n`);
}

const isSkipped = isMissingPrerequisite(
  CASES_DIRECTORY,
  "perf",
  "python3",
  "gcc",
  "clang",
  "ld.lld",
  "rustc",
  "eu-strip",
);
const topLevelCases = isSkipped
  ? ["every case"]
  : readdirSync(CASES_DIRECTORY).filter((name) => existsSync(`${CASES_DIRECTORY}/${name}/record`));

describe.skipIf(isSkipped)("end-to-end cases", () => {
  test.each(topLevelCases)("%s", (name) => expectCaseToPass(CASES_DIRECTORY, name));

  for (const [subdirectory, name, programs] of NESTED_CASES) {
    test.skipIf(isMissingPrerequisite(...programs))(`${subdirectory}/${name}`, () =>
      expectCaseToPass(`${CASES_DIRECTORY}/${subdirectory}`, name),
    );
  }
});
