import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encodeJitHeader, encodeJitRecord } from "@perfloom/jitdump";
import { encodePerfData, type RecordInit } from "@perfloom/perf-format";
import { cliPath, createTemporaryDirectory, perfloom, shell } from "@perfloom/testing";
import { beforeAll, describe, expect, it } from "vitest";

const records: RecordInit[] = [
  { kind: "comm", time: 1n, pid: 5, comm: "app" },
  { kind: "mmap2", time: 2n, pid: 5, buildId: "cafe", path: "/lib/mapped.so" },
  { kind: "sample", time: 1_500_000_000n, pid: 5, period: 10n, branches: [{}, {}] },
  { kind: "sample", time: 2_000_000_000n, pid: 6, period: 20n },
];
const header = {
  events: [
    { name: "cycles:u", attr: { freq: true, samplePeriod: 999n, pinned: true, excludeKernel: true } },
    { name: "page-faults" },
  ],
  buildIds: [{ id: "beef", path: "/bin/\x1b[2Japp" }],
  features: { hostname: "far\naway" },
};

describe("info", () => {
  let cwd: string;
  const json = (...args: string[]) => JSON.parse(perfloom(["info", "--json", ...args], { cwd }).stdout);

  beforeAll(() => {
    const file = encodePerfData(records, { header });
    const pipe = encodePerfData(records, { header, layout: "pipe" });
    const jitHeader = { littleEndian: true, version: 1, elfMachine: 62, reserved: 0, pid: 7, time: 0n, flags: 0n };
    const dump = Buffer.concat([encodeJitHeader(jitHeader), encodeJitRecord({ kind: "close", time: 1n }, true)]);
    cwd = createTemporaryDirectory({
      "perf.data": file,
      pipe,
      cut: pipe.subarray(0, -1),
      empty: encodePerfData([]),
      text: "hello\n",
      dump,
    });
  });

  it("describes a saved profile, which dump and inject reject", () => {
    perfloom(["convert", "-o", "run.perfloom", "--label", "tier=web"], { cwd });
    expect(json("run.perfloom")).toMatchObject({
      recordings: [{ format: "perf.data", hostname: "far\naway", labels: { tier: "web" }, time: json().time }],
      events: [{ name: "cycles:u", samples: 2, period: 30 }],
      hasTimeline: true,
    });
    const { stdout } = perfloom(["info", "run.perfloom", "--time", "1.9,"], { cwd });
    expect(stdout).toContain("from 2.000000000 to 2.000000000 s");
    expect(stdout).toContain("cycles:u: 1 sample, total 20");
    expect(stdout).toContain("far\\x0aaway");
    for (const command of [["dump"], ["inject", "-o", "out.data"]]) {
      expect(perfloom([...command, "run.perfloom"], { cwd })).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("it is a saved profile, which holds no records"),
      });
    }
  });

  it("counts records, costs, branches and build ids", () => {
    expect(json()).toMatchObject({
      records: { COMM: 1, MMAP2: 1, SAMPLE: 2 },
      events: [
        { name: "cycles:u", samples: 2, period: 30 },
        { name: "page-faults", samples: 0, period: 0 },
      ],
      buildIds: [{ id: "beef" }, { id: "cafe", path: "/lib/mapped.so" }],
      branchEntries: 2,
    });
  });

  it("shows settings in words, and text from the recording as text", () => {
    const { stdout, stderr } = perfloom(["info"], { cwd });
    expect(stdout).toContain(
      "cycles:u: 2 samples, total period 30\n  999 samples a second\n  pinned\n  excludes the kernel\n",
    );
    expect(stdout).toContain("from 1.500000000 to 2.000000000 s");
    expect(stdout).toContain("far\\x0aaway");
    expect(stdout).not.toContain("\x1b");
    expect(stderr).toBe("");
  });

  it("counts only the chosen samples", () => {
    expect(json("--time", "1.6,", "--event", "cycles").events).toMatchObject([{ samples: 1, period: 20 }]);
    expect(json("--comm", "app").events[0].period).toBe(10);
    expect(perfloom(["info", "--event", "nope"], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("cycles:u, page-faults"),
    });
  });

  it.each(["perf.data", "pipe"])("reads %s from a pipe, a redirection, a FIFO and through gzip", (name) => {
    const info = `"${process.execPath}" "${cliPath}" info --json`;
    const expected = json(name).events;
    const input = readFileSync(join(cwd, name));
    expect(JSON.parse(perfloom(["info", "--json", "-"], { input }).stdout).events).toEqual(expected);
    for (const script of [`${info} - <${name}`, `${info} <(cat ${name})`, `gzip <${name} | ${info} -`]) {
      expect(JSON.parse(shell(script, cwd)).events, script).toEqual(expected);
    }
  });

  it("exits 0 for a recording saved in part, and says so", () => {
    const { status, stdout, stderr } = perfloom(["info", "--json", "cut"], { cwd });
    expect([status, JSON.parse(stdout).records.SAMPLE]).toEqual([0, 1]);
    expect(stderr).toMatch(/^perfloom: cut: .*middle of a record.*\n$/);
  });

  it("exits 0 for a recording without samples", () => {
    expect(perfloom(["info", "empty"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  });

  it.each(["missing", "text", "."])("rejects %s in one line", (name) => {
    expect(perfloom(["info", name], { cwd })).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^perfloom: .*\n$/),
    });
  });

  it("takes a jitdump", () => {
    expect(json("dump")).toMatchObject({ format: "jitdump", pid: 7, records: { CODE_CLOSE: 1 } });
    expect(perfloom(["dump", "dump"], { cwd }).stdout).toBe('{"type":"CODE_CLOSE","kind":"close","time":"1"}\n');
    expect(perfloom(["info", "dump", "--pid", "7"], { cwd }).status).toBe(2);
  });
});
