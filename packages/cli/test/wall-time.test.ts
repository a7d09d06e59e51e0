import { spawn } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Summary, WaitSummary } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  getSharedPath,
  isMissingPrerequisite,
  perfloom,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";

const WAITS_SOURCE = getSharedPath("workloads/waits.c");
const LATEST_PERF = process.env.LATEST_PERF ?? "/LATEST_PERF-is-not-set";
const IS_ROOT = process.getuid?.() === 0;
const AS_NOBODY = ["--reuid=65534", "--regid=65534", "--clear-groups"];

const readJson = <Result>(cwd: string, ...args: string[]): Result =>
  JSON.parse(perfloom([...args, "--json"], { cwd }).stdout);
const readWaits = (cwd: string, ...args: string[]) => readJson<WaitSummary>(cwd, "report", "--by", "wait", ...args);
const listFindings = (cwd: string, input: string) =>
  readJson<{ findings: { code: string }[] }>(cwd, "doctor", input).findings.map(({ code }) => code);

/** In milliseconds, by event and function. */
function readTotals(cwd: string, ...args: string[]): Record<string, Record<string, number>> {
  const { events } = readJson<Summary>(cwd, "report", ...args);
  return Object.fromEntries(
    events.map(({ name, rows }) => [name, Object.fromEntries(rows.map((row) => [row.name, row.total / 1e6]))]),
  );
}

function expectWithinTolerance(actual: number | undefined, expected: number, label: string): void {
  expect(Math.abs((actual ?? 0) - expected), `${label}: ${actual} ms, expected ${expected} ms`).toBeLessThanOrEqual(
    Math.max(0.03 * expected, 10),
  );
}

