import { mkdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { RecordInit } from "@perfloom/perf-format";
import { openPerfData, writePerfData } from "@perfloom/perf-format/node";
import {
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  repositoryRoot,
  shell,
} from "@perfloom/testing";
import { CODE_OF_PHASE, recordToyJit } from "@perfloom/testing/toy-jit";
import { describe, expect, onTestFinished, test } from "vitest";

const DWARF = "--call-graph dwarf,2048";
const NODE20 = process.env.NODE20 ?? "/NODE20/is/not/set";
const TSC = join(repositoryRoot, "node_modules/.bin/tsc");

function runPerfloom(directory: string, ...args: string[]): { stdout: string; stderr: string } {
  const outcome = perfloom(args, { cwd: directory });
  expect(outcome.status, outcome.stderr).toBe(0);
  return outcome;
}

const folded = (directory: string, ...args: string[]) =>
  runPerfloom(directory, "convert", "-f", "folded", "-o", "-", ...args);

/** For each phase of the toy JIT, the generated code that was sampled right under it. */
function groupCodeByPhase(stacks: string): Record<string, string> {
  const found: Record<string, Set<string>> = {};
  for (const [, phase, code] of stacks.matchAll(/;main;(phase_\w+);(first|second|third|never_run|\[anon])/g)) {
    found[phase!] = (found[phase!] ?? new Set()).add(code!);
  }
  return Object.fromEntries(Object.entries(found).map(([phase, codes]) => [phase, [...codes].join(" and ")]));
}

function readSelfFractions(directory: string, by: string): (pattern: RegExp) => number {
  const rows: { name: string; self: number }[] = JSON.parse(
    runPerfloom(directory, "report", "--by", by, "--json").stdout,
  ).events[0].rows;
  const sum = (some: typeof rows) => some.reduce((total, { self }) => total + self, 0);
  return (pattern) => sum(rows.filter(({ name }) => pattern.test(name))) / sum(rows);
}

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("perf", "gcc"))(
  "a JIT that reuses, moves and forks",
  () => {
    test.each(["", "memfd"])("is named and unwound by its dump, under later %s mappings", (mode) => {
      const { directory } = recordToyJit(`-k mono ${DWARF}`, mode);
      expect(groupCodeByPhase(folded(directory).stdout)).toEqual(CODE_OF_PHASE);
      const getFraction = readSelfFractions(directory, "line");
      expect([/toy\.src:11\b/, /toy\.src:21\b/, /toy\.src:31\b/].map(getFraction)).toEqual(
        [0.4, 0.2, 0.4].map((expected) => expect.closeTo(expected, 0.8)),
      );
    });

    test("is found again when the recording and its dump have moved", () => {
      const { directory, pid } = recordToyJit(`-k mono ${DWARF}`);
      mkdirSync(join(directory, "moved"));
      for (const name of ["perf.data", `jit-${pid}.dump`])
        renameSync(join(directory, name), join(directory, "moved", name));
      expect(groupCodeByPhase(folded(directory, "moved/perf.data").stdout)).toEqual(CODE_OF_PHASE);
    });

    test("reports a dump that is rejected or missing", () => {
      const { directory, pid } = recordToyJit("-k mono");
      const dump = join(directory, `jit-${pid}.dump`);
      utimesSync(dump, 0, 0);
      expect(folded(directory).stderr).toContain(`jit-${pid}.dump was left by an earlier process`);
      rmSync(dump);
      expect(folded(directory).stderr).toContain(`put jit-${pid}.dump beside the recording`);
    });

    test("may count cycles", async () => {
      const { directory } = recordToyJit(`-k mono ${DWARF}`, "cycles");
      // The same recording, as if on perf's own clock and from a kernel that knows the toy's cycles.
      const recording = await openPerfData(join(directory, "perf.data"));
      const records: RecordInit[] = [{ kind: "time-conv", timeShift: 10n, timeMult: 256n, timeZero: 1_000_000_000n }];
      for await (const record of recording.records()) {
        if (record.kind !== "time-conv") records.push({ ...record, event: 0 });
      }
      const events = recording.header.events.map((event) => ({ ...event, attr: { ...event.attr, useClockid: false } }));
      await writePerfData(join(directory, "cycles.data"), records, { header: { ...recording.header, events } });
      expect(groupCodeByPhase(folded(directory, "cycles.data").stdout)).toEqual(CODE_OF_PHASE);
    });

    test("on another clock is named only where that is certain", () => {
      const { stdout, stderr } = folded(recordToyJit(DWARF).directory);
      expect(groupCodeByPhase(stdout)).toMatchObject({ phase_alone: "third", phase_moved: "third" });
      expect(stdout).not.toMatch(/;(first|second)\b/);
      expect(stderr).toContain("-k mono");
    });

    test("with a perf map is named only where that is certain", () => {
      const { directory, pid } = recordToyJit("", "map");
      onTestFinished(() => rmSync(`/tmp/perf-${pid}.map`));
      const getFraction = readSelfFractions(directory, "function");
      expect(getFraction(/^third$/)).toBeCloseTo(0.2, 0.8);
      expect(getFraction(/^(first|second)$/)).toBe(0);
    });

    test("is named just as well after perf inject", () => {
      const { directory } = recordToyJit("-k mono");
      // The images are always younger than their mappings; the pause makes that plain.
      shell(
        "sleep 2; HOME=$PWD perf inject --jit -i perf.data -o injected.data && mv injected.data perf.data",
        directory,
      );
      const getFraction = readSelfFractions(directory, "function");
      expect([/^first$/, /^second$/].map(getFraction)).toEqual(
        [0.4, 0.2].map((expected) => expect.closeTo(expected, 0.8)),
      );
    });
  },
);

