import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  perfloom,
  repositoryRoot,
  run,
  runUnchecked,
} from "@perfloom/testing";
import { beforeAll, describe, expect, it } from "vitest";

interface Report {
  events: { name: string; value: number | null; status: string; kernelExcluded: boolean; values: number[] }[];
  runs: number;
}

const isRoot = process.getuid?.() === 0;
const statJson = (...args: string[]): Report => JSON.parse(perfloom(["stat", "--json", ...args]).stdout);
const values = ({ events }: Report) => events.map(({ value }) => value!);

function perfStat(...args: string[]): number[] {
  const lines = runUnchecked("perf", ["stat", "-x,", ...args]).stderr.split("\n");
  return lines.filter((line) => /^\d/.test(line)).map(Number.parseFloat);
}

describe.skipIf(process.platform !== "linux" || isMissingPrerequisite("gcc", "perf", "setpriv", "script"))(
  "perfloom stat",
  () => {
    let faults: string;
    beforeAll(() => {
      const directory = createTemporaryDirectory();
      chmodSync(directory, 0o755);
      faults = join(directory, "faults");
      run("gcc", ["-O1", "-pthread", join(repositoryRoot, "packages/counters/test/faults.c"), "-o", faults]);
    });

    it.each([
      ["1", "m"],
      ["2000", "t"],
      ["2000", "c"],
      ["2000", "mtcg"],
    ])("is within 3 per cent of perf stat for %s faults in %s", (pages, locations) => {
      const runs = 40;
      const args = ["-e", "page-faults", "--", faults, pages, locations];
      // What perf 6.1 prints for -r varies as much as a single run does, so the mean is taken here.
      const mean = Array.from({ length: runs }, () => perfStat(...args)[0]!).reduce((a, b) => a + b) / runs;
      expect(Math.abs(values(statJson("-r", `${runs}`, ...args))[0]! / mean - 1)).toBeLessThan(0.03);
    });

    it("gives the task clock of all descendants", () => {
      const burn = "const { user, system } = process.cpuUsage(); if (user + system > 300_000) break;";
      const args = [
        "-e",
        "task-clock",
        "--",
        "sh",
        "-c",
        `"$0" -e "$1"; true`,
        process.execPath,
        `for (;;) { ${burn} }`,
      ];
      const ratio = values(statJson(...args))[0]! / 1e6 / perfStat(...args)[0]!;
      expect(ratio).toBeGreaterThan(0.8);
      expect(ratio).toBeLessThan(1.25);
    });

    it.skipIf(!isRoot)("counts tracepoints", () => {
      const args = [
        "-e",
        "syscalls:sys_enter_write",
        "--",
        "dd",
        "if=/dev/zero",
        "of=/dev/null",
        "count=123",
        "status=none",
      ];
      expect(perfStat(...args)).toEqual([123]);
      expect(values(statJson(...args))).toEqual([123]);
    });

    it("works for a user who is not root", () => {
      const asNobody = isRoot ? ["--reuid=65534", "--regid=65534", "--clear-groups"] : [];
      const args = ["stat", "--json", "-e", "page-faults,cs", "--", "sh", "-c", `sleep 0.01; ${faults} 3000 g`];
      const [pages, switches] = (
        JSON.parse(run("setpriv", [...asNobody, process.execPath, cliPath, ...args])) as Report
      ).events;
      const isRestricted = Number(readFileSync("/proc/sys/kernel/perf_event_paranoid", "utf8")) >= 2;
      expect(pages).toMatchObject({ name: "page-faults", status: "exact", kernelExcluded: isRestricted });
      expect(pages!.value! - 3000).toSatisfy((more: number) => more > 0 && more < 600);
      expect(switches).toMatchObject(isRestricted ? { status: "not-counted", value: null } : { status: "exact" });
    });

    it("leaves the command its streams, arguments and environment", () => {
      const { stdout, stderr } = perfloom(["stat", "cat", "-e"], { input: "typed\n" });
      expect(stdout).toBe("typed$\n");
      expect(stderr).toMatch(/task-clock +[\d.]+ ms +exact +[\d.]+ CPUs used/);
      const env = { "odd.name": "1" };
      expect(perfloom(["stat", "env"], { env }).stdout).toBe(run("env", [], { env }));
    });

    it("gives the spread over repeats, in a file", () => {
      const out = join(createTemporaryDirectory(), "counts");
      expect(perfloom(["stat", "-r", "3", "-o", out, "echo", "once"])).toEqual({
        status: 0,
        stdout: "once\n".repeat(3),
        stderr: "",
      });
      expect(readFileSync(out, "utf8")).toMatch(/3 runs[\s\S]*page-faults +\d+ +±[\d.]+%/);
    });

    it.each([
      [["sh", "-c", "exit 42"], 42, "exit status 42"],
      [["sh", "-c", "kill -KILL $$"], 137, "killed by SIGKILL"],
      [["-r", "2", "sh", "-c", "test -e ran || { touch ran; exit 3; }"], 3, "2 runs"],
      [["no-such-program"], 127, "cannot run no-such-program"],
      [["/etc/passwd"], 126, "permission denied"],
      [["-e", "cylces", "true"], 2, "no event has that name"],
      [["-r", "0", "true"], 2, "at least 1"],
      [[], 2, "name a program"],
      [["bash", "-c", "kill -34 $$"], 162, "killed by SIG34"],
      [["-p", "4194305"], 1, "no such process"],
      [["-I", "10", "-r", "2", "true"], 2, "--repeat cannot"],
    ])("exits for %j with %i", (args, status, message) => {
      expect(perfloom(["stat", ...args], { cwd: createTemporaryDirectory() })).toMatchObject({
        status,
        stderr: expect.stringContaining(message),
      });
    });

    it("writes perf's CSV fields", () => {
      const args = ["stat", "-x", ";", "-e", "task-clock,page-faults", faults, "1000", "m"];
      const getShape = (text: string) => text.replace(/\d+/g, "0").replace(/[^;\n]*$/gm, "");
      expect(getShape(perfloom(args).stderr)).toBe(getShape(runUnchecked("perf", args).stderr));
    });

    it("counts a running process, in intervals that add up to its page faults", async () => {
      const target = spawn(faults, ["5000", "w"]);
      await once(target.stdout, "data");
      const child = spawn(process.execPath, [
        cliPath,
        "stat",
        "-p",
        `${target.pid}`,
        "-I",
        "20",
        "-x,",
        "-e",
        "page-faults",
      ]);
      let output = "";
      child.stderr.on("data", (chunk) => {
        output += chunk;
      });
      await once(child.stderr, "data");
      target.stdin.end();
      expect(await once(child, "close")).toEqual([0, null]);
      const total = output.split("\n").reduce((sum, line) => sum + (Number(line.split(",")[1]) || 0), 0);
      expect(total).toBeGreaterThanOrEqual(5000);
      expect(total).toBeLessThan(5100);
    });

    it("rejects an output that it cannot write before it runs anything", () => {
      const cwd = createTemporaryDirectory();
      expect(perfloom(["stat", "-o", "no/directory", "touch", "ran"], { cwd }).status).toBe(1);
      expect(existsSync(join(cwd, "ran"))).toBe(false);
    });

    it.each([
      ["SIGTERM", [143, null]],
      ["SIGINT", [null, "SIGINT"]],
    ] as const)("passes %s on, stops repeating and still reports", async (signal, ending) => {
      const out = join(createTemporaryDirectory(), "counts.json");
      const args = ["stat", "-r", "5", "--json", "-o", out, "sh", "-c", "echo ready; exec sleep 60"];
      const child = spawn(process.execPath, [cliPath, ...args], { detached: true });
      await once(child.stdout, "data");
      child.kill(signal);
      expect(await once(child, "exit")).toEqual(ending);
      expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject({ runs: 1, signal });
    });

    it("lets Ctrl-C on a terminal reach the command once", async () => {
      const cwd = createTemporaryDirectory({
        "count.cjs": `let seen = 0;
        process.on("SIGINT", () => seen++ || setTimeout(() => process.exit(10 + seen), 300));
        setInterval(() => {}, 1000);
        console.log("ready");`,
      });
      const command = `exec ${process.execPath} ${cliPath} stat ${process.execPath} count.cjs`;
      const terminal = spawn("script", ["-qec", command, "/dev/null"], { cwd });
      await once(terminal.stdout, "data");
      terminal.stdin.write("\x03");
      expect(await once(terminal, "exit")).toEqual([11, null]);
    });
  },
);
