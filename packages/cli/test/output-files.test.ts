import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, constants, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { writePerfData } from "@perfloom/perf-format/node";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  perfloom,
  repositoryRoot,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";

const PERFLOOM = `'${process.execPath}' '${cliPath}'`;
const CALLGRIND_HEADER = "# callgrind format\n";
const readExample = (name: string) => readFileSync(join(repositoryRoot, "examples/recording", name));
const RECORDING = readExample("perf.data");
const createDirectory = (files = {}) =>
  createTemporaryDirectory({ "perf.data": RECORDING, primes: readExample("primes"), ...files });
const readText = (...parts: string[]) => readFileSync(join(...parts), "utf8");

describe.skipIf(isMissingPrerequisite("bash"))("an output that is an open descriptor", () => {
  test.each([
    ["/dev/stdout", 1],
    ["/dev/stderr", 2],
    ["/proc/self/fd/1", 1],
    ["/dev/fd/7", 7],
    ["link", 7],
  ])("%s is written at the descriptor's offset", (output, descriptor) => {
    const cwd = createDirectory({ appended: "before\n" });
    const convert = `${PERFLOOM} convert -o ${output}; echo after >&${descriptor}`;
    shell(
      `ln -s /dev/fd/7 link
       { ${convert}; } ${descriptor}>>appended
       { echo before >&${descriptor}; ${convert}; } ${descriptor}>shared`,
      cwd,
    );
    for (const name of ["appended", "shared"]) {
      expect(readText(cwd, name)).toMatch(/^before\n# callgrind format\n.*is_prime.*\nafter\n$/s);
    }
  });

  test("is rejected if it is the input", () => {
    const cwd = createDirectory();
    for (const output of ["-", "/dev/stdout"]) {
      const { status, stderr } = runUnchecked("bash", ["-c", `${PERFLOOM} convert -o ${output} >>perf.data`], { cwd });
      expect([status, stderr]).toEqual([1, expect.stringContaining("it is an input")]);
    }
    expect(readFileSync(join(cwd, "perf.data")).equals(RECORDING)).toBe(true);
  });
});

describe("an existing output", () => {
  test.each([
    ["a.data", RECORDING, ["convert", "perf.data"], "a perf recording"],
    ["baseline", RECORDING, ["convert"], "a perf recording"],
    ["run.pb.gz", gzipSync(RECORDING), ["convert"], "a perf recording"],
    ["threads/data.0", Buffer.from("records"), ["convert"], "part of a perf recording"],
    ["program", readExample("primes"), ["convert"], "an ELF file"],
    ["jit", Buffer.from("DTiJ\x01"), ["convert"], "a jitdump"],
    ["a.html", RECORDING, ["diff", "perf.data", "perf.data"], "a perf recording"],
    ["a.data", RECORDING, ["stat", "true"], "a perf recording"],
    ["a.data", RECORDING, ["inject", "perf.data"], "a perf recording"],
  ])("%s survives %#", (output, content, [command, ...args], description) => {
    const cwd = createDirectory({ [output]: content, "threads/data": RECORDING });
    const { status, stderr } = perfloom([command!, "-o", output, ...args], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringContaining(`cannot write ${output}: it is ${description}`)]);
    expect(readFileSync(join(cwd, output)).equals(content)).toBe(true);
  });

  test("is not replaced if it is read-only", () => {
    const cwd = createDirectory({ "callgrind.out": "previous" });
    chmodSync(join(cwd, "callgrind.out"), 0o444);
    expect(perfloom(["convert"], { cwd })).toMatchObject({ status: 1, stderr: expect.stringContaining("read-only") });
    expect(readText(cwd, "callgrind.out")).toBe("previous");
  });

  test.skipIf(process.getuid!() !== 0)("keeps its owner, group and mode", () => {
    const cwd = createDirectory({ "callgrind.out": "previous" });
    const path = join(cwd, "callgrind.out");
    chownSync(path, 1234, 5678);
    chmodSync(path, 0o666);
    perfloom(["convert"], { cwd });
    expect(readText(path)).toContain(CALLGRIND_HEADER);
    expect(statSync(path)).toMatchObject({ uid: 1234, gid: 5678, mode: constants.S_IFREG | 0o666 });
  });
});

describe("the output's extension", () => {
  test.each(["x.svg", "x.json", "x.cpuprofile", "X.PNG", "x.data", "x.folded.gz", "x.profdata"])(
    "%s is rejected with the available formats",
    (output) => {
      const cwd = createDirectory();
      const { status, stderr } = perfloom(["convert", "-o", output], { cwd });
      expect([status, stderr]).toEqual([2, expect.stringMatching(/callgrind .*pprof .*folded .*html .*llvm /)]);
      expect(readdirSync(cwd).sort()).toEqual(["perf.data", "primes"]);
    },
  );

  test.each(["callgrind.out.123", "run.v2", "x.json/out"])("%s is callgrind", (output) => {
    const cwd = createDirectory({ "x.json/other": "" });
    perfloom(["convert", "-o", output], { cwd });
    expect(readText(cwd, output)).toContain(CALLGRIND_HEADER);
  });
});