describe.skipIf(isMissingPrerequisite("perf"))("Node", () => {
  // Each loop is one line, so that its cost cannot skid to another. `mix` is small enough to be inlined.
  const app = `import { mix } from "./mix";

interface Padding {
  thatTheCompilerRemoves: number;
}

function hot(x: number): number {
  for (let i = 0; i < 100000; i++) x = (Math.imul(x, 31) + i) | 0;
  for (let i = 0; i < 300000; i++) x = (Math.imul(x, 31) + i) | 0;
  return x;
}

function caller(x: number): number {
  for (let i = 0; i < 20000; i++) x = mix(x);
  return x;
}

for (const work of [hot, caller]) {
  for (let x = 1, end = process.cpuUsage().user + 600_000; process.cpuUsage().user < end; ) x = work(x);
}
`;
  const mix = `export function mix(x: number): number {
  for (let i = 0; i < 20; i++) x = (Math.imul(x, 33) + i) | 0;
  return x;
}
`;

  const NEVER_CALLED = /;caller;(hot|\(anonymous)/;

  /** `mix` lies below the lines of Node's own scripts, from which Node 20 does not tell it apart. */
  function record(compilerFlags: string, node = `'${process.execPath}'`) {
    const directory = createTemporaryDirectory({ "app.ts": app, "mix.ts": "// padding\n".repeat(4000) + mix });
    shell(`'${TSC}' --noCheck --module commonjs --target es2022 ${compilerFlags} app.ts mix.ts`, directory);
    shell(`${PERF_RECORD} -k mono -g -o perf.data ${node} --perf-prof --always-sparkplug app.js`, directory);
    const lineOf = (name: string, text: string) =>
      readFileSync(join(directory, name), "utf8").split(text)[0]!.split("\n").length;
    return { directory, lineOf };
  }

  function expectHotLines(directory: string, light: string, heavy: string, inlined: string): void {
    const getFraction = readSelfFractions(directory, "line");
    const [lightFraction, heavyFraction, inlinedFraction] = [light, heavy, inlined].map((position) =>
      getFraction(new RegExp(`\\b${position}\\b`)),
    );
    expect(lightFraction! + heavyFraction!).toBeGreaterThan(0.3);
    expect(heavyFraction! / (lightFraction! + heavyFraction!)).toBeCloseTo(0.75, 0.7);
    expect(inlinedFraction).toBeGreaterThan(0.25);
  }

  test.for([process.execPath, NODE20])("%s: the cost is on the hot lines, also in another script", (node, { skip }) => {
    if (isMissingPrerequisite(node)) skip();
    const { directory, lineOf } = record("", `'${node}'`);
    // tsc puts a loop's body on a line of its own.
    const loop = (name: string, text: string) => `${name}:(${lineOf(name, text)}|${lineOf(name, text) + 1})`;
    expectHotLines(directory, loop("app.js", "100000"), loop("app.js", "300000"), loop("mix.js", "for ("));
    expect(folded(directory).stdout).toMatch(/;caller;mix \d+$/m);
    expect(folded(directory).stdout).not.toMatch(NEVER_CALLED);
    const { rows } = JSON.parse(runPerfloom(directory, "report", "--json").stdout).events[0];
    expect(rows.filter(({ name }: { name: string }) => /\bhot\b/.test(name))).toHaveLength(1);
  });

  test.each(["--sourceMap", "--inlineSourceMap"])("and on the TypeScript's with %s", (flag) => {
    expectHotLines(record(flag).directory, "app.ts:8", "app.ts:9", "mix.ts:4002");
  });
});
