import { encodePerfData } from "@perfloom/perf-format";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, shell } from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { parseTime } from "../src/time-flag.ts";

/** It counts CPU time, so that the spike has its samples on a busy machine too. */
const SOURCE = `#include <time.h>
volatile long sink;
void burn(int count) { for (int i = 0; i < count; i++) sink += i; }
void serve(clock_t end) { while (clock() < end) burn(100000); }
void rebuild(clock_t end) { while (clock() < end) burn(100000); }
int main(void) { serve(700000); rebuild(900000); serve(1600000); }
`;

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("a planted spike", () => {
  const cwd = createTemporaryDirectory({ "app.c": SOURCE });
  const runJson = (...args: string[]) => JSON.parse(perfloom([...args, "--json"], { cwd }).stdout);
  beforeAll(() => void shell(`gcc -g app.c -o app && ${PERF_RECORD} -g ./app`, cwd));

  test("is named with its line, and its --time selects it for report and diff", () => {
    const { intervals, threads } = runJson("timeline");
    expect(threads).toMatchObject([{ name: "app" }]);
    const spike = intervals.find((interval: { function: string }) => interval.function === "rebuild");
    expect(spike).toMatchObject({ line: 5, thread: { name: "app" } });
    const { rows, period } = runJson("report", "--time", spike.time).events[0];
    expect(rows.find(({ name }: { name: string }) => name === "rebuild").total / period).toBeGreaterThan(0.8);
    const diff = runJson("diff", "perf.data", "--time", spike.time);
    expect(diff.rows).toContainEqual(expect.objectContaining({ name: "rebuild", verdict: "slower" }));
    expect(perfloom(["timeline"], { cwd }).stdout).toMatch(/█.*\d\. rebuild at app\.c:5\n.*--time \d+\.\d{6},/s);
  });
});

describe("--time", () => {
  const records = Array.from({ length: 11 }, (_, index) => ({
    ...{ kind: "sample" as const, pid: index % 2, tid: index % 2, ip: 1n },
    ...{ time: BigInt(100 + index) * 10n ** 9n, period: 1n << BigInt(index) },
  }));
  const cwd = createTemporaryDirectory({ "perf.data": encodePerfData(records), "stacks.folded": "main;a 1\n" });
  const input = encodePerfData(records, { layout: "pipe" });
  beforeAll(() => void perfloom(["convert", "-o", "run.perfloom"], { cwd }));

  test.each([
    ["+2,+4 --pid 1", 0b1000],
    ["10%-30%", 0b110],
  ])("%s selects the same in a file, a stream and a saved profile", (flags, period) => {
    for (const path of ["perf.data", "-", "run.perfloom"]) {
      const { stdout } = perfloom(["report", path, "--json", "--time", ...flags.split(" ")], { cwd, input });
      expect(JSON.parse(stdout).events[0].period, path).toBe(period);
    }
  });

  test("applies to info, but not on a stream", () => {
    expect(JSON.parse(perfloom(["info", "--json", "--time", "90%-100%"], { cwd }).stdout).events[0].samples).toBe(2);
    expect(perfloom(["dump", "-", "--time", "+1,"], { cwd, input }).stderr).toMatch(/is a stream/);
  });

  test.each([
    ["1.5,", [{ from: 1_500_000_000n }]],
    ["+1.5,+2", [{ from: { offset: 1_500_000_000n }, to: { offset: 2_000_000_000n } }]],
    ["200ms-1s", [{ from: { offset: 200_000_000n }, to: { offset: 1_000_000_000n } }]],
    ["10%,20%", [{ from: { fraction: 0.1 }, to: { fraction: 0.2 } }]],
    [
      "25%/2,90%-100%",
      [0.25, 0.9].map((from, index) => ({ from: { fraction: from }, to: { fraction: [0.5, 1][index] } })),
    ],
  ])("parses %s", (text, expected) => {
    expect(parseTime(text)).toEqual(expected);
  });

  test.each(["5", "1-2", "+2,+1", "20%-10%", "50%/3", "10%/0", "0%-101%", "1,2,3", "1h,2h", ""])(
    "rejects %j",
    (text) => {
      expect(() => parseTime(text)).toThrow();
    },
  );

  test.each([
    ["timeline stacks.folded", 1, /does not hold the times/],
    ["timeline --buckets 0", 2, /--buckets must be/],
    ["timeline --recording 2", 2, /--recording must be from 1 to 1/],
    ["diff perf.data", 2, /or one with --time/],
  ])("%s fails", (command, status, message) => {
    expect(perfloom(command.split(" "), { cwd })).toMatchObject({ status, stderr: expect.stringMatching(message) });
  });
});
