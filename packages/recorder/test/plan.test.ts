import { describe, expect, test } from "vitest";
import { assessMachine, type Machine, type PlanInput, type Program, planRecording } from "../src/index.ts";

const workstation: Machine = {
  perf: { path: "/usr/bin/perf", version: "6.8.12", zstd: true },
  access: "kernel",
  kernel: "6.8.0-45-generic",
  distribution: ["linuxmint", "ubuntu", "debian"],
  hardwareCounters: true,
  hybrid: false,
  branchRecords: true,
  kernelAddresses: true,
  paranoid: 1,
  kptrRestrict: 0,
  maxSampleRate: 100_000,
  maxStack: 512,
  lockableBytes: 2 ** 30,
};

const jit = { folder: "/runs/perf.data.jit", gather: true, javaAgent: "/cache/agent.so" };
const native: Program = { runtime: "native" };
const python = (version: string, framePointers: boolean): Program => ({
  runtime: "python",
  python: { version, framePointers, namesFunctions: version !== "3.11" },
});

function createPlan(program: Program, input: Partial<PlanInput> = {}, command = ["app"], env = {}) {
  const result = planRecording({ machine: workstation, target: { ...program, command, env }, jit, ...input });
  return { ...result, line: result.perfArgs.join(" ") };
}
const withMachine = (change: Partial<Machine>) => ({ machine: { ...workstation, ...change } });

describe("perf's arguments", () => {
  test("for native code and for a JIT", () => {
    expect(createPlan(native).line).toBe(
      "-e cycles -F 499 --call-graph dwarf,65528 -k mono --buildid-mmap -N -z -m 4096K --no-bpf-event",
    );
    expect(createPlan({ runtime: "node" }).line).toBe(
      "-e cycles -F 999 --call-graph fp -k mono --buildid-mmap -N --no-bpf-event",
    );
  });

  test.each<[Partial<Machine>, RegExp]>([
    [{ hardwareCounters: false }, /^-e cpu-clock /],
    [{ hybrid: true }, /^-e cpu-clock /],
    [{ access: "user" }, /^-e cycles:u .* --user-callchains /],
    [{ maxSampleRate: 250 }, / -F 250 /],
    [{ lockableBytes: 4 * 2 ** 20 }, / -m 2048K /],
    [{ lockableBytes: 516 * 1024 }, /-z --no-bpf-event$/],
    [{ kernel: "5.4.0" }, /dwarf,16384 -k mono --buildid-all -m/],
  ])("on a machine with %j", (change, expected) => {
    expect(createPlan(native, withMachine(change)).line).toMatch(expected);
  });

  test.each<[Partial<PlanInput>, RegExp]>([
    [{ events: ["faults", "cs"], frequency: "max" }, /^-e faults -e cs -F max /],
    [{ events: ["sched:sched_switch"] }, /^-e sched:sched_switch --call-graph/],
    [
      { events: ["page-faults"] },
      /^-e page-faults\/period=1,name='page-faults'\/ --call-graph dwarf,8192 .* -m 131072K /,
    ],
    [{ events: ["page-faults"], perfArgs: ["-c", "10"] }, /^-e page-faults --call-graph dwarf,8192 /],
    [{ events: ["cs"], ...withMachine({ lockableBytes: 4 * 2 ** 20 }) }, / dwarf,2048 .* -m 2048K /],
    [{ events: ["cs"], ...withMachine({ memoryBytes: 2 ** 34, cpuCount: 64 }) }, / -m 8192K /],
    [
      { events: ["{cycles:u,cpu/event=60,umask=0/k}:P,mem:0x10/8:w,cs/period=5/"], callGraph: "fp" },
      /^-e \{cycles\/freq=999,name='cycles:u'\/u,cpu\/event=60,umask=0,freq=999\/k\}:P,mem:0x10\/8:w,cs\/period=5\/ --call/,
    ],
    [{ events: ["{cycles:pp,instructions:u}"] }, / -F 499 /],
    [{ callGraph: "dwarf,4096" }, / dwarf,4096 /],
    [{ callGraph: "none" }, /^-e cycles -F 999 -k mono/],
    [{ perfArgs: ["-agc", "1000"] }, /^-e cycles --call-graph fp .* -agc 1000$/],
    [{ perfArgs: ["--clockid=boot", "-m8", "-B"] }, /65528 -z --no-bpf-event --clockid=boot -m8 -B$/],
  ])("the user's %j takes precedence", (settings, expected) => {
    expect(createPlan(native, settings).line).toMatch(expected);
  });
});

