// The packages as users get them: packed from a copy of the checkout, and installed elsewhere by plain npm.
import { spawn } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import {
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  readCallgrind,
  repositoryRoot,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { publint } from "publint";
import { beforeAll, describe, expect, test } from "vitest";

const SLOW = 900_000;
const PACKAGES = readdirSync(join(repositoryRoot, "packages"));
const NEWEST_NODE = process.env.NEWEST_NODE ?? "/NEWEST_NODE/is/not/set";
const inRepository = (...path: string[]) => join(repositoryRoot, ...path);
/** The scripts of this test run set these, and npm would take them for the user's settings. */
const env = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^(npm_|INIT_CWD)/.test(name))
    .map((name) => [name, undefined]),
);
const npm = (cwd: string, ...args: string[]) => run("npm", args, { cwd, env, timeout: SLOW });
const node = (cwd: string, ...args: string[]) => run(process.execPath, args, { cwd });

const JAVA = `public class Hot {
  static long spin(long seed) { for (int i = 0; i < 1000000; i++) seed = seed * 31 + i; return seed; }
  public static void main(String[] args) { long sum = 0; for (int i = 0; i < 1500; i++) sum += spin(i); System.out.println(sum); }
}`;

let checkout: string;
let tarballs: string;
const tarball = (name: string) =>
  join(tarballs, readdirSync(tarballs).find((file) => new RegExp(`^perfloom-${name}-\\d`).test(file))!);

/** An empty project that holds the example recording. */
function project(...specifiers: string[]): string {
  const directory = createTemporaryDirectory({ "package.json": '{ "type": "module" }' });
  cpSync(inRepository("examples"), directory, { recursive: true });
  cpSync(inRepository("examples/recording"), directory, { recursive: true });
  npm(directory, "install", "--no-audit", "--no-fund", "--prefer-offline", ...specifiers);
  return directory;
}

const examplesIn = (readme: string) =>
  Array.from(readFileSync(readme, "utf8").matchAll(/^```js\n(.*?)^```/gms), (match) => match[1]!);

