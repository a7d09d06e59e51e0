import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import {
  cliPath,
  createTemporaryDirectory,
  findProgram,
  isMissingPrerequisite,
  perfloom,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { compileHot } from "@perfloom/testing/java-program";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { shareOf } from "./recorded-stacks.ts";

const PYTHON = process.env.PYTHON313 ?? "/PYTHON313-is-not-set";
const DENO = process.env.DENO ?? "/DENO-is-not-set";
const NODE20 = process.env.NODE20 ?? "/NODE20-is-not-set";
const PERFS = [
  { name: "the system's perf", perf: findProgram("perf") ?? "perf" },
  { name: "current perf", perf: process.env.LATEST_PERF ?? "/LATEST_PERF-is-not-set" },
];
const IS_ROOT = process.getuid?.() === 0;
const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

// Each program spins for an amount of CPU time, so that a busy machine does not change the shares.
const APP_JS = `function hot(n) { let x = 0; for (let i = 0; i < n; i++) x = (x * 31 + i) % 1000003; return x; }
function outer() { while (process.cpuUsage().user < 900_000) hot(1e6); }
outer();
console.log(process.pid, require("fs").readdirSync(".").join());
`;
const APP_C = `#include <time.h>
volatile long sink;
__attribute__((noinline)) void leaf(void) { for (int i = 0; i < 1000000; i++) sink += i; }
__attribute__((noinline)) void descend(int depth) {
  volatile char local[200];
  local[0] = depth;
  if (depth) descend(depth - 1); else leaf();
  sink += local[0];
}
int main(void) { while (clock() < CLOCKS_PER_SEC / 2) descend(149); }
`;
const APP_PY = `import os, time
def inner():
    return sum([i * i for i in range(100000)])
def outer():
    while time.process_time() < 0.6: inner()
outer()
print(os.getpid())
`;

// 5,000 page faults in `touch_pages`, 500 system calls in `call_kernel`, and 0.2 s in `spin`.
const EVENTS_C = `#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
void touch_pages(char *pages) { for (long i = 0; i < 5000; i++) pages[i * getpagesize()] = 1; }
void call_kernel(void) { for (int i = 0; i < 500; i++) syscall(SYS_getppid); }
void spin(void) { while (clock() < CLOCKS_PER_SEC / 5) for (volatile int i = 0; i < 10000000; i++); }
int main(void) {
  size_t size = 5000L * getpagesize();
  char *pages = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, size, MADV_NOHUGEPAGE);
  touch_pages(pages);
  call_kernel();
  spin();
}
`;
const APP_GO = `package main
import "runtime"
func main() { for i := 0; i < 300000; i++ { runtime.Callers(0, make([]uintptr, 16)) } }
`;
const BUSY_COMMAND = ["awk", "BEGIN { for (i = 0; i < 4e6; i++); }"];

/** perf's cache and the agent's go to a temporary directory. */
let cache: string | undefined;
const createEnvironment = (home?: string) => {
  cache ??= createTemporaryDirectory();
  return { HOME: home ?? cache, XDG_CACHE_HOME: cache };
};
const record = (cwd: string, ...args: string[]) => perfloom(["record", ...args], { cwd, env: createEnvironment() });
const listEvents = (cwd: string, file = "perf.data") => run("perf", ["evlist", "-v", "-i", file], { cwd });
const takeSnapshot = (cwd: string) => shell("find . -type f | sort | xargs -r cksum; ls -A", cwd);

/** The total weight of the stacks that match `pattern`. */
function getWeight(pattern: RegExp, cwd: string, event: string): number {
  const folded = run(process.execPath, [cliPath, "convert", "--event", event, "-f", "folded", "-o", "-"], { cwd });
  const rows = [...folded.matchAll(/^(.*) (\d+)$/gm)].filter(([, stack]) => pattern.test(stack!));
  return rows.reduce((sum, [, , weight]) => sum + Number(weight), 0);
}

/** Starts a recording in a process group of its own, as a shell would, and waits for its first output. */
async function startRecording(cwd: string, args: string[], first: "stdout" | "stderr" = "stdout") {
  const env = { ...process.env, ...createEnvironment() };
  const child = spawn(process.execPath, [cliPath, "record", ...args], { cwd, env, detached: true });
  let stdout = "";
  child.stdout.on("data", (text) => (stdout += text));
  onTestFinished(
    () => void (child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, "SIGKILL")),
  );
  const outcome = once(child, "close").then(([status]) => ({ status, stdout }));
  await once(child[first], "data");
  return { pid: child.pid!, stdin: child.stdin, outcome };
}