describe.skipIf(isMissingPrerequisite("perf", "cc", WAITS_SOURCE) || !IS_ROOT)("a program that times its waits", () => {
  const cwd = createTemporaryDirectory();
  const parsePhases = (stdout: string): { phase: string; wall: number; off: number }[] =>
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  let stdout = "";
  beforeAll(() => {
    run("cc", ["-O2", "-g", "-pthread", WAITS_SOURCE, "-o", "waits"], { cwd });
    stdout = perfloom(["record", "--wall", "--", "./waits"], { cwd }).stdout;
  });

  function expectPhases(input: string, programOutput: string): void {
    const totals = readTotals(cwd, input, "--comm", "waits");
    const offCpuTimes = readTotals(cwd, input, "--comm", "waits", "--event", "off-cpu")["off-cpu"]!;
    expect(Object.keys(totals).slice(0, 2)).toEqual(["wall", "off-cpu"]);
    for (const { phase, wall, off } of parsePhases(programOutput)) {
      expectWithinTolerance(totals.wall![phase], wall, phase);
      // The program counts the time that a hypervisor takes from it as waiting, which shows in those that run.
      if (!phase.endsWith("_cpu")) expectWithinTolerance(offCpuTimes[phase], off, phase);
    }
  }

  test("record --wall agrees with it", () => expectPhases("perf.data", stdout));

  test.each(["context-switches/period=1/", "sched:sched_switch"])("plain perf with %s agrees with it", (event) => {
    const events = ["-e", "cpu-clock/freq=999/", "-e", event];
    const args = ["record", "-N", "--no-bpf-event", "--switch-events", ...events, "--call-graph", "dwarf,2048"];
    expectPhases("plain.data", run("perf", [...args, "-o", "plain.data", "./waits"], { cwd }));
  });

  test("the waits have their lines, states and wakers", () => {
    const source = readFileSync(WAITS_SOURCE, "utf8").split("\n");
    const findLine = (name: string) => source.findIndex((line) => line.startsWith(`PHASE ${name}(`)) + 1;
    const { rows } = readWaits(cwd);
    const findBlocked = (name: string) => rows.find((row) => row.function === name && row.state === "blocked");
    expect(findBlocked("sleep_once")).toMatchObject({ line: findLine("sleep_once"), call: "usleep", count: 1 });
    expect(findBlocked("wait_for_lock")!.wakers).toMatchObject([{ thread: "holder", function: "hold_lock" }]);
    expect(findBlocked("wait_for_pipe")!.wakers).toMatchObject([
      { function: "write_pipe", line: findLine("write_pipe") },
    ]);
    expect(rows.filter(({ isIdle }) => isIdle)).toEqual([]);
    const contended = readTotals(cwd, "--event", "off-cpu", "--focus", "contend_for_cpu")["off-cpu"]!;
    expect([contended["[blocked]"], contended["[preempted]"]! > 50]).toEqual([undefined, true]);
    expect(perfloom(["report"], { cwd }).stdout).toMatch(/^wall: .* blocked .* sleep_once \(.*\ncpu-clock: /s);
  });

  test("a time range clips the waits of a recording and of a saved profile alike", () => {
    perfloom(["convert", "-o", "saved.perfloom"], { cwd });
    const [burn] = parsePhases(stdout);
    const start = (burn!.wall + 200) / 1000;
    const range = ["--event", "wall", "--time", `+${start.toFixed(3)},+${(start + 0.05).toFixed(3)}`];
    for (const input of ["perf.data", "saved.perfloom"]) {
      expect(readTotals(cwd, input, ...range).wall!.sleep_once).toBeCloseTo(50, 0);
    }
  });

  test("without privilege, the waits have their durations and no stacks", () => {
    const output = createTemporaryDirectory();
    chmodSync(cwd, 0o755);
    chmodSync(output, 0o777);
    const command = [...AS_NOBODY, process.execPath, cliPath, "record", "--wall", "-N", "--", join(cwd, "waits")];
    const recorded = runUnchecked("setpriv", command, { cwd: output });
    if (Number(readFileSync("/proc/sys/kernel/perf_event_paranoid", "latin1")) < 2) return;
    expect(recorded.stderr).toContain("durations but no stacks");
    const { rows, states } = readWaits(output, "--comm", "waits");
    expect(rows.filter((row) => row.function !== undefined)).toEqual([]);
    const waits = parsePhases(recorded.stdout).filter(({ phase }) => !phase.endsWith("_cpu"));
    expect(states.blocked! / 1e6).toBeGreaterThan(0.9 * waits.reduce((sum, { off }) => sum + off, 0));
    expect(listFindings(output, "perf.data")).toContain("wait-stacks-missing");
  });
});

// The argument is the length of `nap` in milliseconds.
const POOL_C = `#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
void *wait_for_work(void *unused) { pthread_mutex_lock(&mutex); for (;;) pthread_cond_wait(&has_work, &mutex); }
void nap(int milliseconds) { usleep(1000 * milliseconds); }
void steady_nap(void) { usleep(200000); }
int main(int count, char **arguments) {
  pthread_t thread;
  for (int i = 0; i < 8; i++) pthread_create(&thread, 0, wait_for_work, 0);
  while (clock() < CLOCKS_PER_SEC / 20);
  steady_nap();
  nap(atoi(arguments[1]));
}
`;

describe.skipIf(isMissingPrerequisite("perf", "cc", LATEST_PERF) || !IS_ROOT)("a program with an idle pool", () => {
  const cwd = createTemporaryDirectory({ "pool.c": POOL_C });
  beforeAll(() => {
    shell("cc -g -pthread pool.c -o pool", cwd);
    const env = { ...process.env, PATH: `${dirname(LATEST_PERF)}:${process.env.PATH}` };
    perfloom(["record", "--wall", "-o", "old.data", "./pool", "100"], { cwd, env });
    perfloom(["record", "--wall", "-F", "999", "-o", "new.data", "./pool", "700"], { cwd, env });
  });

  test("the pool is reported, and --no-idle leaves it out", () => {
    expect(listFindings(cwd, "new.data")).toContain("idle-threads");
    const { rows } = readWaits(cwd, "new.data", "--no-idle");
    expect(rows[0]).toMatchObject({ function: "nap", state: "blocked" });
    expect(rows.filter((row) => row.state === "blocked" && row.call?.includes("pthread_cond_wait"))).toEqual([]);
  });

  test("diff names the wait that grew", () => {
    for (const event of ["wall", "off-cpu"]) {
      const { stdout } = perfloom(["diff", "old.data", "new.data", "--no-idle", "--event", event], { cwd });
      expect(stdout).toMatch(new RegExp(`^${event}: .*\\nslower [^\\n]* nap\\n`, "s"));
    }
  });

  test("a recording of CPU time alone says that the program mostly waited", () => {
    perfloom(["record", "-o", "cpu.data", "./pool", "300"], { cwd });
    expect(listFindings(cwd, "cpu.data")).toContain("mostly-off-cpu");
    expect(perfloom(["doctor", "cpu.data", "--fail-above", "50"], { cwd }).status).toBe(0);
    perfloom(["record", "-o", "switches.data", "-e", "context-switches", "./pool", "1"], { cwd });
    expect(listFindings(cwd, "switches.data")).toContain("wait-durations-missing");
  });

  test("a process that is blocked throughout has wall time, and without --wall is an error", async () => {
    const sleeper = spawn("sleep", ["60"]);
    const { pid } = sleeper;
    onTestFinished(() => void sleeper.kill());
    await vi.waitUntil(() => / \(sleep\) S /.test(readFileSync(`/proc/${pid}/stat`, "latin1")), 20_000);
    const args = ["record", "-o", "blocked.data", "-p", `${pid}`];
    perfloom([...args, "--wall", "--", "sleep", "0.3"], { cwd });
    expect(readWaits(cwd, "blocked.data").states.initial).toBeGreaterThanOrEqual(300e6);
    const { status, stderr } = runUnchecked(process.execPath, [cliPath, ...args, "--", "true"], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringContaining(`no samples of process ${pid}`)]);
  });
});