describe.skipIf(isMissingPrerequisite("git", "npm", inRepository(".git"), "perf", "gcc", "java"))(
  "the published packages",
  () => {
    let installed: string;

    beforeAll(() => {
      checkout = createTemporaryDirectory();
      const files = run("git", ["ls-files", "-co", "--exclude-standard"], { cwd: repositoryRoot }).trim().split("\n");
      for (const file of files) if (existsSync(inRepository(file))) cpSync(inRepository(file), join(checkout, file));
      shell("git init -q && git add . && git -c user.name=test -c user.email= commit -q -m copy", checkout);
      tarballs = createTemporaryDirectory();
      npm(checkout, "run", "pack", "--", tarballs);
      installed = project(...PACKAGES.map(tarball));
    }, SLOW);

    test("npm start runs the README's first command, with relative paths and a clean standard output", () => {
      const cwd = join(checkout, "examples");
      const folded = npm(cwd, "-s", "start", "--", "convert", "recording/perf.data", "-f", "folded", "-o", "-");
      expect(folded).toMatch(/^(primes;_start;main\S+ \d+\n)+$/);
    });

    test.each(PACKAGES)("%s passes publint", async (name) => {
      const { messages } = await publint({ pack: { tarball: Uint8Array.from(readFileSync(tarball(name))).buffer } });
      expect(messages.filter(({ type }) => type !== "suggestion")).toEqual([]);
      expect(readdirSync(join(installed, "node_modules/@perfloom", name))).toEqual(
        expect.arrayContaining(["LICENSE", "README.md"]),
      );
    });

    test.each(["", ...PACKAGES.filter((name) => name !== "cli").map((name) => `packages/${name}/`)])(
      "the examples in %sREADME.md run",
      (directory) => {
        const examples = examplesIn(inRepository(directory, "README.md"));
        expect(examples).not.toEqual([]);
        for (const example of examples) {
          // Each in a directory of its own, as some write over the recording.
          const cwd = join(installed, `readme-${readdirSync(installed).length}`);
          cpSync(inRepository("examples/recording"), cwd, { recursive: true });
          writeFileSync(join(cwd, "example.js"), example);
          expect(runUnchecked(process.execPath, ["example.js"], { cwd, env: { XDG_CACHE_HOME: cwd } })).toMatchObject({
            status: 0,
          });
        }
      },
    );

    test("every library's types check, with nothing skipped", () => {
      const entries = PACKAGES.filter((name) => name !== "cli").flatMap((name) =>
        Object.keys(JSON.parse(readFileSync(inRepository("packages", name, "package.json"), "utf8")).exports).map(
          (path) => join("@perfloom", name, path),
        ),
      );
      writeFileSync(
        join(installed, "all.ts"),
        entries.map((entry, index) => `export * as entry${index} from "${entry}";`).join("\n"),
      );
      const nodeTypes = ["--typeRoots", inRepository("node_modules/@types"), "--types", "node"];
      expect(typeCheck(installed, "all.ts", "--module", "node16", ...nodeTypes)).toBe("");
    });

    test("the parser installs alone, runs its README's example and type-checks in both resolution modes", () => {
      const cwd = project(...["perf-format", "records", "bytes"].map(tarball));
      expect(readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["@perfloom"]);
      const [example] = examplesIn(inRepository("packages/perf-format/README.md"));
      writeFileSync(join(cwd, "example.js"), example!);
      writeFileSync(join(cwd, "example.ts"), example!);
      expect(node(cwd, "example.js")).not.toBe("");
      expect(typeCheck(cwd, "example.ts", "--module", "node16")).toBe("");
      expect(typeCheck(cwd, "example.ts", "--module", "esnext", "--moduleResolution", "bundler")).toBe("");

      const periods = run("perf", ["script", "-F", "period"], { cwd }).trim().split(/\s+/).map(Number);
      expect(node(cwd, "parse.mjs")).toContain(`${periods.length} samples, period ${periods.reduce((a, b) => a + b)},`);
    });

    describe("the examples directory", () => {
      test("a pipeline leaves out the warm-up", () => {
        const times = run("perf", ["script", "-F", "time,period", "--ns"], { cwd: installed }).trim().split("\n");
        const samples = times.map((line) => line.split(":").map(Number) as [number, number]);
        const late = samples.filter(([time]) => time - samples[0]![0] >= 0.2).map(([, period]) => period);
        node(installed, "pipeline.mjs", "perf.data", "200");
        const { summary, functions } = readCallgrind(readFileSync(join(installed, "callgrind.out"), "utf8"));
        expect(summary).toEqual([late.reduce((a, b) => a + b)]);
        expect(functions.map(({ name }) => name)).toContain("is_prime");
      });

      test("a JIT's hot line is found", () => {
        const report = shell(
          `${PERF_RECORD} -k mono -o jit.data node jit.mjs; npx perfloom report jit.data --by line --json`,
          installed,
        );
        expect(JSON.parse(report).events[0].rows[0]).toMatchObject({
          function: "countdown",
          file: "countdown.toy",
          line: 2,
        });
      });

      test("a benchmark counts its page faults", () => {
        const [fresh, inUse] = Array.from(node(installed, "counters.mjs").matchAll(/page-faults (\d+)/g), ([, count]) =>
          Number(count),
        );
        // 16 MB take eight faults even in huge pages.
        expect(fresh).toBeGreaterThan(inUse! + 7);
      });
    });

    describe.each(["tarballs", "git"])("the command, installed from %s,", (source) => {
      let cwd: string;
      const perfloom = (args: string) => shell(`XDG_CACHE_HOME=$PWD/cache node_modules/.bin/perfloom ${args}`, cwd);
      let total: number[];

      beforeAll(() => {
        cwd = source === "git" ? project(`git+file://${checkout}`) : installed;
        // Long enough to be decompressed on a worker thread.
        const script = `gcc -O0 -Dmain=primes -D_start=unused -c primes.c; echo 'int main(){primes();primes();}' | gcc -w -xc - -xnone primes.o -o app
        ${PERF_RECORD} -m 1024 -z --call-graph dwarf,65528 -o zstd.data ./app || true; perf script -F period -i zstd.data`;
        total = [
          shell(script, cwd)
            .trim()
            .split(/\s+/)
            .map(Number)
            .reduce((a, b) => a + b),
        ];
      }, SLOW);

      test.for([process.execPath, NEWEST_NODE])(
        "gives perf's total for a compressed recording with only %s",
        (path, { skip }) => {
          if (isMissingPrerequisite(path)) skip();
          const PATH = createTemporaryDirectory();
          symlinkSync(path, join(PATH, "node"));
          const convert = (...args: string[]) =>
            run("node_modules/.bin/perfloom", ["convert", "zstd.data", ...args], { cwd, env: { PATH } });
          const { summary, functions } = readCallgrind(convert("-o", "-"));
          expect(summary).toEqual(total);
          expect(functions.map(({ name }) => name)).toContain("count_primes");
          for (const output of ["out.html", "out.pb.gz"]) convert("-o", output);
          expect(
            run("node_modules/.bin/perfloom", ["stat", "--json", "--", path, "-e", ""], { cwd, env: { PATH } }),
          ).toMatch(/"exact"/);
        },
      );

      test("demangles", () => {
        expect(perfloom("demangle _ZN3foo3barEi 'LA;m([I)V'")).toBe("foo::bar(int)\nA.m(int[])\n");
      });

      test("annotates", () => {
        expect(perfloom("annotate count_primes -i zstd.data")).toMatch(/call.*is_prime/);
      });

      test("exports, and queries perf's total", () => {
        perfloom("export zstd.data --dataset dataset");
        const rows = JSON.parse(perfloom("query dataset 'select sum(self) as total from function_costs' --json"));
        expect([Number(rows[0].total)]).toEqual(total);
      });

      test("serves the viewer", async ({ onTestFinished }) => {
        const child = spawn("node_modules/.bin/perfloom", ["view", "zstd.data", "--no-open", "--no-cache"], { cwd });
        onTestFinished(() => void child.kill());
        const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
        const response = await fetch(/http:\S+/.exec(line)![0]);
        expect(await response.text()).toMatch(/^<!doctype html>/i);
      });

      test("records Java", () => {
        writeFileSync(join(cwd, "Hot.java"), JAVA);
        perfloom("record -o java.data -- java Hot.java");
        expect(perfloom("report java.data")).toContain("Hot.spin(long)");
      });
    });
  },
);

function typeCheck(cwd: string, file: string, ...flags: string[]): string {
  const tsc = inRepository("node_modules/typescript/bin/tsc");
  const { stdout, stderr } = runUnchecked(
    process.execPath,
    [tsc, "--noEmit", "--strict", "--target", "es2022", ...flags, file],
    { cwd },
  );
  return stdout + stderr;
}