for (const { name, perf } of PERFS) {
  describe.skipIf(isMissingPrerequisite(perf, "cc"))(`perfloom record with ${name}`, () => defineRecordTests(perf));
}

function defineRecordTests(perf: string): void {
  beforeAll(() => {
    const bin = createTemporaryDirectory();
    symlinkSync(perf, join(bin, "perf"));
    chmodSync(bin, 0o755);
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  });
  afterAll(() => void vi.unstubAllEnvs());

  /** Records with a `perf` that runs `script` after each `perf record`. */
  function recordWithWrappedPerf(cwd: string, script: string, ...args: string[]) {
    const bin = createTemporaryDirectory({
      perf: `#!/bin/sh\n[ "$1" = record ] || exec ${perf} "$@"\n${perf} "$@"\n${script}\n`,
    });
    chmodSync(join(bin, "perf"), 0o755);
    return perfloom(["record", ...args], { cwd, env: { ...createEnvironment(), PATH: `${bin}:${process.env.PATH}` } });
  }

  test("the recording is by this perf, which has nothing to warn about", () => {
    const cwd = createTemporaryDirectory();
    expect(record(cwd, ...BUSY_COMMAND).stderr).toMatch(/^Wrote perf\.data .*\nNext: .*\n$/);
    const version = /perf version (\S+)/.exec(run(perf, ["--version"]))![1];
    expect(run(perf, ["report", "--header-only"], { cwd })).toContain(`perf version : ${version}`);
  });

  test("a native program without frame pointers has whole stacks, even after a rebuild", () => {
    const cwd = createTemporaryDirectory({ "app.c": APP_C });
    shell("cc -O1 -g -fomit-frame-pointer app.c -o app", cwd);
    expect(perfloom(["record", "--", "./app"], { cwd, env: createEnvironment(cwd) }).status).toBe(0);
    expect(readdirSync(cwd)).toEqual([".debug", "app", "app.c", "perf.data"]);
    shell("cc -O0 app.c -o app", cwd);
    expect(shareOf(/^app;_start;.*;main(;descend){150};leaf/, cwd)).toBeGreaterThan(0.9);
  });

  test.each(["app", "a,b"])("the cached build of %s survives being overwritten in place", (name) => {
    const cwd = createTemporaryDirectory({ "app.c": APP_C });
    shell(`cc -O1 app.c -o ${name}; cc -O0 -Dleaf=other app.c -o other`, cwd);
    const env = createEnvironment(cwd);
    // perf's own entry is a hard link.
    if (name === "app") run(perf, ["buildid-cache", "--add", name], { cwd, env });
    expect(perfloom(["record", `./${name}`], { cwd, env }).status).toBe(0);
    const buildId = /Build ID: (\w+)/.exec(run("readelf", ["-n", name], { cwd }))![1];
    expect(run(perf, ["buildid-cache", "--list"], { cwd, env })).toContain(`${buildId} ${cwd}/${name}`);
    shell(`cp other ${name}`, cwd);
    expect(shareOf(/;descend;leaf/, cwd)).toBeGreaterThan(0.9);
  });

  test("a working directory that is not UTF-8 works, with its binaries cached", () => {
    const cwd = createTemporaryDirectory({ "app.c": APP_C });
    const script = `mkdir $'\\xff'; cd $'\\xff'; cc -O1 ../app.c -o app
      HOME=${cwd} node ${cliPath} record -o ../perf.data ./app; rm app
      HOME=${cwd} node ${cliPath} record node -e 0; ls . perf.data.jit`;
    expect(shell(script, cwd)).toMatch(/perf\.data\n.*jit-\d+\.dump/s);
    expect(shareOf(/;descend;leaf/, cwd)).toBeGreaterThan(0.9);
  });

  test.skipIf(!IS_ROOT)("every occurrence of a discrete event is recorded, and the clock keeps its rate", () => {
    const cwd = createTemporaryDirectory({ "app.c": EVENTS_C });
    shell("cc -O0 -fomit-frame-pointer app.c -o app", cwd);
    const outcome = record(cwd, "-e", "cpu-clock,page-faults", "-e", "raw_syscalls:sys_enter", "./app");
    expect(outcome.stderr).not.toContain("Note");
    expect(listEvents(cwd)).toMatch(/^cpu-clock: .*sample_freq \}: 499, /);
    expect(getWeight(/;main;touch_pages$/, cwd, "page-faults")).toBe(5000);
    expect(getWeight(/;main;call_kernel;syscall/, cwd, "raw_syscalls:sys_enter")).toBe(500);
  });

  test("lost samples and an empty recording are reported", () => {
    const cwd = createTemporaryDirectory({ "app.c": EVENTS_C });
    shell("cc app.c -o app", cwd);
    // No sample fits in this buffer.
    const { stderr } = record(cwd, "-e", "page-faults", "--call-graph", "dwarf,65528", "-m", "32K", "./app");
    expect(Number(/Note: (\d+) of \d+ samples were lost/.exec(stderr)?.[1])).toBeGreaterThanOrEqual(5000);
    expect(record(cwd, "-e", "emulation-faults", "true").stderr).toMatch(/^Note: .* no samples(?!.*Next)/s);
  });

  test.skipIf(isMissingPrerequisite("go"))("Go's stacks continue across a switch to the system stack", () => {
    const cwd = createTemporaryDirectory({ "app.go": APP_GO });
    shell("CGO_ENABLED=0 go build -o app app.go", cwd);
    expect(record(cwd, "./app").status).toBe(0);
    expect(listEvents(cwd)).not.toContain("STACK_USER");
    expect(shareOf(/;main\.main;.*runtime\.systemstack/, cwd)).toBeGreaterThan(0.3);
  });

  test.skipIf(isMissingPrerequisite(DENO))(
    "Deno runs without permissions or a writable directory, and is symbolized",
    () => {
      const script = `${APP_JS.split("\n")[0]}
      for (let i = 0; i < 150; i++) hot(1e6);
      console.log(Deno.pid);`;
      const cwd = createTemporaryDirectory({ "app.js": script });
      const { status, stdout } = record("/proc", "-o", join(cwd, "perf.data"), DENO, "run", join(cwd, "app.js"));
      expect([status, stdout]).toEqual([0, expect.stringMatching(/^\d+\n$/)]);
      expect(readdirSync(join(cwd, "perf.data.jit"))).toContain(`jit-${Number(stdout)}.dump`);
      expect(shareOf(/;hot$/, cwd)).toBeGreaterThan(0.5);
      expect(record(cwd, "sh", "-c", `true; ${DENO} run app.js`).status).toBe(0);
    },
  );

  test.skipIf(isMissingPrerequisite(NODE20)).each(["node", NODE20])(
    "%s runs in a directory that it cannot write",
    (node) => {
      const cwd = createTemporaryDirectory({ "app.js": `${APP_JS.split("console")[0]} console.log("done");` });
      const args = ["-o", join(cwd, "perf.data"), node, join(cwd, "app.js")];
      expect(record("/proc", ...args)).toMatchObject({ status: 0, stdout: "done\n" });
      // Node 20 writes only a perf map here, in which inlined code belongs to its caller.
      expect(shareOf(/;(outer|hot)$/, cwd)).toBeGreaterThan(0.2);
      expect(record(cwd, "sh", "-c", `cd /proc && ${node} -p 1`)).toMatchObject({
        status: 0,
        stdout: "1\n",
        stderr: expect.stringContaining("Node may not write in /proc"),
      });
    },
  );

  test.each([
    ["a shell", "sh", "-c", 'cd "$(echo /proc)" && node "$OLDPWD/app.js"'],
    ["a nested script", "sh", "-c", "true; sh ./start.sh"],
    ["Python", "python3", "start.py"],
    ["a shell that Node starts", "node", "start.js"],
  ])("Node has names in an unwritable directory that %s computes", (_, ...command) => {
    const cwd = createTemporaryDirectory({
      "app.js": `${APP_JS.split("console")[0]} console.log("done");`,
      "start.sh": 'directory=/sys; cd $directory; node "$OLDPWD/app.js"',
      "start.py": 'import os, subprocess\nsubprocess.run(["node", os.path.abspath("app.js")], cwd="/proc", check=True)',
      "start.js": `require("child_process").execSync('cd /pr"oc" && node "$OLDPWD/app.js"', { stdio: "inherit" });`,
    });
    expect(record(cwd, ...command)).toMatchObject({ status: 0, stdout: "done\n" });
    expect(shareOf(/;(outer|hot)$/, cwd)).toBeGreaterThan(0.1);
  });

  test.each([
    ["node", "--permission", "-e", "console.log(1)"],
    ["sh", "-c", "flag=permission; node --$flag -p 1"],
    ["sh", "-c", 'mkdir deleted && cd deleted && rmdir "$PWD" && node -p 1'],
  ])("recording does not break %s %s %s", (...command) => {
    expect(record(createTemporaryDirectory(), ...command)).toMatchObject({ status: 0, stdout: "1\n" });
  });

  test("a script that looks for Node's installation finds it", () => {
    const script = 'cd "$PWD" && command -v node';
    const cwd = createTemporaryDirectory();
    expect(record(cwd, "sh", "-c", script).stdout).toBe(run("sh", ["-c", script], { cwd }));
  });

  test("Node's children run in an unwritable directory and under the permission model", () => {
    const script = `const { execFileSync, execSync, spawn, spawnSync } = require("node:child_process");
      const options = { cwd: "/proc", stdio: "inherit" };
      execSync("node -p 1", options);
      execFileSync("node", ["-p", "2"], options);
      process.stdout.write(spawnSync("node", ["--permission", "-p", "3"]).stdout);
      spawn("node", ["-p", "4"], options);`;
    expect(record(createTemporaryDirectory({ "app.js": script }), "node", "app.js")).toMatchObject({
      status: 0,
      stdout: "1\n2\n3\n4\n",
    });
  });

  test.skipIf(!IS_ROOT || isMissingPrerequisite("setpriv")).each(["777", "755"])(
    "Node as another user in a directory of mode %s leaves no file behind",
    (mode) => {
      const cwd = createTemporaryDirectory({ "app.js": APP_JS });
      chmodSync(cwd, mode);
      const { status, stdout } = record(cwd, ...AS_NOBODY, "node", "app.js");
      const pid = Number.parseInt(stdout, 10);
      expect(status).toBe(0);
      expect(readdirSync(cwd)).toEqual(["app.js", "perf.data", "perf.data.jit"]);
      expect([`/tmp/jit-${pid}.dump`, `/tmp/perf-${pid}.map`].filter(existsSync)).toEqual([]);
      expect(statSync(join(cwd, `perf.data.jit/perf-${pid}.map`))).toMatchObject({ uid: 0, mode: 0o100600 });
      expect(shareOf(/;hot$/, cwd)).toBeGreaterThan(0.5);
    },
  );

  test.skipIf(!IS_ROOT || isMissingPrerequisite("setpriv", "javac"))(
    "a JVM starts as another user, and is symbolized",
    () => {
      const cwd = createTemporaryDirectory();
      const { classes, runFor } = compileHot();
      chmodSync(classes, 0o755);
      chmodSync(cwd, 0o755);
      expect(record(cwd, ...AS_NOBODY, "java", ...runFor(700))).toMatchObject({ status: 0, stdout: "warm\ndone\n" });
      const [dump] = readdirSync(join(cwd, "perf.data.jit"));
      expect(existsSync(`/tmp/${basename(dump!)}`)).toBe(false);
      expect(shareOf(/demo\.Hot\.hot\(long\)/, cwd)).toBeGreaterThan(0.3);
    },
  );

  test.skipIf(isMissingPrerequisite("npm"))(
    "Node behind npm is named, and its files are kept together and follow the recording",
    () => {
      const manifest = JSON.stringify({ scripts: { start: "cd sub && node app.js" } });
      const cwd = createTemporaryDirectory({ "package.json": manifest, "sub/app.js": APP_JS });
      const { status, stdout } = record(cwd, "npm", "start", "-s", "--no-update-notifier");
      const [pid, seenByProgram] = stdout.trim().split(" ");
      expect([status, seenByProgram]).toEqual([0, "app.js"]);
      expect(readdirSync(cwd)).toEqual(["package.json", "perf.data", "perf.data.jit", "sub"]);
      expect(readdirSync(join(cwd, "perf.data.jit"))).toContain(`jit-${pid}.dump`);
      expect(existsSync(`/tmp/perf-${pid}.map`)).toBe(false);

      expect(record(cwd, "true").stderr).toContain("The earlier recording is now perf.data.old");
      expect(readdirSync(cwd)).toEqual(["package.json", "perf.data", "perf.data.old", "perf.data.old.jit", "sub"]);
      expect(shareOf(/;outer;hot$/, cwd, "perf.data.old")).toBeGreaterThan(0.3);
      record(cwd, "true");
      expect(readdirSync(cwd)).toEqual(["package.json", "perf.data", "perf.data.old", "sub"]);
    },
  );

  test("files that Node could not move at its start are collected after it", () => {
    const cwd = createTemporaryDirectory({ "app.js": APP_JS });
    expect(record(cwd, "node", "--permission", `--allow-fs-read=${cwd}/`, "app.js").status).toBe(0);
    expect(readdirSync(cwd)).toEqual(["app.js", "perf.data", "perf.data.jit"]);
    expect(shareOf(/;hot$/, cwd)).toBeGreaterThan(0.5);
  });

  test("a V8 log that the user asked for stays", () => {
    const cwd = createTemporaryDirectory();
    record(cwd, "node", "--prof", "-e", "0");
    expect(readdirSync(cwd)[0]).toMatch(/^isolate-.*-v8\.log$/);
  });

  test.skipIf(isMissingPrerequisite(PYTHON))("Python's functions are named, with their callers", () => {
    const cwd = createTemporaryDirectory({ "app.py": `#!${PYTHON}\n${APP_PY}` });
    chmodSync(join(cwd, "app.py"), 0o755);
    const pid = Number(record(cwd, "./app.py").stdout);
    expect(readdirSync(join(cwd, "perf.data.jit"))).toEqual([`jit-${pid}.dump`]);
    expect(existsSync(`/tmp/jit-${pid}.dump`)).toBe(false);
    expect(shareOf(/;_start;.*outer.*inner/, cwd)).toBeGreaterThan(0.7);
  });

  test("the program keeps its input, output, environment and exit status", () => {
    const script = 'read line; echo "$line $PATH $1"; exit 7';
    const options = {
      cwd: createTemporaryDirectory(),
      input: "hello\n",
      env: { ...createEnvironment(), "odd.name": "1" },
    };
    expect(perfloom(["record", "-q", "sh", "-c", script, "sh", "--help"], options)).toEqual({
      status: 7,
      stdout: `hello ${process.env.PATH} --help\n`,
      stderr: "",
    });
    expect(perfloom(["record", "printenv", "odd.name"], options).stdout).toBe("1\n");
    const latin1 = `NAME=$'caf\\xe9\\n' node ${cliPath} record --no-jit -q printenv NAME | od -An -tx1`;
    expect(shell(latin1, options.cwd).trim()).toBe("63 61 66 e9 0a 0a");
    expect(record(options.cwd, "sh", "-c", "kill -KILL $$").status).toBe(137);
    // A real-time signal.
    expect(record(options.cwd, "sh", "-c", "kill -35 $$").status).toBe(128 + 35);
  });

  test.each([
    ["Ctrl-C", -1, "SIGINT"],
    ["kill -INT", 1, "SIGINT"],
    ["kill", 1, "SIGTERM"],
  ] as const)("%s reaches the program once, and it ends in its own way", async (_, sign, signal) => {
    const graceful = `for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => {
      console.log(name); setTimeout(() => process.exit(5), 600); });
      setInterval(() => {}, 1000); console.log("ready");`;
    const cwd = createTemporaryDirectory();
    const { pid, outcome } = await startRecording(cwd, ["node", "-e", graceful]);
    process.kill(sign * pid, signal);
    expect(await outcome).toEqual({ status: 5, stdout: `ready\n${signal}\n` });
    expect(runUnchecked("perf", ["report", "--stats"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  });

  test("Ctrl-C in a loop leaves its hot function named", async () => {
    const forever = `${APP_JS.split("\n")[0]}
      for (let told = false; ; hot(1e6)) if (!told && process.cpuUsage().user > 900_000) told = require("fs").writeSync(1, "ready");`;
    const cwd = createTemporaryDirectory({ "app.js": forever });
    const { pid, outcome } = await startRecording(cwd, ["node", "app.js"]);
    process.kill(-pid, "SIGINT");
    expect((await outcome).status).toBe(130);
    expect(shareOf(/;hot\b/, cwd)).toBeGreaterThan(0.6);
  });

  test("-p records until Ctrl-C, which does not reach the process, or until the process ends", async () => {
    const cwd = createTemporaryDirectory();
    const other = spawn("sh", ["-c", "while :; do :; done"]);
    onTestFinished(() => void other.kill());
    const first = await startRecording(cwd, ["-p", `${other.pid}`], "stderr");
    const getCpuTime = () => Number.parseInt(readFileSync(`/proc/${other.pid}/schedstat`, "latin1"), 10);
    const waitForSamples = (start = getCpuTime()) => vi.waitUntil(() => getCpuTime() > start + 20e6, 20_000);
    await waitForSamples();
    process.kill(-first.pid, "SIGINT");
    expect((await first.outcome).status).toBe(0);
    const second = await startRecording(cwd, ["-p", `${other.pid}`], "stderr");
    await waitForSamples();
    expect(other.kill()).toBe(true);
    expect((await second.outcome).status).toBe(0);
    expect(readdirSync(cwd)).toEqual(["perf.data", "perf.data.old"]);
  });

  test("-p records the children that already exist", async () => {
    const cwd = createTemporaryDirectory({ "app.c": APP_C });
    shell("cc -O1 app.c -o app; mkfifo start done", cwd);
    const worker = "echo; read line <start; ./app; echo >done";
    const server = spawn("sh", ["-c", `sh -c '${worker}'; sleep 60`], { cwd, detached: true });
    onTestFinished(() => void process.kill(-server.pid!));
    await once(server.stdout, "data");
    expect(record(cwd, "-p", `${server.pid}`, "--", "sh", "-c", "echo >start; read line <done").status).toBe(0);
    expect(shareOf(/;descend;leaf/, cwd)).toBeGreaterThan(0.8);
  });

  test("perf's warnings are shown, and deferred callchains accepted", () => {
    const cwd = createTemporaryDirectory();
    const warning = "echo ' Warning: option `off-cpu is being ignored [ perf record: Woken up 1 times ]' >&2";
    const { status, stderr } = recordWithWrappedPerf(cwd, warning, "--call-graph", "fp,defer", "true");
    expect(status).toBe(0);
    expect(stderr).toContain("Note: perf: option `off-cpu is being ignored\n");
  });

  test("its own flags and perf's go in any order", () => {
    const cwd = createTemporaryDirectory();
    const flags = [
      "--sample-cpu",
      "-F",
      "123",
      "--mmap-pages",
      "8",
      "-e",
      "task-clock",
      "-d",
      "--call-graph=fp",
      "-oa.data",
    ];
    expect(record(cwd, ...flags, "--", "true").status).toBe(0);
    expect(listEvents(cwd, "a.data")).toMatch(/^task-clock.* 123, sample_type: \S*ADDR\S*CALLCHAIN\|CPU.*clockid: 1\b/);
    expect(record(cwd, "-c", "250000", "-g", "echo", "-n", "-F").stdout).toBe("-F");
    expect(listEvents(cwd)).toMatch(/ 250000, /);
  });

  test("-o - writes a recording that the program's output does not corrupt", () => {
    const cwd = createTemporaryDirectory();
    const line = `node ${cliPath} record -o - -- sh -c 'echo noise; seq 3000000 >/dev/null' | perf report -i - --stats`;
    expect(run("bash", ["-o", "pipefail", "-c", line], { cwd, env: createEnvironment() })).toMatch(/SAMPLE events/);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("-o /dev/stdout writes to the open file", () => {
    const cwd = createTemporaryDirectory();
    shell(`node ${cliPath} record --no-jit -o /dev/stdout -- sh -c 'echo noise; seq 3000000 >/dev/null' >a.data`, cwd);
    expect(run(perf, ["report", "-i", "a.data", "--stats"], { cwd })).toMatch(/SAMPLE events/);
  });

  const EARLIER_FILES = {
    "perf.data": "1",
    "perf.data.jit/jit-1.dump": "2",
    "perf.data.old": "3",
    "perf.data.old.jit/jit-2.dump": "4",
  };

  test.each([
    [["-e", "no-such-event", "touch", "ran"], 2, /no-such-event.*perf list/],
    [["--no-such-flag", "--", "touch", "ran"], 2, /unknown option `no-such-flag'/],
    [["no-such-program"], 1, /cannot run no-such-program/],
    [["-o", "perf.data.jit", "touch", "ran"], 1, /it is a directory and not a recording/],
    [["-o", "missing/perf.data", "touch", "ran"], 1, /cannot write missing\/perf\.data/],
    [["-F", "fast", "true"], 2, /whole number/],
    [[], 2, /name a program/],
  ])("%j fails in one line, and changes nothing", (args, status, message) => {
    const cwd = createTemporaryDirectory(EARLIER_FILES);
    const before = takeSnapshot(cwd);
    const outcome = record(cwd, ...args);
    expect(outcome).toMatchObject({ status, stderr: expect.stringMatching(/^perfloom: .*\n$/) });
    expect(outcome.stderr).toMatch(message);
    expect(takeSnapshot(cwd)).toBe(before);
  });

  test("a second recording to the same output is rejected until the first has ended", async () => {
    const cwd = createTemporaryDirectory(EARLIER_FILES);
    const first = await startRecording(cwd, ["sh", "-c", "echo; read line"]);
    for (const output of ["perf.data", "./perf.data.old"]) {
      expect(record(cwd, "-o", output, "touch", "ran")).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("another recording to it is in progress"),
      });
    }
    expect(record(cwd, "-o", "other.data", "true").status).toBe(0);
    first.stdin.end("\n");
    expect((await first.outcome).status).toBe(0);
    expect(readdirSync(cwd)).toEqual(["other.data", "perf.data", "perf.data.old", "perf.data.old.jit"]);
    expect(readFileSync(join(cwd, "perf.data.old"), "utf8")).toBe("1");
  });

  test("SIGKILL leaves every earlier recording under a visible name, and no lock", async () => {
    const cwd = createTemporaryDirectory(EARLIER_FILES);
    const { pid, outcome } = await startRecording(cwd, ["sh", "-c", "echo; read line"]);
    process.kill(-pid, "SIGKILL");
    await outcome;
    expect(shell("cat perf.data.old{,.jit/*,.2,.2.jit/*}", cwd)).toBe("1234");
    expect(readdirSync(cwd).filter((name) => name.startsWith("."))).toEqual([]);
    expect(record(cwd, "true").status).toBe(0);
  });

  test.each(["exit 255", "kill -KILL $$"])("a finished recording is kept when perf ends in `%s`", (script) => {
    const cwd = createTemporaryDirectory(EARLIER_FILES);
    expect(recordWithWrappedPerf(cwd, script, ...BUSY_COMMAND)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^perfloom: .*samples that it wrote are kept in perf\.data\n$/),
    });
    expect(run(perf, ["report", "--stats"], { cwd })).toMatch(/SAMPLE events/);
    expect(readFileSync(join(cwd, "perf.data.old"), "utf8")).toBe("1");
  });

  test.skipIf(isMissingPrerequisite("/usr/bin/time"))("memory does not grow with the number of stack dumps", () => {
    const cwd = createTemporaryDirectory({ "app.c": APP_C.replace("/ 2", "* 2") });
    shell("cc -O1 app.c -o app", cwd);
    // 8,000 samples of 64 KiB are 500 MiB.
    const args = ["-f", "%M", process.execPath, cliPath, "record", "-q", "-F", "4000", "./app"];
    const { stderr } = runUnchecked("/usr/bin/time", args, { cwd, env: createEnvironment() });
    expect(Number(stderr)).toBeLessThan(300 * 1024);
  });

  test("running out of disk space leaves no half recording, and the earlier ones as they were", () => {
    const cwd = createTemporaryDirectory(EARLIER_FILES);
    const before = takeSnapshot(cwd);
    const line = `ulimit -f 100; exec node ${cliPath} record --no-jit --call-graph fp -F 4000 -m 8 awk 'BEGIN { for (i = 0; i < 4e7; i++); }'`;
    const outcome = runUnchecked("bash", ["-c", line], { cwd, env: createEnvironment() });
    expect(outcome).toMatchObject({ status: 1, stderr: expect.stringMatching(/^perfloom: .*free some space.*\n$/) });
    expect(takeSnapshot(cwd)).toBe(before);
  });

  test.skipIf(!IS_ROOT)("it works for a user with no privileges and no home", () => {
    const cwd = createTemporaryDirectory({ "app.js": APP_JS });
    chmodSync(cwd, 0o777);
    const nobody = { cwd, uid: 65534, gid: 65534, env: { HOME: "/nonexistent", XDG_CACHE_HOME: "" } };
    for (const command of [["node", "app.js"], ["true"]])
      expect(perfloom(["record", ...command], nobody).status).toBe(0);
    expect(shareOf(/;hot$/, cwd, "perf.data.old")).toBeGreaterThan(0.5);
  });
}

describe("a machine that cannot record", () => {
  function recordWith(perf?: string) {
    const cwd = createTemporaryDirectory(perf ? { perf: `#!/bin/sh\n${perf}` } : {});
    if (perf) chmodSync(join(cwd, "perf"), 0o755);
    const { status, stderr } = perfloom(["record", "/bin/sh", "-c", ":"], { cwd, env: { PATH: cwd } });
    expect(status).toBe(1);
    expect(readdirSync(cwd)).toEqual(perf ? ["perf"] : []);
    return stderr;
  }

  test("has no perf", () => {
    expect(recordWith()).toMatch(/^perfloom: cannot record: perf is not on PATH; .*(install|pacman|apk).*\n$/);
  });

  test("has Ubuntu's wrapper, but no perf for its kernel", () => {
    expect(recordWith('echo "WARNING: perf not found for kernel 6.8.0-45" >&2; exit 2')).toContain(
      "not found for kernel",
    );
  });

  test("denies permission", () => {
    const message =
      "Error:\nAccess to performance monitoring and observability operations is limited.\nConsider adjusting it";
    const perf = `[ "$1" = version ] && echo "perf version 6.1" && exit; echo "${message}" >&2; exit 255`;
    const level = readFileSync("/proc/sys/kernel/perf_event_paranoid", "utf8").trim();
    expect(recordWith(perf)).toMatch(
      new RegExp(`^perfloom: cannot record: .*perf_event_paranoid is ${level}.*; run: .*\n$`),
    );
  });
});
