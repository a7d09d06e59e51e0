import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  repositoryRoot,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test, vi } from "vitest";

const PYTHON = process.env.PYSPARK_PYTHON ?? "/PYSPARK_PYTHON/is/not/set";
const SOURCE = `#include <stdlib.h>
volatile long sink;
#define SPIN(name) __attribute__((noinline)) void name(long n) { while (n--) sink = sink * 3 + n; }
SPIN(parse) SPIN(layout) SPIN(paint) SPIN(encode)
__attribute__((noinline)) void recurse(int depth) { if (depth) recurse(depth - 1); else encode(400000); sink++; }
int main(int argc, char **argv) {
  for (int round = 0; round < 20; round++) parse(400000 * atoi(argv[1])), layout(400000), paint(400000), recurse(3);
}
`;
const COSTS = `SELECT labels['version'] AS label, name, sum(self) AS self, sum(total) AS total
  FROM function_costs JOIN recordings ON recordings.id = recording JOIN functions ON functions.id = function_id GROUP BY ALL`;

function runPerfloom(cwd: string, ...args: string[]): string {
  const { status, stdout, stderr } = perfloom(args, { cwd });
  expect(status === 0 ? "" : stderr).toBe("");
  return stdout;
}
const query = (cwd: string, dataset: string, sql: string) =>
  JSON.parse(runPerfloom(cwd, "query", dataset, sql, "--json"));
const startPerfloom = (cwd: string, ...args: string[]) =>
  spawn(process.execPath, [cliPath, ...args], { cwd, stdio: "ignore" });

