import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { LATEST_PERF } from "@perfloom/testing/perf-versions";
import { CODE_OF_PHASE, recordToyJit } from "@perfloom/testing/toy-jit";
import { beforeAll, describe, expect, test } from "vitest";

const PERFLOOM = `'${process.execPath}' '${cliPath}'`;

/** perf keeps a cache under the home directory. */
const runInDirectory = (directory: string, script: string) => shell(`export HOME=$PWD; ${script}`, directory);

/** Each sample's time and function names, as perf has them. */
function perfNames(directory: string, recording: string): string[] {
  const text = runInDirectory(directory, `perf script -i ${recording} -F tid,time,ip,sym --no-inline`);
  return text.replace(/(^\s+|:\s+)[0-9a-f]+ (?=\D)/gm, " ").split("\n");
}

const distinct = (values: Iterable<string>) => [...new Set(values)].sort();
const jitNames = (lines: string[]) =>
  distinct(lines.flatMap((line) => /\b(first|second|third)$/.exec(line)?.[0] ?? []));

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("perf", "gcc", "objdump"))("perfloom inject", () => {
  let directory: string;
  let pid: number;
  beforeAll(() => {
    ({ directory, pid } = recordToyJit("-k mono --call-graph dwarf,2048"));
    runInDirectory(directory, `cp perf.data before.data; ${PERFLOOM} inject --jit -i perf.data -o ours.data`);
  });

  test("writes images of the sampled code alone", () => {
    const plain = recordToyJit("-k mono");
    runInDirectory(plain.directory, `${PERFLOOM} inject -o ours.data`);
    const images = readdirSync(join(plain.directory, "ours.data.images"));
    expect(images).toEqual([1, 2, 3].map((index) => `jitted-${plain.pid}-${index}.so`));
  });

  test("leaves its input as it was", () => {
    expect(readFileSync(join(directory, "perf.data")).equals(readFileSync(join(directory, "before.data")))).toBe(true);
  });

  test("lets perf name and unwind code that is reused, moved and inherited", () => {
    const calls = perfNames(directory, "ours.data")
      .join("\n")
      .matchAll(/ (first|second|third)\s+(phase_\w+)/g);
    expect(distinct(Array.from(calls, ([, code, phase]) => `${phase} ${code}`))).toEqual(
      distinct(Object.entries(CODE_OF_PHASE).map((pair) => pair.join(" "))),
    );
  });

  test("lets perf report and perf annotate show lines", () => {
    const report = runInDirectory(
      directory,
      `perf report -i ours.data --stdio --no-children -g none --dsos jitted-${pid}-2.so --sort srcline`,
    );
    expect(report).toMatch(/toy\.src:21\b/);
    const annotation = runInDirectory(directory, "perf annotate -i ours.data --stdio -l second");
    expect(annotation).toMatch(/dec +%rdi/);
    expect(annotation).toMatch(/toy\.src:21\b/);
  });

  test("gives a recording that perfloom reads as it did the original", () => {
    const calls = (recording: string) => {
      const stacks = runInDirectory(directory, `${PERFLOOM} convert ${recording} -f folded -o -`);
      return stacks.split("\n").filter((line) => /;(first|second|third) /.test(line));
    };
    expect(calls("perf.data")).toHaveLength(5);
    expect(calls("ours.data").sort()).toEqual(calls("perf.data").sort());
  });

  test("works between pipes, and on compressed recordings", () => {
    const piped = `${PERF_RECORD} -k mono -o - sh -c './toy >/dev/null' | ${PERFLOOM} inject - -o - --image-dir images`;
    expect(jitNames(runInDirectory(directory, `${piped} | perf script -i - -F ip,sym`).split("\n"))).toHaveLength(3);
    runInDirectory(directory, `${PERF_RECORD} -k mono -z -o z.data ./toy; ${PERFLOOM} inject z.data -o z-ours.data`);
    expect(jitNames(perfNames(directory, "z-ours.data"))).toHaveLength(3);
    expect(runInDirectory(directory, "perf report --header-only -i z-ours.data")).toMatch(/compressed : Zstd/);
  });

  test.skipIf(isMissingPrerequisite(LATEST_PERF))("works with the latest perf, as a file and as a pipe", () => {
    const perf = `'${LATEST_PERF}'`;
    runInDirectory(directory, `${PERF_RECORD.replace("perf", perf)} -k mono -g -z -o latest.data ./toy`);
    for (const script of [
      `${PERFLOOM} inject latest.data -o latest-ours.data; ${perf} script -i latest-ours.data -F ip,sym`,
      `${PERFLOOM} inject latest.data -o - --image-dir latest-images | ${perf} script -i - -F ip,sym`,
    ]) {
      expect(jitNames(runInDirectory(directory, script).split("\n"))).toEqual(["first", "second", "third"]);
    }
  });

  test("on another clock, injects only what is certain", () => {
    const other = recordToyJit("").directory;
    expect(perfloom(["inject", "-o", "ours.data"], { cwd: other }).stderr).toContain("-k mono");
    expect(jitNames(perfNames(other, "ours.data"))).toEqual(["third"]);
  });

  test("says so when the dump is gone", () => {
    const other = recordToyJit("-k mono");
    rmSync(join(other.directory, `jit-${other.pid}.dump`));
    const { status, stderr } = perfloom(["inject", "-o", "ours.data"], { cwd: other.directory });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/is not there.*\n.*0 images/)]);
  });

  test("rejects its input as the output, and leaves nothing behind when it fails", () => {
    const before = readdirSync(directory);
    expect(perfloom(["inject", "-o", "./perf.data"], { cwd: directory })).toMatchObject({ status: 1 });
    expect(perfloom(["inject"], { cwd: directory })).toMatchObject({ status: 2 });
    // Images fit in 8 blocks, and the recording does not.
    const full = runUnchecked("bash", ["-c", `trap '' XFSZ; ulimit -f 8; ${PERFLOOM} inject -o big.data`], {
      cwd: directory,
    });
    expect(full).toMatchObject({ status: 1, stderr: expect.stringMatching(/^perfloom: cannot write big.data: .*\n$/) });
    expect(readdirSync(directory)).toEqual(before);
  });
});

describe.skipIf(isMissingPrerequisite("perf"))("for Node", () => {
  test("perf names every frame as it does after its own inject", () => {
    const directory = createTemporaryDirectory({
      "app.js": `const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
        for (const end = Date.now() + 500; Date.now() < end; ) [22, 23].map(fib).sort((a, b) => b - a);`,
    });
    runInDirectory(
      directory,
      `${PERF_RECORD} -k mono -g '${process.execPath}' --perf-prof --interpreted-frames-native-stack app.js
      ${PERFLOOM} inject -o ours.data
      perf inject --jit -i perf.data -o theirs.data`,
    );
    const ours = perfNames(directory, "ours.data");
    expect(ours.some((line) => line.includes("JS:*'fib"))).toBe(true);
    expect(ours).toEqual(perfNames(directory, "theirs.data"));
  });
});
