import { gzipSync } from "node:zlib";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, run, shell } from "@perfloom/testing";
import { expect, test } from "vitest";

const FOLDED = "main;parse 30\nmain;print 10\n";

function runReport(cwd: string, ...inputs: string[]) {
  const { status, stdout, stderr } = perfloom(["report", "--json", ...inputs], { cwd });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout).events as { name: string; rows: { name: string; self: number; total: number }[] }[];
}

test("folded stacks are detected by content, gzipped or not, and survive a conversion to pprof", () => {
  const cwd = createTemporaryDirectory({ plain: FOLDED, compressed: gzipSync(FOLDED) });
  expect(perfloom(["convert", "plain", "-f", "pprof", "-o", "converted"], { cwd }).status).toBe(0);
  expect(runReport(cwd, "plain", "compressed", "converted")).toMatchObject([
    {
      name: "samples",
      rows: [
        { name: "parse", self: 90 },
        { name: "print", self: 30 },
        { name: "main", self: 0, total: 120 },
      ],
    },
  ]);
});

test("a decompression bomb and a truncated gzip file get one line each", () => {
  const member = gzipSync("main;parse 1\n".repeat(2 ** 20));
  const cwd = createTemporaryDirectory({
    bomb: Buffer.concat(new Array(100).fill(member)),
    truncated: member.subarray(0, -100),
  });
  expect(perfloom(["report", "bomb"], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^[^\n]*bomb .*1 GiB.*\n$/),
  });
  expect(perfloom(["report", "truncated"], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^[^\n]*corrupt or truncated.*\n$/),
  });
});

test.skipIf(isMissingPrerequisite("perf"))(
  "a .cpuprofile merges with a recording into one event and one row for each function",
  () => {
    const script = "function spin() { let sum = 0; for (let i = 0; i < 1e6; i++) sum += i % 7; return sum; }";
    const cwd = createTemporaryDirectory({ "app.js": `${script}\nwhile (process.cpuUsage().user < 4e5) spin();` });
    run(process.execPath, ["--cpu-prof", "--cpu-prof-name=v8", "app.js"], { cwd });
    shell(`${PERF_RECORD} -g -k mono "${process.execPath}" --perf-prof --no-turbo-inlining --no-maglev app.js`, cwd);
    const getSpinCosts = (...inputs: string[]) =>
      runReport(cwd, ...inputs).flatMap(({ rows }) =>
        rows.filter(({ name }) => name.startsWith("spin")).map(({ self }) => self),
      );
    expect(getSpinCosts("perf.data", "v8")).toEqual([getSpinCosts("perf.data")[0]! + getSpinCosts("v8")[0]!]);
  },
);
