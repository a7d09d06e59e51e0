import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { DiffRow } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

/**
 * The functions alternate and wait on the same kind of arithmetic, so whatever else the machine
 * does slows them alike. A call is several samples long, which keeps the sampling error small.
 */
const SOURCE = `
#include <stdlib.h>
static volatile unsigned long sink;
#define WORK(name, factor) __attribute__((noinline)) void name(long steps) { \\
  unsigned long x = sink; while (steps--) x = x * factor + (x >> 33); sink = x; }
WORK(parse, 6364136223846793005UL)
WORK(layout, 2862933555777941757UL)
WORK(paint, 3202034522624059733UL)
WORK(save, 3935559000370003845UL)
int main(int argc, char **argv) {
  for (int round = atoi(argv[1]); round > 0; round--) {
    parse(1200000); layout(10000 * LAYOUT_PERCENT); paint(800000); save(1000000);
  }
  return 0;
}
`;

const DOMINANT_SOURCE = join(import.meta.dirname, "../../../tools/calibrate/workloads/dominant.c");
/** The recordings take about 15 s of CPU time, and a loaded machine multiplies that. */
const SETUP_TIMEOUT_MS = 600_000;
const SAME_RUNS = [0, 1, 2, 3, 4];

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("perfloom diff", () => {
  let cwd: string;
  beforeAll(() => {
    cwd = createTemporaryDirectory({
      "old.folded": "main;a 900\nmain;b 700\nmain;c 800\n",
      "new.folded": "main;a 900\nmain;b 1400\nmain;c 800\n",
      "old/app.c": SOURCE,
      "new/app.c": `\n\nint shifts_the_code(void) { return 1; }\n${SOURCE}`,
    });
    const record = `${PERF_RECORD} -F 3999 -g`;
    shell(
      `gcc -O1 -g -fno-omit-frame-pointer -DLAYOUT_PERCENT=100 old/app.c -o old/app
       gcc -O1 -g -fno-omit-frame-pointer -DLAYOUT_PERCENT=120 new/app.c -o new/app-2
       for n in ${SAME_RUNS.join(" ")}; do ${record} -o same$n.data old/app $((400 - 60 * n)); done
       ${record} -o slow.data new/app-2 600
       ${record} -o slow-again.data new/app-2 300
       ${record} -o short.data old/app 10
       gcc -O1 -DLAYOUT_PERCENT=100 old/app.c -o lost && ${record} -o lost.data ./lost 30 && cp new/app-2 lost
       for hot in 50 100; do
         gcc -O0 -g -DHOT_PERCENT=$hot -DREST_PERCENT=50 "${DOMINANT_SOURCE}" -o hot$hot
         ${PERF_RECORD} -g -o hot$hot.data ./hot$hot
       done
       ${record} -o tiny.data old/app 1
       perf record -q -N -e page-faults -c 1 -o faults.data old/app 1`,
      cwd,
    );
  }, SETUP_TIMEOUT_MS);

  const runDiff = (...args: string[]) => perfloom(["diff", ...args], { cwd });

  test("names a planted slowdown of 20% first, in a rebuilt binary and a longer run", () => {
    const { status, stdout, stderr } = runDiff("same0.data", "slow.data", "--json", "--fail-above", "10");
    const { rows, regressions } = JSON.parse(stdout) as { rows: DiffRow[]; regressions: string[] };
    expect(rows[0]).toMatchObject({ name: "layout", verdict: "slower" });
    expect(rows[0]!.self.relative).toBeCloseTo(0.2, 1);
    expect(regressions).toEqual(["layout"]);
    expect(stderr).toMatch(/1 function got slower by more than 10%:\n {2}layout: \+\d\d\.\d%/);
    expect(status).toBe(1);
  });

  test("fails none of ten pairs of runs of one program, even with no margin", () => {
    const pairs = SAME_RUNS.flatMap((a) => SAME_RUNS.slice(a + 1).map((b) => ((a + b) % 2 ? [a, b] : [b, a])));
    const statuses = pairs.map(([a, b]) => runDiff(`same${a}.data`, `same${b}.data`, "--fail-above", "0").status);
    expect(statuses).toEqual(Array(10).fill(0));
  });

  test("fails when the function that is 97% of the program doubles, and lists its callers under it", () => {
    const { status, stdout, stderr } = runDiff("hot50.data", "hot100.data", "--json", "--fail-above", "10");
    expect(JSON.parse(stdout)).toMatchObject({
      gate: { status: "failed" },
      regressions: ["hot"],
      causes: [{ name: "hot", cost: "self", callers: expect.arrayContaining(["main"]) }],
    });
    expect(stderr).toMatch(/1 function got slower by more than 10%:\n {2}hot: \+[\d.]+%\n {4}called from main: /);
    expect(status).toBe(1);
  });

  test("compares folded stacks with each other, but not with a recording", () => {
    expect(runDiff("old.folded", "old.folded", "--fail-above", "10").status).toBe(0);
    const { status, stderr } = runDiff("old.folded", "new.folded", "--fail-above", "10");
    expect([status, stderr]).toEqual([1, expect.stringMatching(/ {2}b: \+100%\n {4}called from main/)]);
    expect(runDiff("old.folded", "same0.data").stderr).toContain("-f folded");
  });

  test("does not pass runs with too few samples", () => {
    expect(runDiff("same0.data", "tiny.data", "--fail-above", "10")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/cannot judge tiny\.data: \d+ samples to compare/),
    });
  });

  test("passes a slowdown below the limit, and a speed-up", () => {
    expect(runDiff("same0.data", "slow.data", "--fail-above", "40%").status).toBe(0);
    const { status, stdout } = runDiff("slow.data", "same0.data", "--fail-above", "5");
    expect(stdout).toMatch(/Verdict .*\nfaster .* -1\d\.\d% .* layout\nnoise /);
    expect(status).toBe(0);
  });

  test("warns when growth is based on too few samples", () => {
    const { status, stderr } = runDiff("short.data", "short.data", "--scale", "0.8");
    expect(stderr).toMatch(/\(\+[\d.]+%\) has too few samples/);
    expect(status).toBe(0);
  });

  test("compares several runs of each, and one function alone", () => {
    const { stdout } = runDiff("same1.data", "same2.data", "same3.data", "--vs", "slow.data", "slow-again.data");
    expect(stdout).toMatch(/in 3 runs.*in 2 runs[\s\S]*Verdict .*\nslower .* layout\n/);
    expect(runDiff("same0.data", "slow.data", "--focus", "layout", "--fail-above", "10").status).toBe(1);
  });

  test("neither blames functions nor passes when the old binary has been overwritten", () => {
    const { status, stdout, stderr } = runDiff("lost.data", "same4.data", "--fail-above", "10");
    expect(stdout).toContain("0 slower, 0 faster");
    expect(stderr).toMatch(/In lost\.data:[\s\S]*cannot judge functions.*--debug-dir/);
    expect(status).toBe(1);
  });

  test("fails even if its output pipe is closed", () => {
    const command = `"${process.execPath}" "${cliPath}" diff same0.data slow.data --fail-above 10 | true`;
    expect(runUnchecked("bash", ["-o", "pipefail", "-c", command], { cwd }).status).toBe(1);
  });

  test("writes a differential flame graph beside the table", () => {
    expect(runDiff("same0.data", "slow.data", "-o", "diff.html")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("layout"),
    });
    expect(readFileSync(join(cwd, "diff.html"), "utf8")).toMatch(/^<!doctype html>[\s\S]*"layout"[\s\S]*"slower"/i);
  });

  test.each([
    [["same0.data"], 2, "two recordings"],
    [["same0.data", "slow.data", "--fail-above", "lots"], 2, "Expected a percentage"],
    [["same0.data", "slow.data", "--event", "a", "--event", "b"], 2, "one event"],
    [["same0.data", "slow.data", "-o", "out.json"], 2, "must end in .html"],
    [["same0.data", "slow.data", "--pid", "1"], 1, "no sample matches --pid"],
    [["same0.data", "absent.data", "-o", "out.html"], 1, "absent.data"],
    [["same0.data", "faults.data", "-o", "out.html"], 1, "no event in common (old: cpu-clock"],
  ])("rejects %j", (args, status, message) => {
    expect(runDiff(...args)).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
    expect(existsSync(join(cwd, "out.html"))).toBe(false);
  });
});