// Each server sends itself a request, whose handler blocks for 300 ms.
const SERVER_JS = `function readSlowly() { require("node:child_process").execSync("sleep 0.3"); }
const server = require("node:http").createServer((_, response) => { readSlowly(); response.end(); });
server.listen(0, "127.0.0.1", () =>
  require("node:http").get({ host: "127.0.0.1", port: server.address().port }, () => process.exit()));
`;
const SERVER_JAVA = `import com.sun.net.httpserver.HttpServer;
import java.net.*;
public class Server {
  static final Object INVENTORY = new Object();
  static final java.util.concurrent.CountDownLatch requested = new java.util.concurrent.CountDownLatch(1);
  static void updateInventory() { requested.countDown(); synchronized (INVENTORY) {} }
  static void holdInventory() throws Exception { requested.await(); Thread.sleep(300); }
  public static void main(String[] arguments) throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> { updateInventory(); exchange.sendResponseHeaders(204, -1); });
    server.start();
    try (Socket client = new Socket("127.0.0.1", server.getAddress().getPort())) {
      synchronized (INVENTORY) { client.getOutputStream().write("GET / HTTP/1.0\\r\\n\\r\\n".getBytes()); holdInventory(); }
      client.getInputStream().read();
    }
    System.exit(0);
  }
}
`;

describe.skipIf(isMissingPrerequisite("perf") || !IS_ROOT)("servers", () => {
  const findBlocked = (cwd: string, name: RegExp) =>
    readWaits(cwd).rows.find((row) => row.state === "blocked" && !row.isIdle && name.test(row.function ?? ""));

  test("a blocking call in Node has its caller", () => {
    const cwd = createTemporaryDirectory({ "server.js": SERVER_JS });
    perfloom(["record", "--wall", "--", process.execPath, "server.js"], { cwd });
    const wait = findBlocked(cwd, /readSlowly/);
    expect(wait).toMatchObject({
      file: expect.stringContaining("server.js"),
      call: expect.stringContaining("execSync"),
    });
    expect(wait!.time).toBeGreaterThan(250e6);
  });

  test.skipIf(isMissingPrerequisite("java", "javac"))("a lock in Java has its line", () => {
    const cwd = createTemporaryDirectory({ "Server.java": SERVER_JAVA });
    run("javac", ["Server.java"], { cwd });
    // Interpreted methods have no frames of their own.
    const compile = ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Server::*"];
    perfloom(["record", "--wall", "--", "java", ...compile, "-XX:TieredStopAtLevel=1", "Server"], { cwd });
    const wait = findBlocked(cwd, /updateInventory/);
    expect(wait).toMatchObject({ line: 6 });
    expect(wait!.time).toBeGreaterThan(250e6);
  });
});
