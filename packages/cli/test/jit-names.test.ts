import { readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, run, shell } from "@perfloom/testing";
import { JAVAS } from "@perfloom/testing/java-program";
import { describe, expect, test } from "vitest";

const NODE = process.execPath;
const createLoop = (count: number) => `for(let i=0;i<${count};i++)x=x<<5^x>>3^i;return x`;

function runPerfloom(cwd: string, ...args: string[]): { stdout: string; stderr: string } {
  const outcome = perfloom(args, { cwd, env: { HOME: cwd, XDG_CACHE_HOME: cwd } });
  expect(outcome.status, outcome.stderr).toBe(0);
  return outcome;
}

function readFolded(cwd: string, ...inputs: string[]): { stdout: string; stderr: string } {
  return runPerfloom(cwd, "convert", ...inputs, "-f", "folded", "-o", "-");
}

function sumWeights(folded: string, stackPattern: RegExp): number {
  const matches = folded.matchAll(/^(.*) (\d+)$/gm).filter(([, stack]) => stackPattern.test(stack!));
  return matches.reduce((sum, [, , weight]) => sum + Number(weight), 0);
}

describe.skipIf(isMissingPrerequisite("perf"))("Node", () => {
  test("code that Maglev inlines from another script is not its caller's own cost in a plain recording", () => {
    const cwd = createTemporaryDirectory({
      "mix.cjs": `${"// padding\n".repeat(50)}exports.mix = function mix(x) { ${createLoop(20_000)} };`,
      "app.cjs": `const { mix } = require("./mix.cjs");
        function handle(x) { return mix(x) + 1; }
        for (let i = 0, x = 1; i < 20_000; i++) x = handle(x);`,
    });
    shell(`${PERF_RECORD} -k mono -g -o perf.data '${NODE}' --perf-prof --no-turbofan app.cjs`, cwd);
    const { stdout } = readFolded(cwd);
    const callerWeight = sumWeights(stdout, /;(handle|\(anonymous app[^;]*)$/);
    expect(callerWeight).toBeLessThan(0.1 * sumWeights(stdout, /;(mix|\[unknown inlined function])$/));
  });

  // The callers are too small to get baseline code, and the callee's character offsets fall on their tokens.
  test("an arrow function that Maglev inlines from another script is not its callers' own cost", () => {
    const cwd = createTemporaryDirectory({
      "mix.cjs": `${"\n".repeat(50)}exports.mix = (x) => { for (let i = 0; i < 20000; i++) x = (x * 31 + i) | 0; return x; };`,
      "app.cjs": `const { mix } = require("./mix.cjs");\nfunction handle(x) { return mix(x) + 1; }\nfor (let i = 0, x = 1; i < 4000; i++) x = handle(x);`,
    });
    shell(`${PERF_RECORD} -k mono -g -o perf.data '${NODE}' --perf-prof --no-turbofan app.cjs`, cwd);
    const { stdout } = readFolded(cwd);
    const callerWeight = sumWeights(stdout, /;(handle|\(anonymous app[^;]*)$/);
    expect(callerWeight).toBeLessThan(0.1 * sumWeights(stdout, /(mix|\[unknown inlined function])$/));
  });

  test("methods of one name have rows of their own, and each one row", () => {
    const cwd = createTemporaryDirectory({
      "app.js": `class A { render(x) { ${createLoop(100_000)} } }\nclass B { render(x) { ${createLoop(300_000)} } }
        const [a, b] = [new A(), new B()];
        for (let i = 0, x = 1; i < 800; i++) x = b.render(a.render(x));`,
    });
    runPerfloom(cwd, "record", "--", NODE, "app.js");
    const expected = ["render (app.js:1:17)", "render (app.js:2:17)"];
    for (const args of [["report"], ...["folded", "callgrind"].map((format) => ["convert", "-f", format, "-o", "-"])]) {
      const names = runPerfloom(cwd, ...args).stdout.match(/\brender\b( \(.*?\))?/g);
      expect([...new Set(names)].sort()).toEqual(expected);
    }
  });

  describe("a minified script", () => {
    const code = `function a(x){${createLoop(100_000)}}for(let n=0,s=1;n<2000;n++)s=a(s);`;
    // Generated column 9 has name 0.
    const createMap = (name: string) =>
      JSON.stringify({ version: 3, sources: ["app.ts"], names: [name], mappings: "SAAAA" });
    const createDirectory = () => createTemporaryDirectory({ "app.js": code, "app.js.map": createMap("original") });
    const recordWithPerf = (cwd: string) =>
      shell(`${PERF_RECORD} -k mono -g -o perf.data '${NODE}' --perf-prof app.js`, cwd);

    function writeFile(path: string, text: string, secondsFromNow: number): void {
      writeFileSync(path, text);
      utimesSync(path, new Date(), Date.now() / 1000 + secondsFromNow);
    }

    test("keeps its original names after the next build replaces or deletes it", () => {
      const cwd = createDirectory();
      runPerfloom(cwd, "record", "--", NODE, "app.js");
      writeFile(join(cwd, "app.js.map"), createMap("nextBuild"), 60);
      expect(readFolded(cwd).stdout).toMatch(/;original \d+$/m);
      rmSync(join(cwd, "app.js"));
      expect(readFolded(cwd).stdout).toMatch(/;original \d+$/m);
    });

    test("in a plain recording is identified by its content", () => {
      const cwd = createDirectory();
      recordWithPerf(cwd);
      writeFile(join(cwd, "app.js"), code, 60);
      expect(readFolded(cwd).stdout).toMatch(/;original \d+$/m);

      const expectRejection = (script: string, map: string, secondsFromNow: number, cause: string) => {
        writeFile(join(cwd, "app.js"), script, secondsFromNow);
        writeFile(join(cwd, "app.js.map"), map, secondsFromNow);
        const { stdout, stderr } = readFolded(cwd);
        expect(stdout).toMatch(/;a \d+$/m);
        expect(stdout).not.toContain("nextBuild");
        expect(stderr).toContain(cause);
      };
      expectRejection(code, createMap("nextBuild"), 60, "app.js.map was modified after");
      expectRejection(code.replace("a(x)", "ab(x)"), createMap("nextBuild"), -3600, "differs from the script");
      expectRejection(code, "{", -3600, "app.js.map is not a valid source map");
    });
  });

  test("a service's self costs agree with V8's own profiler", () => {
    const cwd = createTemporaryDirectory({
      "work.cjs": [1, 2, 4]
        .map((size) => `exports.work${size} = function work${size}(x) { ${createLoop(size * 60_000)} };`)
        .join("\n"),
      "server.cjs": `const { createServer, get } = require("node:http");
        const { work1, work2, work4 } = require("./work.cjs");
        function handle(x) { return work4(work2(work1(x))); }
        const server = createServer((request, response) => response.end(String(handle(request.url.length))));
        let remainingCount = 4000;
        function sendRequest() {
          if (remainingCount-- === 0) process.exit();
          get({ host: "127.0.0.1", port: server.address().port }, (response) => response.resume().on("end", sendRequest));
        }
        server.listen(0, "127.0.0.1", sendRequest);`,
    });
    runPerfloom(cwd, "record", "--", NODE, "--cpu-prof", "--cpu-prof-name=reference.json", "server.cjs");
    const nodes: { hitCount: number; callFrame: { functionName: string } }[] = JSON.parse(
      readFileSync(join(cwd, "reference.json"), "utf8"),
    ).nodes;
    const { stdout } = readFolded(cwd);
    // V8 samples wall time, so only functions that never block or yield can be compared on a loaded machine.
    const getFractions = (getWeight: (name: string) => number) => {
      const weights = ["work1", "work2", "work4", "handle"].map(getWeight);
      const total = weights.reduce((sum, weight) => sum + weight);
      return weights.map((weight) => weight / total);
    };
    const expected = getFractions((name) =>
      nodes.reduce((sum, { hitCount, callFrame }) => sum + (callFrame.functionName === name ? hitCount : 0), 0),
    );
    const actual = getFractions((name) => sumWeights(stdout, new RegExp(`;${name}$`)));
    for (const [index, fraction] of actual.entries()) expect(Math.abs(fraction - expected[index]!)).toBeLessThan(0.1);
    expect(sumWeights(stdout, /;work\d$/)).toBeGreaterThan(10 * sumWeights(stdout, /\[unknown inlined function]$/));
  });
});

describe.skipIf(isMissingPrerequisite("perf", "cc", "javac"))("JVM lambdas", () => {
  const source = `import java.util.function.LongUnaryOperator;
    public class App {
      static long mix(long x) { for (int i = 0; i < 4; i++) x = x / ((x & 1023) + 7) * 6364136223846793005L + 1; return x; }
      public static void main(String[] args) {
        if (args.length > 0) ((Runnable) () -> {}).run();
        LongUnaryOperator[] steps = { x -> mix(x), x -> mix(x + 1), App::mix };
        long x = 1;
        for (int i = 0; i < 12_000_000; i++) x = steps[i % 3].applyAsLong(x);
        System.out.println(x);
      }
    }`;

  test.for(JAVAS)("are one row each in a merge on $jdk", ({ java }, { skip }) => {
    if (isMissingPrerequisite(java)) skip();
    const cwd = createTemporaryDirectory({ "App.java": source });
    run("javac", ["App.java"], { cwd });
    runPerfloom(cwd, "record", "-o", "1.data", "--", java, "App");
    // The argument defines another lambda first, which shifts the others' counters and addresses.
    runPerfloom(cwd, "record", "-o", "2.data", "--", java, "App", "shift");
    const names = readFolded(cwd, "1.data", "2.data").stdout.match(/App\$\$Lambda[^;(]*applyAsLong/g);
    expect([...new Set(names)].sort()).toEqual(
      ["$App$mix", "$main$1", "$main$2"].map((target) => `App$$Lambda${target}.applyAsLong`),
    );
  });
});
