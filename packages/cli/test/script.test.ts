import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, run, shell } from "@perfloom/testing";
import { LATEST_PERF } from "@perfloom/testing/perf-versions";
import { beforeAll, describe, expect, test } from "vitest";

const SOURCE = `#include <unistd.h>
volatile long sink;
static inline __attribute__((always_inline)) void inlined(void) { for (int i = 0; i < 20000000; i++) sink++; }
static __attribute__((noinline)) void piece(int unused) { inlined(); }
int main(int count, char **arguments) { piece(count); usleep(100); return 0; }
`;
const RECORDINGS = {
  chained: "-g",
  unwound: "--call-graph dwarf,1024",
  flat: "--sample-cpu -d",
  traced: "-e sched:sched_switch",
};

/** In the C library and the kernel, perf picks other aliases and names labels. Addresses and binaries must agree. */
const maskAliases = (text: string) =>
  text.replace(/ (?:\S+\+0x\w+|\[unknown])(?= \((?:\/usr\/lib|\/lib|\[kernel))/g, " ALIAS");

describe.skipIf(isMissingPrerequisite("perf", "gcc", LATEST_PERF))("script", () => {
  const cwd = createTemporaryDirectory({ "app.c": SOURCE });
  const runScript = (...args: string[]) => perfloom(["script", ...args], { cwd }).stdout;
  beforeAll(() => {
    shell("gcc -O2 -g -fno-omit-frame-pointer app.c -o app", cwd);
    for (const [name, flags] of Object.entries(RECORDINGS)) shell(`${PERF_RECORD} ${flags} -o ${name}.data ./app`, cwd);
  });

  test.each([
    "chained --no-inline",
    "chained --no-inline -F comm,pid,tid,time,ip --ns",
    "chained --no-inline -F -period,+pid --time 10%-60%",
    "chained -F comm,period --time 20%/2,20%/4",
    "chained -G",
    "flat",
    "flat -F pid,cpu,event,addr,ip,dso,dsoff",
    "traced",
  ])("equals perf's text: %s", (command) => {
    const [name, ...flags] = command.split(" ");
    const expected = run(LATEST_PERF, ["script", "-i", `${name}.data`, ...flags], { cwd });
    expect(expected).not.toBe("");
    expect(maskAliases(runScript("-i", `${name}.data`, ...flags))).toBe(maskAliases(expected));
  });

  test.each(["chained", "unwound"])("has perf's inline frames in the program's own code: %s", (name) => {
    const findOwnFrames = (text: string) => text.match(/^\t.* (inlined|piece\S*|main)\+.*$/gm);
    const expected = findOwnFrames(run(LATEST_PERF, ["script", "-i", `${name}.data`, "--inline"], { cwd }));
    expect(expected).toContainEqual(expect.stringMatching(/inlined\+0x\w+ \(inlined\)$/));
    // perf marks a clone's own frame as inlined, and then prints its function's name.
    const normalize = (lines: string[] | null) => lines?.map((line) => line.replace(/piece\S*(\+\w+) .*/, "piece$1"));
    expect(normalize(findOwnFrames(runScript(`${name}.data`)))).toEqual(normalize(expected));
  });

  test("gives the same samples from standard input and from a saved profile", () => {
    const flags = ["-F", "comm,tid,time,period,event", "--time", "25%-75%"];
    const expected = runScript("chained.data", ...flags);
    const input = readFileSync(join(cwd, "chained.data"));
    perfloom(["convert", "chained.data", "-o", "run.perfloom"], { cwd });
    expect(expected).toContain("cpu-clock");
    expect(perfloom(["script", "-", ...flags], { cwd, input }).stdout).toBe(expected);
    expect(runScript("run.perfloom", ...flags)).toBe(expected);
    expect(runScript("run.perfloom", "--header")).toMatch(/^# =+\n.*\t +\w+ inlined\+0x\w+ \(inlined\)\n/s);
  });

  test("names JIT code", () => {
    const program = "function spinInJit() { let x = 0; for (let i = 0; i < 1e8; i++) x ^= i; return x } spinInJit()";
    shell(`${PERF_RECORD} -k mono -g -o jit.data ${process.execPath} --perf-prof -e '${program}'`, cwd);
    expect(runScript("jit.data")).toMatch(/^\t +\w+ spinInJit\S* \(.*jit-\d+\.dump\)$/m);
  });
});
