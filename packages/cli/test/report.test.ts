import { join } from "node:path";
import type { FunctionDetails, Summary } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  run,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

const LONG_NAME = `work_${"x".repeat(150)}`;

const SOURCE = String.raw`#include <pthread.h>
#include <sys/prctl.h>
static volatile long sink;
template <int N> struct Table {
  __attribute__((noinline)) void operator[](long n) { for (long i = 0; i < n; i++) sink = sink + i * N; }
};
static inline __attribute__((always_inline)) void mix(long n) { for (long i = 0; i < n; i++) sink = sink ^ i; }
extern "C" {
__attribute__((noinline)) void middle(long n) {
  Table<3>()[n];
  mix(n);
}
__attribute__((noinline)) void ${LONG_NAME}(long n) { for (long i = 0; i < n; i++) sink = sink - i; }
void *worker(void *) { prctl(PR_SET_NAME, "w\033[2J\nx"); ${LONG_NAME}(100000000); return 0; }
}
int main() {
  pthread_t thread;
  pthread_create(&thread, 0, worker, 0);
  middle(100000000);
  pthread_join(thread, 0);
}
`;

describe.skipIf(isMissingPrerequisite("perf", "g++", "script"))("perfloom report", () => {
  let cwd: string;
  beforeAll(() => {
    cwd = createTemporaryDirectory({ "app.cc": SOURCE });
    shell(
      `g++ -O0 -g -pthread app.cc -o app && ${PERF_RECORD} -e page-faults/period=1/ -g --sample-cpu -o perf.data ./app`,
      cwd,
    );
  });

  const report = (...args: string[]) => run(process.execPath, [cliPath, "report", ...args], { cwd });
  const rows = (...args: string[]) => (JSON.parse(report("--json", ...args)) as Summary).events[0]!.rows;
  const row = (name: string, ...args: string[]) => rows(...args).find((candidate) => candidate.name === name);

  /** The stacks of the timer's samples as perf names them, innermost first. It is not asked for inlined functions. */
  const readPerfStacks = () =>
    shell("perf script --no-inline -F event,ip,sym", cwd)
      .split("\n\n")
      .filter((sample) => sample.includes("cpu-clock"))
      .map((sample) => Array.from(sample.matchAll(/^\s+[0-9a-f]+ (.+)$/gm), (frame) => frame[1]));

  test("has the rows of perf report for the same flags", () => {
    const flags = [
      "--stdio",
      "--no-children",
      "-g",
      "none",
      "-s",
      "comm,dso,sym",
      "--dsos",
      "app",
      "--comms",
      "app",
      "-i",
      "perf.data",
    ];
    const text = shell(`perf report ${flags.join(" ")} -n --no-inline 2>/dev/null`, cwd).split("page-faults")[0]!;
    const expected = Array.from(
      text.matchAll(/^ +[\d.]+% +(\d+) .*\[\.\] ([\w<>:[\]]+)/gm),
      ([, count, name]) => `${name} ${count}`,
    );
    const actual = rows(...flags, "--fold-inlined").map((row) => `${row.function!.replace(/\(.*/, "")} ${row.samples}`);
    expect(expected.length).toBeGreaterThan(1);
    expect(actual.sort()).toEqual(expected.sort());
  });

  test("selects and groups by CPU as perf does", () => {
    const cpus = Array.from(shell("perf script -G -F event,cpu", cwd).matchAll(/\[(\d+)\] +cpu-clock/g), ([, cpu]) =>
      Number(cpu),
    );
    const counts = new Map(
      Array.from(
        Map.groupBy(cpus, (cpu) => cpu),
        ([cpu, list]) => [cpu, list.length],
      ),
    );
    expect(new Map(rows("-s", "cpu").map(({ cpu, samples }) => [cpu, samples]))).toEqual(counts);
    expect(rows("--cpu", `${cpus[0]}`, "--by", "cpu")).toMatchObject([{ cpu: cpus[0], samples: counts.get(cpus[0]!) }]);
  });

  test("prints a call tree in either direction", () => {
    expect(report("-g", "-S", "middle")).toMatch(/app {2,}middle\n(.*\n)*?.*app {4,}mix\n/);
    expect(report("-g", "callee,5")).toMatch(/( +)mix\n.*app\1 {2}middle\n/);
  });

  test("takes a glob for --comm", () => {
    expect(rows("--by", "comm", "--comm", "w*").map(({ name }) => name[0])).toEqual(["w"]);
  });

  test.each([
    [["report", "--tui"], "perfloom view"],
    [["report", "-G"], "-g caller"],
    [["report", "-n", "--stdio"], "sample counts are always shown"],
    [["report", "-g", "folded"], "convert -f folded"],
    [["annotate", "-s", "main"], "annotate FUNCTION"],
    [["buildid-list"], "perfloom buildid"],
    [["info", "-i", "a", "b"], "takes one input"],
  ])("answers %j with what to use", (args, message) => {
    expect(perfloom(args, { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  test("counts the samples in and under a function as perf does", () => {
    const stacks = readPerfStacks();
    const middle = row("middle", "--fold-inlined")!;
    const period = middle.self / middle.samples;
    expect(middle.samples).toBe(stacks.filter((stack) => stack[0] === "middle").length);
    expect(middle.total / period).toBe(stacks.filter((stack) => stack.includes("middle")).length);
    expect(rows("--by", "dso").reduce((sum, { samples }) => sum + samples, 0)).toBe(stacks.length);
    expect(row("mix")!.samples + row("middle")!.samples).toBe(middle.samples);
  });

  test("shows a table for each event, and says how many rows it left out", () => {
    const text = report("-n", "2");
    expect(text).toMatch(/^cpu-clock: [\d,]+ samples, [\d.]+ m?s\n\n +Self +Total +Samples +Binary +Function\n/);
    expect(text).toMatch(/^page-faults.*: \d+ samples, \d+ events$/m);
    expect(text).toMatch(/^\d+ more rows; --limit 0 shows all$/m);
    expect(report("-n", "0")).not.toContain("more row");
  });

  test("by line, names the lines of the loops", () => {
    const heaviest = rows("--by", "line")
      .slice(0, 3)
      .map(({ name }) => name);
    expect(heaviest.sort()).toEqual([13, 5, 7].map((line) => `${join(cwd, "app.cc")}:${line}`));
  });

  test("a thread's name stays text", () => {
    expect(report("--by", "thread")).toContain(String.raw`w\x1b[2J\x0ax`);
    expect(row("w\x1b[2J\nx", "--by", "comm")!.samples).toBeGreaterThan(0);
    expect(report("--split-threads", "--sort", "total")).toMatch(/w\\x1b\[2J\\x0ax \(tid \d+\)$/m);
  });

  test("fits a terminal, and truncates nothing elsewhere", () => {
    const command = `stty cols 70; "${process.execPath}" "${cliPath}" report`;
    const lines = run("script", ["-qec", command, "/dev/null"], { cwd }).split("\r\n");
    expect(lines.filter((line) => line.includes("work_xx"))[0]).toHaveLength(70);
    expect(report()).toContain(LONG_NAME);
  });

  test("shows one function's callers, callees and lines", () => {
    const [middle] = (JSON.parse(report("--function", "middle", "--json")) as FunctionDetails).events[0]!.rows;
    const getTotal = (name: string) => middle!.callees.find((callee) => callee.name.includes(name))!.total;
    expect(middle!.callers).toMatchObject([{ name: "main", total: middle!.total }]);
    expect(middle!.lines.find(({ line }) => line === 10)!.total).toBeGreaterThanOrEqual(getTotal("operator[]"));
    expect(middle!.lines.find(({ line }) => line === 11)!.total).toBeGreaterThanOrEqual(getTotal("mix"));
    expect(report("--function", "middle")).toMatch(
      /Caller\n.* main\n[\s\S]*Callee\n[\s\S]* app\.cc:10\n.* app\.cc:11\n/,
    );
  });

  test("takes a C++ name as a pattern", () => {
    expect(rows("--focus", "operator[]", "--short-names")[0]!.name).toBe("Table::operator[]");
    expect(row("middle", "--drop", "Table<3>::operator[](long)")!.total).toBeLessThan(row("middle")!.total);
    expect(rows("--by", "comm", "--focus", "middle")).toMatchObject([{ name: "app" }]);
  });

  test.each([
    [["--focus", "absent"], 1, 'no sampled function matches "absent"'],
    [["--function", "(x"], 1, "not a valid regular expression"],
    [["--by", "colour"], 2, "Allowed choices"],
    [["--function", "main", "--by", "dso"], 2, "cannot be used with"],
  ])("rejects %j", (args, status, message) => {
    const outcome = perfloom(["report", ...args], { cwd });
    expect(outcome).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
  });
});
