import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  shell,
} from "@perfloom/testing";
import { describe, expect, test } from "vitest";

/** `app MILLISECONDS DEPTH [stall]` spins below that many frames of 512 bytes. With `stall` it stops perf meanwhile. */
const APP = `
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static volatile long sink;
__attribute__((noinline)) static void spin(long ms) {
  while (clock() < ms * 1000) for (int i = 0; i < 3000000; i++) sink += i;
}
__attribute__((noinline)) static void descend(long ms, int depth) {
  volatile char padding[512];
  padding[0] = depth;
  if (depth) descend(ms, depth - 1); else spin(ms);
  sink += padding[0];
}
int main(int argc, char **argv) {
  if (argc > 3) kill(getppid(), SIGSTOP);
  descend(atol(argv[1]), atoi(argv[2]));
  if (argc > 3) kill(getppid(), SIGCONT);
  return 0;
}`;
const HANDLER = `#include <signal.h>
static char stack[1 << 16], **arguments;
int work(int, char **);
static void handle(int signal) { work(3, arguments); }
int main(int argc, char **argv) {
  arguments = argv;
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);
  return raise(SIGUSR1);
}`;
const SCRIPT = "let sum = 0; while (process.cpuUsage().user < 6e5) for (let i = 0; i < 1e7; i++) sum += i % 7;";
/** Maglev inlines it into `CALLER`, across scripts. */
const CALLEE = `${"// padding\n".repeat(50)}exports.mix = function mix(x) { for (let i = 0; i < 20000; i++) x = (x * 31 + i) | 0; return x; };`;
const CALLER = `const { mix } = require("./callee.js");
function handle(x) { return mix(x) + 1; }
for (let i = 0, x = 1; i < 4000; i++) x = handle(x);`;
const BUILD = "gcc -O1 -g -fno-omit-frame-pointer app.c -o app";
/** Plain returns can be unwound from the machine code, with no CFI. */
const BUILD_WITH_RETURN_THUNKS = "gcc -O1 -mfunction-return=thunk-inline -fcf-protection=none app.c -o app";

const createProject = () =>
  createTemporaryDirectory({
    "app.c": APP,
    "handler.c": HANDLER,
    "app.js": SCRIPT,
    "callee.js": CALLEE,
    "caller.js": CALLER,
  });

/** On a loaded machine, any program may be mostly off the CPU. */
function runDoctor(cwd: string, ...flags: string[]): Finding[] {
  const { status, stdout, stderr } = perfloom(["doctor", "--json", ...flags], { cwd });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout).findings.filter(({ code }: Finding) => code !== "mostly-off-cpu");
}

interface Scenario {
  code: string;
  setup: string;
  minShare?: number;
  /** Matches the part of the advice that replaces `ADVICE` in `fix`; without `fix`, it is flags for `doctor`. */
  advice: RegExp;
  fix?: string;
  flagsAfterFix?: string[];
  /** A false diagnosis that must not appear. */
  absentCode?: string;
}

const recordApp = (flags: string, args = "300 1") => `${PERF_RECORD} ${flags} ./app ${args}`;

/** Waits until the shell's child is the program, so that perf sees none of its mappings being made. */
const attachToApp = (flags: string) => `./app 1000 1 &
  until grep -q libc /proc/$!/maps && [ /proc/$!/exe -ef app ]; do sleep 0.01; done; ${PERF_RECORD} ${flags} -p $!`;
const RECORD_NODE = `${PERF_RECORD} -g -k mono "${process.execPath}" --perf-prof --interpreted-frames-native-stack`;

const WRITE_SOURCE_MAP = `echo '{"version":3,"sources":["app.ts"],"names":[],"mappings":"AAAA"}' >app.js.map`;