describe("runtimes", () => {
  test("all are prepared for any program, ahead of the user's own options", () => {
    const { env } = createPlan(native, {}, ["make"], { NODE_OPTIONS: "--trace-warnings", JAVA_TOOL_OPTIONS: "-Xmx1g" });
    expect(env.NODE_OPTIONS).toMatch(/^--perf-prof .* --require ".*" --trace-warnings$/);
    expect(env.JAVA_TOOL_OPTIONS).toBe(
      "-agentpath:/cache/agent.so=dir=/runs/perf.data.jit -XX:+PreserveFramePointer -Xmx1g",
    );
    expect(env.PYTHONPERFSUPPORT).toBe("1");
    expect(createPlan(native, { jit: undefined }).env).toEqual({});
  });

  test.each([
    ["3.11", false, "dwarf", /use 3\.12/],
    ["3.12", false, "dwarf", /use 3\.13/],
    ["3.12", true, "fp", /^$/],
    ["3.13", true, "dwarf", /^$/],
  ])("Python %s, frame pointers %s", (version, framePointers, mode, note) => {
    const { line, notes, env } = createPlan(python(version, framePointers));
    expect(line).toContain(`--call-graph ${mode}`);
    expect("PYTHON_PERF_JIT_SUPPORT" in env).toBe(mode === "dwarf");
    expect(notes.join()).toMatch(note);
  });

  test("an isolated Python gets a flag instead", () => {
    expect(createPlan(python("3.13", false), {}, ["python3", "-uI", "a.py"]).command.join(" ")).toBe(
      "python3 -X perf_jit -uI a.py",
    );
  });

  test("a running process that lacks a flag gets a note", () => {
    const target = [
      { pid: 7, runtime: "node", flags: "node app.js" },
      { pid: 8, runtime: "java", flags: "java -XX:+PreserveFramePointer App" },
    ] as const;
    expect(createPlan(native, { target }).notes).toEqual([expect.stringMatching(/^process 7 .* without --perf-prof/)]);
  });
});

describe("assessMachine", () => {
  test("finds nothing wrong with a well set up machine", () => {
    const { canRecord, checks } = assessMachine(workstation);
    expect(canRecord).toBe(true);
    expect(checks.filter(({ severity }) => severity !== "ok")).toEqual([]);
  });

  test.each<[Partial<Machine>, string, string, RegExp]>([
    [{ perf: undefined }, "perf", "error", /apt install linux-tools/],
    [{ access: "none", paranoid: 4 }, "permission", "error", /perf_event_paranoid=2/],
    [{ access: "none", paranoid: 2 }, "permission", "error", /PERFMON/],
    [{ access: "user", paranoid: 2 }, "kernel-samples", "warning", /perf_event_paranoid=1/],
    [{ kernelAddresses: false, kptrRestrict: 2 }, "kernel-symbols", "warning", /kptr_restrict=0/],
    [{ maxSampleRate: 100 }, "sample-rate", "warning", /max_sample_rate/],
    [{ maxStack: 32 }, "stack-depth", "warning", /max_stack/],
    [{ lockableBytes: 65_536 }, "locked-memory", "warning", /mlock_kb/],
  ])("%j", (change, code, severity, fix) => {
    const { canRecord, checks } = assessMachine({ ...workstation, ...change });
    expect(canRecord).toBe(severity !== "error");
    expect(checks.filter((check) => check.severity !== "ok")).toMatchObject([
      { code, severity, fix: expect.stringMatching(fix) },
    ]);
  });
});
