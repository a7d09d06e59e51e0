import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPerfloom } from "@perfloom/profile-io";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

const SOURCE = `#include <pthread.h>
#include <stdlib.h>
#include <string.h>
volatile long sink;
#define SPIN(name) __attribute__((noinline)) void name(long n) { while (n--) sink = sink * 3 + n; }
SPIN(parse) SPIN(layout) SPIN(paint) SPIN(encode)
static inline void touch(void) { char *p = malloc(1 << 23); memset(p, 1, 1 << 23); sink += (long)p; }
void *work(void *unused) { pthread_setname_np(pthread_self(), "worker"); encode(40000000); return 0; }
int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  for (int round = 0; round < 20; round++) parse(3000000 * atoi(argv[1])), layout(3000000), paint(3000000);
  touch();
  pthread_join(thread, 0);
}
`;
const SCRIPT = "function burn() { let x = 0; for (let i = 0; i < 1e8; i++) x = (x * 31 + i) | 0; return x; } burn();";

/** IN is an input. OLD and NEW are two runs. */
const COMMANDS = [
  "report IN",
  ...["function", "line", "dso", "comm", "thread"].map((by) => `report IN --json --by ${by}`),
  "report IN --json --function parse",
  "report IN --json --event page-faults",
  "report IN --json --comm worker",
  "report IN --json --time RANGE",
  "report IN --json --focus main --hide layout --fold-inlined --split-threads",
  "report IN JIT --json",
  "doctor IN --json",
  ...["callgrind", "pprof", "folded", "html"].flatMap((format) => [
    `convert IN -f ${format} -o out`,
    `convert JIT -f ${format} -o out`,
  ]),
  "convert IN -f llvm --binary app -o out",
  "diff IN NEW --json --fail-above 10",
  "diff IN IN --json --fail-above 10",
];

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("a saved profile", () => {
  let directory: string;
  let range: string;
  const expected = new Map();

  function runCommand(command: string, extension: string) {
    const names = { IN: `old${extension}`, NEW: `new${extension}`, JIT: `jit${extension}`, RANGE: range };
    const { status, stdout, stderr } = perfloom(
      command.split(" ").map((word) => names[word] ?? word),
      { cwd: directory },
    );
    expect(status === 0 || command.startsWith("diff") ? "" : stderr).toBe("");
    return { status, output: command.startsWith("convert") ? readFileSync(join(directory, "out"), "latin1") : stdout };
  }

  beforeAll(() => {
    directory = createTemporaryDirectory({ "app.c": SOURCE, "app.js": SCRIPT });
    const record = `${PERF_RECORD} -e page-faults/period=20/ -g`;
    const script = `gcc -O1 -g -D_GNU_SOURCE -fno-omit-frame-pointer -pthread app.c -o app
      ${record} -o old.data ./app 1; ${record} -o new.data ./app 4
      ${PERF_RECORD} -g -k mono -o jit.data node --perf-prof app.js
      for name in old new jit; do node ${cliPath} convert $name.data -o $name.perfloom; done
      node ${cliPath} convert old.perfloom -o labelled.perfloom --label run=old
      perf script -F time --ns -G -i old.data`;
    const times = shell(script, directory).match(/[\d.]+/g);
    range = `${times[times.length >> 2]},${times[times.length >> 1]}`;
    for (const command of COMMANDS) expected.set(command, runCommand(command, ".data"));
    shell("rm app app.c app.js *.data jit-*.dump", directory);
  });

  test.each(COMMANDS)("gives the same as its recording, with the binaries deleted: %s", (command) => {
    expect(runCommand(command, ".perfloom")).toEqual(expected.get(command));
  });

  test("fails the gate for the planted slowdown alone", () => {
    expect(COMMANDS.slice(-2).map((command) => expected.get(command).status)).toEqual([1, 0]);
  });

  test("holds its labels and timeline, and no source", () => {
    const profile = readPerfloom(readFileSync(join(directory, "labelled.perfloom")));
    expect(profile.recordings).toMatchObject([{ labels: { run: "old" }, format: "perf.data" }]);
    expect(profile.timeline.length).toBe(profile.samples.count.reduce((a, b) => a + b));
    expect(profile).not.toHaveProperty("sources");
    expect(profile).not.toHaveProperty("machineCode");
  });

  test("is read from a pipe and from redirected input", () => {
    const { output } = expected.get("report IN");
    for (const source of ["cat old.perfloom |", "<old.perfloom", "gzip <old.perfloom |"]) {
      expect(shell(`${source} node ${cliPath} report -`, directory)).toBe(output);
    }
  });

  test("that is truncated gets one line, and no output", () => {
    writeFileSync(join(directory, "short.perfloom"), readFileSync(join(directory, "old.perfloom")).subarray(0, 500));
    rmSync(join(directory, "out"));
    const { status, stderr } = perfloom(["convert", "short.perfloom", "-o", "out"], { cwd: directory });
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^perfloom: short.perfloom is truncated at byte 500; .*\n$/),
    ]);
    expect(shell("ls", directory)).not.toMatch(/^out$/m);
  });
});
