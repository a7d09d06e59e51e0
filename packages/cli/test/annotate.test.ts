import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Annotation } from "@perfloom/annotate";
import {
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  repositoryRoot,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { takenBranches, trace, writeRecording } from "../../../tools/stepper/src/index.ts";
import { drawArrows } from "../src/commands/annotate/arrows.ts";

const FILES = {
  "mix.h": `static inline unsigned long mix(unsigned long x) {
  return (x ^ x >> 13) * 0x9e3779b97f4a7c15ul;
}
`,
  "app.c": `#include "mix.h"
__attribute__((noinline)) unsigned long leaf(unsigned long x) {
  for (int i = 0; i < 50; i++) x = x * 3 + (x >> 7);
  return x;
}
__attribute__((noinline)) unsigned long work(long count) {
  unsigned long sum = 1; // \x1b[2J
  for (long i = 0; i < count; i++) {
    sum = mix(sum + i);
    if (i % 64 == 0) sum += leaf(sum);
  }
  return sum;
}
int main(int argc, char **argv) { return work(60000000L * argc) == 0; }
`,
};

function runCli(cwd: string, ...args: string[]): string {
  const { status, stdout, stderr } = perfloom(args, { cwd });
  expect(status, stderr).toBe(0);
  return stdout;
}

const getFunction = (cwd: string, ...args: string[]) =>
  (JSON.parse(runCli(cwd, "annotate", "--json", ...args)) as Annotation).functions[0]!;

describe.skipIf(isMissingPrerequisite("perf", "gcc", "objdump"))("perfloom annotate", () => {
  let cwd: string;
  beforeAll(() => {
    cwd = createTemporaryDirectory(FILES);
    shell(`gcc -O2 -g app.c -o app && ${PERF_RECORD} --call-graph dwarf,512 -o perf.data ./app`, cwd);
  });

  test("has perf annotate's instructions, with its samples and periods", () => {
    const { instructions } = getFunction(cwd, "work");
    for (const [flag, key] of [
      ["-n", "samples"],
      ["--show-total-period", "self"],
    ] as const) {
      const rows = shell(`perf annotate --stdio --no-source ${flag} work`, cwd).matchAll(
        /^ +(\d+) +: +([0-9a-f]+): /gm,
      );
      const expected = Array.from(rows, ([, value, address]) => [`0x${address}`, Number(value)]);
      expect(expected.some(([, value]) => value !== 0)).toBe(true);
      expect(instructions.map((row) => [row.address, row[key]])).toEqual(expected);
    }
  });

  test("puts inlined code under its call, and a callee's cost on the call", () => {
    const { lines, instructions } = getFunction(cwd, "work", "-i", "perf.data");
    const inlined = lines.find(({ function: name }) => name === "mix")!;
    expect(inlined).toMatchObject({ line: 2, depth: 1, text: FILES["mix.h"].split("\n")[1] });
    expect(lines[inlined.parentIndex!]).toMatchObject({ line: 9, inlined: inlined.self });
    const leafSamples = shell("perf script -G -F ip,sym", cwd).match(/ leaf$/gm)!.length;
    const call = instructions.find(({ target }) => target?.name === "leaf")!;
    const { self, samples } = instructions.find(({ samples }) => samples > 0)!;
    expect(call.total - call.self).toBeGreaterThanOrEqual((leafSamples * self) / samples);
  });

  test("report --no-children, which unwinds nothing, has perf's sample counts", () => {
    const { rows } = JSON.parse(runCli(cwd, "report", "--no-children", "--fold-inlined", "--json")).events[0];
    const names = shell("perf script -G -F ip,sym", cwd).match(/ (work|leaf)$/gm)!;
    for (const [name, samples] of Map.groupBy(names, (name) => name.trim())) {
      expect(rows).toContainEqual(expect.objectContaining({ name, samples: samples.length }));
    }
  });

  test("prints each layout, and escapes the source's control characters", () => {
    const interleaved = runCli(cwd, "annotate", "work", "--stdio");
    expect(interleaved).toMatch(/9: sum = mix\(sum \+ i\);\n.*mix\.h:2: +↳ return/);
    expect(interleaved).toMatch(/┌─*>/);
    expect(interleaved).not.toContain("\x1b");
    expect(runCli(cwd, "annotate", "work", "--layout", "side-by-side", "-M", "intel")).toMatch(
      /0x\w+ .* r\w+,r\w+.* mix\.h:2:/,
    );
  });

  test("works from a saved profile, with no binary and no source file", () => {
    const copy = createTemporaryDirectory(FILES);
    shell(`gcc -O1 -g app.c -o app && ${PERF_RECORD} -g -o perf.data ./app`, copy);
    runCli(copy, "convert", "-o", "run.perfloom", "--embed-source");
    const expected = getFunction(copy, "work");
    for (const name of ["app", "perf.data", ...Object.keys(FILES)]) rmSync(join(copy, name));
    const actual = getFunction(copy, "work", "run.perfloom");
    const getRows = ({ instructions, lines }: typeof actual) => [
      instructions.map(({ address, text, self }) => [address, text, self]),
      lines.filter(({ self }) => self > 0).map(({ line, text, self }) => [line, text, self]),
    ];
    expect(getRows(actual)).toEqual(getRows(expected));
  });

  test("disassembles JavaScript from its dump, at the addresses that perf sampled", () => {
    const script =
      "function spin(n) {\n  let s = 0;\n  for (let i = 0; i < n; i++) s = (s * 31 + i) | 0;\n  return s;\n}\n";
    const directory = createTemporaryDirectory({ "app.js": `${script}for (let i = 0; i < 100; i++) spin(1e6);\n` });
    runCli(directory, "record", "-e", "cpu-clock", "-N", "--", process.execPath, "app.js");
    const { lines, instructions } = getFunction(directory, "spin");
    expect(lines.find(({ line }) => line === 3)?.text).toBe(script.split("\n")[2]);
    const counts = Map.groupBy(shell("perf script -G -F ip", directory).match(/\w+/g)!, (address) => `0x${address}`);
    const sampled = instructions.filter(({ samples }) => samples > 0);
    expect(sampled.length).toBeGreaterThan(0);
    expect(sampled.map(({ samples }) => samples)).toEqual(sampled.map(({ address }) => counts.get(address)?.length));
  });
});

test.skipIf(isMissingPrerequisite("clang", "ld.lld", "cc", "objdump"))(
  "has the branch counts of a stepped program",
  async () => {
    const cwd = createTemporaryDirectory({
      "loops.c": readFileSync(join(repositoryRoot, "tools/stepper/programs/loops.c")),
    });
    shell("clang -O2 -g -nostdlib -static-pie -fuse-ld=lld -Wl,--build-id loops.c -o loops", cwd);
    const stepped = trace(join(cwd, "loops"));
    await writeRecording(join(cwd, "perf.data"), stepped);
    const name = JSON.parse(runCli(cwd, "report", "--json", "--fold-inlined")).events[0].rows[0].name;
    const { instructions } = getFunction(cwd, name);
    const counts = Map.groupBy(takenBranches(stepped), ({ from }) => `0x${from.toString(16)}`);
    expect(instructions.some(({ branch }) => branch?.notTaken)).toBe(true);
    expect(instructions.map(({ branch }) => branch?.taken ?? 0)).toEqual(
      instructions.map(({ address }) => counts.get(address)?.length ?? 0),
    );
    expect(runCli(cwd, "annotate", name)).toMatch(/taken [\d,]+ of [\d,]+/);
  },
);

test("draws nested jumps in lanes, the shorter inside", () => {
  expect(
    drawArrows(5, [
      { from: 4, to: 0 },
      { from: 1, to: 3 },
    ]),
  ).toEqual(["┌─>", "│┌─", "││ ", "│└>", "└──"]);
});
