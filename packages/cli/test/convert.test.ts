import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  readCallgrind,
  repositoryRoot,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

const readExample = (name: string) => readFileSync(join(repositoryRoot, "examples/recording", name));
const createExampleDirectory = () =>
  createTemporaryDirectory({ "perf.data": readExample("perf.data"), primes: readExample("primes") });
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

describe("the example recording", () => {
  test("becomes callgrind.out by default, with a summary on standard error only", () => {
    const cwd = createExampleDirectory();
    const { status, stdout, stderr } = perfloom(["convert"], { cwd });
    expect([status, stdout]).toEqual([0, ""]);
    expect(stderr).toMatch(/^\d+ samples of cpu-clock:u: 100.0% named, 100.0% with source lines.\n/);
    expect(stderr).toMatch(/\nWrote callgrind.out. Open it with: kcachegrind callgrind.out\n$/);

    const { functions } = readCallgrind(readFileSync(join(cwd, "callgrind.out"), "utf8"));
    const source = readExample("primes.c").toString().split("\n");
    for (const name of ["main", "count_primes", "is_prime"]) {
      const { calls } = functions.find((func) => func.name === name)!;
      expect(calls).not.toEqual([]);
      for (const { callee, line } of calls) expect(source[line - 1]).toContain(`${callee.name}(`);
    }
  });

  test("takes its format from the output's name, and reads and writes pipes", () => {
    const cwd = createExampleDirectory();
    perfloom(["convert", "-o", "my stacks.folded"], { cwd });
    const folded = readFileSync(join(cwd, "my stacks.folded"), "utf8");
    expect(folded).toMatch(/^primes;_start;main;count_primes;is_prime \d+$/m);
    const piped = perfloom(["convert", "-", "-f", "folded", "-o", "-", "--debug-dir", "."], {
      cwd,
      input: readExample("perf.data"),
    });
    expect(piped.stdout).toBe(folded);
  });

  test("keeps the samples of a missing binary, and says what it cost", () => {
    const cwd = createExampleDirectory();
    const total = () => readCallgrind(readFileSync(join(cwd, "callgrind.out"), "utf8")).summary;
    perfloom(["convert"], { cwd });
    const whole = total();
    rmSync(join(cwd, "primes"));
    const { status, stderr } = perfloom(["convert"], { cwd });
    expect([status, total()]).toEqual([0, whole]);
    expect(stderr).toMatch(/0.0% named.*\n100.0% {2}\/tmp\/perfloom-example\/primes has no names: /);
  });
});

describe("what is rejected", () => {
  test.each([
    ["a missing file", ["convert", "none.data"], 1, /none\.data: no such file/],
    ["a file that is no recording", ["convert", "primes"], 1, /primes.* not a /],
    ["an output that is the input", ["convert", "-o", "./perf.data"], 1, /it is an input/],
    ["an output in no directory", ["convert", "-o", "none/out"], 1, /cannot write none\/out: no such file/],
    ["a filter that keeps nothing", ["convert", "--pid", "1"], 1, /no samples in perf.data that --pid would keep/],
    ["an unknown event", ["convert", "--event", "cycles"], 1, /cycles.*cpu-clock:u/],
    ["an unknown format", ["convert", "-f", "xml"], 2, /Allowed choices are callgrind/],
    ["a time that is no span", ["convert", "--time", "5"], 2, /FROM,TO/],
  ])("%s gets one line, and nothing is written", (_, args, status, message) => {
    const cwd = createExampleDirectory();
    const outcome = perfloom(args, { cwd });
    expect(outcome.status).toBe(status);
    expect(outcome.stderr).toMatch(/^perfloom: .*\n$/);
    expect(outcome.stderr).toMatch(message);
    expect(readdirSync(cwd).sort()).toEqual(["perf.data", "primes"]);
    expect(readFileSync(join(cwd, "perf.data")).equals(readExample("perf.data"))).toBe(true);
  });
});