describe("a repeated flag", () => {
  test("--event and --time select the union", async () => {
    const cwd = createTemporaryDirectory();
    // Sample i is taken at second i, in event i modulo 3, and has the period 2 ** i.
    const samples = Array.from({ length: 9 }, (_, index) => ({
      kind: "sample" as const,
      event: index % 3,
      pid: 7,
      tid: 7,
      ip: 4096n,
      time: BigInt(index * 1e9),
      period: BigInt(2 ** index),
    }));
    const events = ["page-faults", "minor-faults", "major-faults"].map((name) => ({ name }));
    await writePerfData(join(cwd, "perf.data"), samples, { header: { events } });
    const flags = "--event page-faults --event major-faults --time 2,3 --time 7,".split(" ");
    const report = JSON.parse(perfloom(["report", "--json", ...flags], { cwd }).stdout);
    expect(report.events).toMatchObject([
      { name: "page-faults", period: 8 },
      { name: "major-faults", period: 4 + 256 },
    ]);
  });

  test.each([
    "convert -o a -o b",
    "convert -f html --format=pprof",
    "report --symfs a --symfs b",
    "report --function a --function b",
    "diff a b --fail-above 5 --fail-above 50",
    "record -F 99 -F 999 -- true",
  ])("with a single value is rejected: %s", (command) => {
    const { status, stderr } = perfloom(command.split(" "), { cwd: createTemporaryDirectory() });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^perfloom: --[\w-]+ takes one value, but got /)]);
  });
});

describe.skipIf(isMissingPrerequisite("bash"))("a name that is not UTF-8", () => {
  test("works as the working directory", () => {
    const script = `mkdir $'d\\xff'; mv perf.data primes $'d\\xff'; cd $'d\\xff'; echo previous >out.folded
      ${PERFLOOM} convert -o out.folded; cat out.folded`;
    expect(shell(script, createDirectory())).toContain("count_primes;is_prime");
  });

  test.each(["report $'in\\xff'", "convert -o $'in\\xff'"])("is reported as an argument: %s", (args) => {
    const script = `cp perf.data $'in\\xff'; ${PERFLOOM} ${args}`;
    const { status, stderr } = runUnchecked("bash", ["-c", script], { cwd: createDirectory() });
    expect([status, stderr]).toEqual([2, expect.stringContaining("in\\xff is not valid UTF-8")]);
  });
});

describe.skipIf(isMissingPrerequisite("mkfifo")).each(["SIGINT", "SIGTERM"] as const)(
  "%s terminates the process",
  (signal) => {
    function startNode(args: string[], cwd: string) {
      const child = spawn(process.execPath, args, { cwd });
      onTestFinished(() => void child.kill("SIGKILL"));
      return child;
    }

    test("while it reads a FIFO that has a writer but no data", async () => {
      const cwd = createTemporaryDirectory();
      run("mkfifo", ["fifo"], { cwd });
      const child = startNode([cliPath, "convert", "fifo"], cwd);
      await using _writer = await open(join(cwd, "fifo"), "w");
      child.kill(signal);
      expect(await once(child, "exit")).toEqual([null, signal]);
      expect(readdirSync(cwd)).toEqual(["fifo"]);
    });

    /** Runs `script` after the command line's own signal setup. */
    function startScript(script: string, cwd: string) {
      const library = join(repositoryRoot, "packages/bytes/dist/node.js");
      writeFileSync(
        join(cwd, "script.mjs"),
        `import { enableSignalCleanup, writeAtomically } from "${library}"; enableSignalCleanup(); ${script}`,
      );
      return startNode(["script.mjs"], cwd);
    }

    test("during synchronous work", async () => {
      const child = startScript(
        `await writeAtomically("out", async () => {}); console.log(); for (;;);`,
        createTemporaryDirectory(),
      );
      await once(child.stdout, "data");
      child.kill(signal);
      expect(await once(child, "exit")).toEqual([null, signal]);
    });

    test("while it opens a FIFO, and removes the temporary file", async () => {
      const cwd = createTemporaryDirectory({ out: "previous" });
      run("mkfifo", ["fifo"], { cwd });
      const child = startScript(`await writeAtomically("out", () => writeAtomically("fifo", async () => {}));`, cwd);
      await vi.waitUntil(() => readdirSync(cwd).some((name) => name.endsWith(".tmp")), { timeout: 60_000 });
      child.kill(signal);
      expect(await once(child, "exit")).toEqual([null, signal]);
      expect([readdirSync(cwd).sort(), readText(cwd, "out")]).toEqual([["fifo", "out", "script.mjs"], "previous"]);
    });
  },
);