const SCENARIOS: Scenario[] = [
  {
    code: "lost-samples",
    setup: `${BUILD}; ${recordApp("-g -m 1", "300 1 stall")}`,
    advice: /-m \d+/,
    fix: recordApp("-g ADVICE", "300 1 stall"),
  },
  {
    code: "few-samples",
    setup: `${BUILD}; ${recordApp("-g", "50 1")}`,
    minShare: 0.1,
    advice: /-F \d+/,
    fix: recordApp("-g ADVICE", "50 1"),
  },
  {
    code: "stack-copy-short",
    setup: `${BUILD}; ${recordApp("--call-graph dwarf", "300 60")}`,
    advice: /--call-graph dwarf,\d+ -m \d+/,
    fix: recordApp("ADVICE", "300 60"),
  },
  {
    code: "other-stack",
    setup: `${BUILD} -Dmain=work -c; mv app app.o; gcc -g handler.c app.o -o app; ${recordApp("--call-graph dwarf,16384")}`,
    advice: /--call-graph fp/,
    fix: recordApp("ADVICE"),
  },
  {
    code: "stack-depth-limit",
    setup: `${BUILD}; ${recordApp("--call-graph fp,16", "300 60")}`,
    // The machine's own limit is not this test's to raise, and is high enough for this program.
    advice: /--call-graph fp(?=,\d+)/,
    fix: recordApp("ADVICE", "300 60"),
  },
  {
    code: "missing-frame-pointers",
    setup: `${BUILD} -fomit-frame-pointer; ${recordApp("-g")}`,
    advice: /--call-graph dwarf/,
    fix: recordApp("ADVICE"),
  },
  {
    code: "no-unwind-rules",
    setup: `${BUILD_WITH_RETURN_THUNKS} -fno-asynchronous-unwind-tables; ${recordApp("--call-graph dwarf")}`,
    advice: /-fasynchronous-unwind-tables/,
    fix: `${BUILD_WITH_RETURN_THUNKS} ADVICE; ${recordApp("--call-graph dwarf")}`,
  },
  {
    code: "binary-missing",
    setup: `${BUILD}; ${recordApp("-g")}; mkdir DIR; mv app DIR/copy`,
    advice: /--debug-dir DIR/,
  },
  {
    code: "binary-missing",
    setup: `${BUILD}; mkdir DIR; cp --parents $PWD/app $(ldd /bin/sh | grep -o '/[^ ]*' | xargs realpath) DIR
      ${PERF_RECORD} -g sh -c './app 300 1; rm app'`,
    advice: /--symfs DIR/,
  },
  {
    code: "binary-changed",
    setup: `${BUILD}; ${recordApp("-g")}; mkdir DIR; cp app DIR/copy; ${BUILD} -O2`,
    advice: /--debug-dir DIR/,
  },
  {
    code: "binary-stripped",
    setup: `${BUILD}; mkdir DIR; objcopy --only-keep-debug app DIR/copy; strip app; ${recordApp("-g")}`,
    advice: /--debug-dir DIR/,
  },
  {
    code: "binary-spoiled",
    setup: `${BUILD}; mkdir DIR; cp app DIR/copy; ${recordApp("-g")}
      head -c 64 app.c >garbage; objcopy --update-section .debug_info=garbage app`,
    advice: /build it again/,
    fix: BUILD,
  },
  {
    code: "jit-no-dump",
    setup: `${PERF_RECORD} -g "${process.execPath}" app.js`,
    advice: /(?<=perfloom )record --/,
    fix: `"${process.execPath}" "${cliPath}" ADVICE "${process.execPath}" app.js`,
  },
  {
    code: "jit-wrong-clock",
    setup: `${PERF_RECORD} -g "${process.execPath}" --perf-prof app.js`,
    advice: /-k mono/,
    fix: `${PERF_RECORD} ADVICE -g "${process.execPath}" --perf-prof app.js`,
  },
  {
    code: "binary-missing",
    setup: `${BUILD} -Wl,--build-id=none; ${recordApp("-g --buildid-mmap")}; rm app`,
    advice: /-Wl,--build-id$/,
    fix: `${BUILD} ADVICE; ${recordApp("-g --buildid-mmap")}; mkdir DIR; mv app DIR/copy`,
    flagsAfterFix: ["--debug-dir", "DIR"],
  },
  {
    code: "mappings-missing",
    setup: `${BUILD}; ${attachToApp("--call-graph dwarf -m 64 --tail-synthesize")}`,
    minShare: 0.05,
    advice: /^Record without --tail-synthesize$/,
    fix: attachToApp("--call-graph dwarf"),
    absentCode: "no-unwind-rules",
  },
  {
    code: "mappings-missing",
    setup: `${BUILD}; ${attachToApp("-g --synth=no")}`,
    advice: /^Record without --synth=no$/,
    fix: attachToApp("-g"),
  },
  {
    code: "jit-dump-truncated",
    setup: `${RECORD_NODE} app.js; truncate -s 4001 jit-*.dump`,
    advice: /^Record again .* let Node exit normally/,
    fix: `${RECORD_NODE} app.js`,
    absentCode: "binary-spoiled",
  },
  {
    code: "source-map-rejected",
    setup: `echo '{"version":' >app.js.map; ${RECORD_NODE} app.js`,
    advice: /build both again and record again/,
    fix: `${WRITE_SOURCE_MAP}; ${RECORD_NODE} app.js`,
  },
  {
    code: "jit-no-dump",
    setup: `${PERF_RECORD} -g "${process.execPath}" app.js`,
    advice: /--perf-prof \S+/,
    fix: `${PERF_RECORD} -g -k mono "${process.execPath}" ADVICE app.js`,
  },
  {
    code: "jit-unknown-inlined",
    setup: `${RECORD_NODE} --no-turbofan --no-concurrent-recompilation caller.js`,
    minShare: 0.05,
    advice: /--no-maglev-inlining \S+/,
    fix: `${RECORD_NODE} --no-turbofan --no-concurrent-recompilation ADVICE caller.js`,
  },
  {
    code: "source-map-rejected",
    setup: `${WRITE_SOURCE_MAP}; ${RECORD_NODE} app.js; touch -d '1 minute' app.js app.js.map`,
    advice: /--symfs \/$/,
  },
  {
    code: "unfinished-file",
    setup: `${BUILD}; ${PERF_RECORD} -m 1 -g sh -c './app 300 1; kill -9 $PPID' || true`,
    advice: /Ctrl-C/,
    fix: `${PERF_RECORD} -g sh -c './app 300 1; kill -INT $PPID; sleep 1' || true`,
  },
];