describe.skipIf(isMissingPrerequisite("bash"))("a previous output survives", () => {
  test("a disk that fills up", () => {
    const cwd = createExampleDirectory();
    writeFileSync(join(cwd, "callgrind.out"), "previous");
    const limited = `trap '' XFSZ; ulimit -f 1; exec "${process.execPath}" "${cliPath}" convert -f html -o callgrind.out`;
    const { status, stderr } = runUnchecked("bash", ["-c", limited], { cwd });
    expect([status, stderr]).toEqual([1, "perfloom: cannot write callgrind.out: file too large\n"]);
    expect(readdirSync(cwd).sort()).toEqual(["callgrind.out", "perf.data", "primes"]);
    expect(readFileSync(join(cwd, "callgrind.out"), "utf8")).toBe("previous");
  });

  test("Ctrl-C, which also removes the spooled input", async () => {
    const cwd = createTemporaryDirectory({ "callgrind.out": "previous" });
    const TMPDIR = createTemporaryDirectory();
    const child = spawn(process.execPath, [cliPath, "convert", "-"], { cwd, env: { ...process.env, TMPDIR } });
    // More than a pipe holds, so the command is reading by the time that this is written.
    const input = Buffer.concat([readExample("perf.data"), Buffer.alloc(2 ** 20)]);
    await new Promise((written) => child.stdin.write(input, written));
    await setTimeout(50);
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
    expect([readdirSync(cwd), readdirSync(TMPDIR)]).toEqual([["callgrind.out"], []]);
    expect(readFileSync(join(cwd, "callgrind.out"), "utf8")).toBe("previous");
  });
});

describe.skipIf(isMissingPrerequisite("perf", "g++", "callgrind_annotate"))("a threaded C++ program", () => {
  let cwd: string;
  /** Each sample's period and symbols, as perf sees them. */
  let samples: { period: number; symbols: string[] }[];

  beforeAll(() => {
    cwd = createTemporaryDirectory({ "mix.cpp": readFileSync(join(repositoryRoot, "tools/bench/workloads/mix.cpp")) });
    shell(`g++ -O2 -g -fno-omit-frame-pointer -pthread mix.cpp -o mix; ${PERF_RECORD} -g ./mix 2`, cwd);
    samples = run("perf", ["script", "--no-inline", "-F", "period,ip,sym"], { cwd })
      .trim()
      .split("\n\n")
      .map((block) => block.split("\n"))
      .map(([period, ...frames]) => ({
        period: Number(period),
        symbols: frames.map((frame) => frame.trim().replace(/^\w+ /, "")),
      }));
    expect(perfloom(["convert"], { cwd }).status).toBe(0);
  });

  test("has perf's total and inclusive costs in callgrind_annotate, under mutual recursion too", () => {
    const args = ["--inclusive=yes", "--threshold=100", "--auto=no", join(cwd, "callgrind.out")];
    const { stdout, stderr } = runUnchecked("callgrind_annotate", args);
    expect(stderr).toBe("");
    const getCost = (pattern: string) =>
      Number(new RegExp(`^ *([\\d,]+) .*${pattern}`, "m").exec(stdout)![1]!.replaceAll(",", ""));
    expect(getCost("PROGRAM TOTALS")).toBe(sum(samples.map(({ period }) => period)));
    for (const name of ["ping", "pong", "sortNumbers", "matchAddresses", "work"]) {
      const onStack = samples.filter(({ symbols }) => symbols.includes(name));
      expect(getCost(`mix.cpp:${name}\\(.*\\) \\[/`), name).toBe(sum(onStack.map(({ period }) => period)));
    }
  });

  test.skipIf(isMissingPrerequisite("kcachegrind", "xvfb-run", "dbus-run-session"))(
    "opens in KCachegrind with no warning",
    () => {
      // It names the function that it selects once the file is loaded, and each fault before that.
      const untilLoaded = `kcachegrind callgrind.out 2>log & until grep -q Selected log; do sleep 0.2; done; kill $!`;
      const env = { HOME: cwd, XDG_RUNTIME_DIR: cwd };
      run("xvfb-run", ["-a", "dbus-run-session", "timeout", "120", "sh", "-c", untilLoaded], { cwd, env });
      const log = readFileSync(join(cwd, "log"), "utf8");
      expect(log).toContain('Selected  "main"');
      expect(log).not.toContain("callgrind.out");
    },
  );
});