/** Functions of one name in several files are added up. */
function sumByName(rows, label?: string) {
  const sums = {};
  for (const { name, self, total } of rows.filter((row) => label === undefined || row.label === label)) {
    sums[name] = [(sums[name]?.[0] ?? 0) + self, (sums[name]?.[1] ?? 0) + total];
  }
  return sums;
}

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("a dataset", () => {
  let cwd: string;
  const expected = {};
  const getRecordings = (version: string) => [1, 2, 3].map((run) => `in/version=${version}/${run}.data`);
  const report = (...args: string[]) => JSON.parse(runPerfloom(cwd, "report", "--json", ...args)).events[0];

  beforeAll(() => {
    cwd = createTemporaryDirectory({ "app.c": SOURCE });
    shell(
      `gcc -O1 -g -fno-omit-frame-pointer app.c -o app; mkdir -p in/version={1,4}
      for run in 1 2 3; do for version in 1 4; do
        ${PERF_RECORD} -F 3999 -g --buildid-mmap -o in/version=$version/$run.data ./app $version
      done; done`,
      cwd,
    );
    for (const version of ["1", "4"]) {
      expected[version] = sumByName(report(...getRecordings(version)).rows);
      runPerfloom(cwd, "export", ...getRecordings(version), "--dataset", "fleet", "--label", `version=${version}`);
    }
  });

  test.each(["1", "4"])("gives DuckDB and report the costs of the merged recordings of version %s", (version) => {
    expect(sumByName(query(cwd, "fleet", COSTS), version)).toEqual(expected[version]);
    expect(sumByName(report("fleet", "--where", `version=${version}`).rows)).toEqual(expected[version]);
    // A transform needs the stacks.
    expect(sumByName(report("fleet", "--where", `version=${version}`, "--short-names").rows).recurse).toEqual(
      expected[version].recurse,
    );
  });

  test("has perf's total for each label", () => {
    const getTotal = (version: string) =>
      getRecordings(version)
        .flatMap((path) => shell(`perf script -G -F period -i ${path}`, cwd).trim().split(/\s+/))
        .reduce((sum, period) => sum + Number(period), 0);
    for (const flags of [[], ["--fold-inlined"]]) {
      const { rows } = report("fleet", "--by", "label:version", ...flags);
      expect(Object.fromEntries(rows.map(({ name, self }) => [name, self]))).toEqual({
        1: getTotal("1"),
        4: getTotal("4"),
      });
    }
  });

  test("names the slowdown of one version first", () => {
    const diff = JSON.parse(runPerfloom(cwd, "diff", "fleet", "--where", "version=1", "--vs", "version=4", "--json"));
    expect([diff.rows[0].name, diff.rows[0].verdict, diff.old.runs, diff.new.runs]).toEqual(["parse", "slower", 3, 3]);
    expect(perfloom(["diff", "fleet", "--vs", "version=4"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("overlap"),
    });
  });

  test("serves a comparison of two selections", async ({ onTestFinished }) => {
    const args = ["view", "fleet", "--where", "version=1", "--vs", "version=4", "--no-open"];
    const child = spawn(process.execPath, [cliPath, ...args], { cwd });
    onTestFinished(() => void child.kill());
    const { value: url } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    expect(await (await fetch(url)).text()).toMatch(/"fleet → version=4".*"verdict":"slower"/s);
  });

  test.each([[["doctor"]], [["info"]], [["annotate", "parse", "-i"]]])("is rejected by %j", (args) => {
    expect(perfloom([...args, "fleet"], { cwd }).stderr).toContain("fleet is a dataset, which holds no");
  });

  test("converts, and selects by time", () => {
    const folded = runPerfloom(cwd, "convert", "fleet", "--since", "2020-01-01", "-f", "folded", "-o", "-");
    expect(folded).toMatch(/;main;(recurse;){3,4}encode \d+/);
    expect(perfloom(["report", "fleet", "--until", "2020-01-01"], { cwd }).stderr).toMatch(
      /^perfloom: no recording in fleet meets/,
    );
    expect(perfloom(["report", "fleet", "--time", "1,2"], { cwd }).stderr).toContain("--since and --until");
    expect(perfloom(["report", "fleet", "--since", "2027-02-30"], { cwd }).status).toBe(2);
  });

  test("holds a recording once, also when it comes again as a saved profile", () => {
    runPerfloom(cwd, "convert", ...getRecordings("1"), "-o", "merged.perfloom");
    const { stderr } = perfloom(["export", "merged.perfloom", "app.c", "--dataset", "fleet", "--compact"], { cwd });
    expect(stderr).toContain("Added 0 recordings to fleet; it already held 3; 1 input could not be read.");
    expect(sumByName(query(cwd, "fleet", COSTS), "1")).toEqual(expected["1"]);
  });

  test.skipIf(isMissingPrerequisite(PYTHON, "java"))(
    "gives Spark the same costs, though a worker is killed",
    { timeout: 600_000 },
    async () => {
      const env = { ...process.env, PERFLOOM: `'${process.execPath}' '${cliPath}'` };
      const job = spawn(join(repositoryRoot, "examples/spark/run"), ["in", "spark", "--json", "spark.json"], {
        cwd,
        env,
      });
      let log = "";
      job.stderr.on("data", (text) => (log += text));
      job.stdout.resume();
      const exited = once(job, "exit");
      const versionPath = join(cwd, "spark/v1");
      await vi.waitUntil(
        () => job.exitCode !== null || (existsSync(versionPath) && readdirSync(versionPath).length > 0),
        { timeout: 400_000 },
      );
      expect(job.exitCode, log).toBe(null);
      process.kill(-Number(/worker-1, process group (\d+)/.exec(log)[1]), "SIGKILL");
      expect((await exited)[0], log).toBe(0);
      const rows = JSON.parse(readFileSync(join(cwd, "spark.json"), "utf8"));
      for (const version of ["1", "4"]) expect(sumByName(rows, version)).toEqual(expected[version]);
    },
  );
});

test("white space around a label's key and value is dropped", () => {
  const cwd = createTemporaryDirectory({ "a.folded": "main 3\n" });
  runPerfloom(cwd, "export", "a.folded", "--dataset", "fleet", "--label", "version = 1.4\r");
  expect(runPerfloom(cwd, "convert", "fleet", "--where", "version=1.4", "-f", "folded", "-o", "-")).toContain("main 3");
});

test("eight concurrent writers, some killed, leave every finished recording exactly once", async () => {
  const cwd = createTemporaryDirectory();
  const paths = Array.from({ length: 6 }, (_, index) => `${index}.folded`);
  for (const [index, path] of paths.entries()) {
    writeFileSync(join(cwd, path), Array.from({ length: 3000 }, (_, row) => `main;input${index};f${row} 1\n`).join(""));
  }
  mkdirSync(join(cwd, "fleet/.staging"), { recursive: true });
  // Neighbours share an input.
  const writers = Array.from({ length: 8 }, (_, index) => {
    const inputs = [index % 6, (index + 1) % 6];
    const child = startPerfloom(cwd, "export", ...inputs.map((input) => paths[input]), "--dataset", "fleet");
    return { inputs, child, exited: once(child, "exit") };
  });
  await vi.waitUntil(() => readdirSync(join(cwd, "fleet/.staging")).length > 0, { timeout: 60_000, interval: 2 });
  for (const index of [2, 3, 6]) {
    writers[index].child.kill("SIGKILL");
    await setTimeout(30);
  }
  const statuses = await Promise.all(writers.map(({ exited }) => exited));
  const finished = new Set(writers.flatMap(({ inputs }, index) => (statuses[index][0] === 0 ? inputs : [])));
  expect(finished.size).toBeGreaterThanOrEqual(5);

  const sql =
    "SELECT name, sum(total) AS total FROM function_costs JOIN functions ON id = function_id WHERE name LIKE 'input%' GROUP BY name";
  const rows = query(cwd, "fleet", sql);
  expect(rows.map(({ total }) => total)).toEqual(rows.map(() => 3000));
  expect(rows.map(({ name }) => name)).toEqual(expect.arrayContaining([...finished].map((index) => `input${index}`)));
  expect(query(cwd, "fleet", "SELECT sum(value) AS cost FROM stacks")).toEqual([{ cost: 3000 * rows.length }]);
});

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("record --dataset", () => {
  test("takes each event of a child once, across intervals and SIGTERM", async () => {
    const source = `#include <signal.h>
      #include <stdio.h>
      #include <sys/mman.h>
      #include <unistd.h>
      volatile sig_atomic_t isStopped;
      void stop(int signal) { isStopped = 1; }
      __attribute__((noinline)) void touch_page(volatile char *page) { *page = 1; }
      int main(void) {
        signal(SIGTERM, stop);
        long count = 0;
        for (; !isStopped; count++, usleep(2000)) touch_page(mmap(0, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        fprintf(fopen("count", "w"), "%ld", count);
      }`;
    const cwd = createTemporaryDirectory({ "app.c": source });
    shell("gcc -O1 -g app.c -o app; mkdir tmp", cwd);
    const script = "./app & trap 'kill $!; wait' TERM; wait";
    const flags = [
      "--rotate",
      "1s",
      "--dataset",
      "fleet",
      "--label",
      "service=app",
      "-e",
      "page-faults",
      "--call-graph",
      "fp",
    ];
    const child = spawn(process.execPath, [cliPath, "record", ...flags, "--", "sh", "-c", script], {
      cwd,
      env: { ...process.env, TMPDIR: join(cwd, "tmp") },
      stdio: "ignore",
    });
    const exited = once(child, "exit");
    const countSegments = () =>
      readdirSync(cwd, { recursive: true }).filter((path) => /^fleet\/v1\/.*recordings.parquet$/.test(path)).length;
    await vi.waitUntil(
      () =>
        child.exitCode !== null ||
        (existsSync(join(cwd, "fleet/v1")) && readdirSync(join(cwd, "fleet/v1"), { recursive: true }).length > 10),
      { timeout: 60_000 },
    );
    child.kill("SIGTERM");
    await exited;

    expect(countSegments()).toBeGreaterThanOrEqual(3);
    const sql =
      "SELECT sum(self) AS count FROM function_costs JOIN functions ON id = function_id WHERE name = 'touch_page'";
    expect(JSON.parse(runPerfloom(cwd, "query", "fleet", sql, "--where", "service=app", "--json"))).toEqual([
      { count: Number(readFileSync(join(cwd, "count"), "utf8")) },
    ]);
    expect([
      readdirSync(join(cwd, "tmp")).filter((name) => name.startsWith("perfloom-record")),
      existsSync(join(cwd, "perf.data")),
    ]).toEqual([[], false]);
  });

  test("names JavaScript in every interval", () => {
    const script =
      "function burn() { let x = 0; for (let i = 0; i < 1e6; i++) x = (x * 31 + i) | 0; return x; } for (const end = Date.now() + 2500; Date.now() < end; ) burn();";
    const cwd = createTemporaryDirectory({ "app.js": script });
    runPerfloom(cwd, "record", "--rotate", "1s", "--dataset", "fleet", "--", "node", "app.js");
    const sql = `SELECT sum(if(name = 'burn', self, 0)) / sum(self) AS fraction FROM function_costs JOIN functions ON id = function_id
      GROUP BY recording HAVING sum(samples) > 100`;
    const fractions = query(cwd, "fleet", sql).map(({ fraction }) => fraction);
    expect(fractions.length).toBeGreaterThan(0);
    expect(Math.min(...fractions)).toBeGreaterThan(0.2);
  });
});