describe.skipIf(isMissingPrerequisite("perf", "gcc", "objcopy"))("real recordings", () => {
  test.each(["-g", "--call-graph dwarf -m 1024", ""])("a healthy one, by `record %s`, gets no finding", (flags) => {
    const cwd = createProject();
    shell(`${BUILD}; ${recordApp(flags)}`, cwd);
    expect(runDoctor(cwd)).toEqual([]);
    expect(perfloom(["doctor", "--fail"], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/No findings|1 finding.*ran for only/s),
    });
  });

  test.each(SCENARIOS)("$code is found, and its advice clears it", ({ code, setup, minShare = 0.5, ...remedy }) => {
    const cwd = createProject();
    shell(setup, cwd);
    const before = runDoctor(cwd);
    expect(before.map((one) => one.code)).not.toContain(remedy.absentCode);
    const finding = before.find((one) => one.code === code);
    expect(finding?.share).toBeGreaterThan(minShare);

    const advice = remedy.advice.exec(finding!.advice)![0];
    if (remedy.fix) shell(remedy.fix.replace("ADVICE", advice), cwd);
    const after = runDoctor(cwd, ...(remedy.fix ? (remedy.flagsAfterFix ?? []) : advice.split(" ")));
    expect(after.map((one) => one.code)).not.toContain(code);
  });

  test("binary-unverified is found in a recording from another host, and its advice clears it", () => {
    const cwd = createProject();
    const host = shell(`${BUILD}; ${recordApp("-g --no-buildid")}; uname -n`, cwd).trim();
    const recording = readFileSync(join(cwd, "perf.data"), "latin1");
    writeFileSync(
      join(cwd, "perf.data"),
      recording.replace(`@\0\0\0${host}\0`, `@\0\0\0_${host.slice(1)}\0`),
      "latin1",
    );
    expect(runDoctor(cwd)[0]).toMatchObject({
      code: "binary-unverified",
      advice: expect.stringContaining("--symfs / "),
    });
    expect(runDoctor(cwd, "--symfs", "/").filter(({ share }) => share > 0.1)).toEqual([]);
  });

  test("findings come worst first, can fail a job, and close a conversion", () => {
    const cwd = createProject();
    shell(`${BUILD}; ${recordApp("-g", "50 1")}; rm app`, cwd);
    expect(runDoctor(cwd).map(({ code }) => code)).toEqual(["binary-missing", "few-samples"]);
    expect(perfloom(["doctor"], { cwd }).status).toBe(0);
    expect(perfloom(["doctor", "--fail"], { cwd }).status).toBe(1);
    const [, , , worst] = perfloom(["doctor"], { cwd }).stdout.split("\n");
    expect(worst).toContain("app has no names");
    expect(perfloom(["convert"], { cwd }).stderr).toContain(worst);
    shell(BUILD, cwd);
    expect(["5", "50%"].map((limit) => perfloom(["doctor", "--fail-above", limit], { cwd }).status)).toEqual([1, 0]);
  });

  test("--system tells a machine that can record from one with no perf", () => {
    expect(perfloom(["doctor", "--system"]).stdout).toMatch(/This machine can record.\n$/);
    const { status, stdout } = perfloom(["doctor", "--system", "--json"], {
      env: { PATH: createTemporaryDirectory() },
    });
    expect([status, JSON.parse(stdout).checks[0]]).toMatchObject([1, { code: "perf", severity: "error" }]);
  });
});
