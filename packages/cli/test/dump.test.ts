import { spawn } from "node:child_process";
import { once } from "node:events";
import { encodePerfData, type RecordInit } from "@perfloom/perf-format";
import { cliPath, createTemporaryDirectory, perfloom, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";

const LATE = 2n ** 62n + 1n;
const records: RecordInit[] = [
  {
    kind: "sample",
    time: LATE,
    pid: 5,
    ip: 2n ** 64n - 4097n,
    callchain: [1n, 255n],
    raw: Uint8Array.of(1, 2, 3, 255),
  },
  { kind: "comm", time: LATE - 1n, pid: 6, comm: 'a"\n\x9b' },
  { kind: "unknown", type: 200, data: new Uint8Array(8) },
];

function dump(...args: string[]) {
  const { stdout } = perfloom(["dump", "-", ...args], { input: encodePerfData(records) });
  expect(stdout).not.toContain("\x9b");
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

describe("dump", () => {
  it("prints a line for each record in time order, with 64-bit values exact", () => {
    expect(dump()).toMatchObject([
      { type: "COMM", comm: 'a"\n\x9b', time: "4611686018427387904" },
      { type: "UNKNOWN_200", data: "0000000000000000" },
      {
        type: "SAMPLE",
        event: "cpu-clock",
        time: "4611686018427387905",
        ip: "0xffffffffffffefff",
        callchain: ["0x1", "0xff"],
        raw: "010203ff",
      },
    ]);
  });

  it("takes --time to the nanosecond, and rejects a span that runs backwards by one", () => {
    const times = [4_400_000_000_000_001n, 4_400_000_000_000_002n, 4_400_000_000_000_003n];
    const input = encodePerfData(times.map((time) => ({ kind: "sample", time })));
    const within = (span: string) => perfloom(["dump", "-", "--time", span], { input });
    expect(JSON.parse(within("4400000.000000002,4400000.000000002").stdout).time).toBe("4400000000000002");
    expect(within("1700000000.000000002,1700000000.000000001").status).toBe(2);
  });

  it("keeps the file's order on request, and drops other threads' records with a filter", () => {
    expect(dump("--order", "file").map(({ type }) => type)).toEqual(["SAMPLE", "COMM", "UNKNOWN_200"]);
    expect(dump("--pid", "5").map(({ type }) => type)).toEqual(["UNKNOWN_200", "SAMPLE"]);
  });

  it("ends quietly when its reader has seen enough", () => {
    const cwd = createTemporaryDirectory({ "perf.data": encodePerfData(new Array(20_000).fill(records[0])) });
    expect(shell(`"${process.execPath}" "${cliPath}" dump 2>errors | head -1 | wc -l; cat errors`, cwd).trim()).toBe(
      "1",
    );
  });

  it("prints a pipe's records as they arrive", async () => {
    const child = spawn(process.execPath, [cliPath, "dump", "-"]);
    const round: RecordInit = { kind: "finished-round" };
    child.stdin.write(encodePerfData([records[0]!, round, round], { layout: "pipe" }));
    let output = "";
    for await (const piece of child.stdout.iterator({ destroyOnReturn: false })) {
      output += piece;
      if (output.includes('"SAMPLE"')) break;
    }
    expect(child.exitCode).toBeNull();
    child.stdin.end();
    child.stdout.resume();
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});
