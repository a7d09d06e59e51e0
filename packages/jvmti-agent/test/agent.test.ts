import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { openJitDump } from "@perfloom/jitdump/node";
import type { JitDebugInfo, JitLoad, JitRecord } from "@perfloom/records";
import {
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { compileHot, findLine, JAVAS, startUntilOutput } from "@perfloom/testing/java-program";
import { beforeAll, describe, expect, test } from "vitest";
import { attachAgent, buildAgent, jvmOptions } from "../src/index.ts";

const HOT = "Ldemo/Hot;hot(J)J";
const MIX = "Ldemo/Hot;mix(J)J";

let library: string;
let runFor: (milliseconds: number) => string[];

async function readDump(directory: string) {
  const path = join(directory, readdirSync(directory).find((name) => name.endsWith(".dump"))!);
  const reader = await openJitDump(path);
  const records: JitRecord[] = [];
  for await (const record of reader.records()) records.push(record);
  const loads = records.filter((record) => record.kind === "load");
  return { path, records, loads, names: loads.map(({ name }) => name), damage: reader.damage };
}

/** Each Java method's load, with the debug record that must come just before it. */
function compiledMethods(records: JitRecord[]): [JitLoad, JitDebugInfo][] {
  return records.flatMap((record, index) =>
    record.kind === "load" && /^L.*;/.test(record.name) ? [[record, records[index - 1] as JitDebugInfo]] : [],
  );
}

describe.skipIf(isMissingPrerequisite("cc", "javac", "perf"))("the agent", () => {
  beforeAll(async () => {
    library = await buildAgent({ cacheDir: createTemporaryDirectory() });
    ({ runFor } = compileHot());
  });

  for (const { jdk, java } of JAVAS) {
    describe.skipIf(isMissingPrerequisite(java))(`on ${jdk}`, () => {
      test("writes stubs, methods, lines and inlining, in UTF-8, for its owner alone", async () => {
        const directory = join(createTemporaryDirectory(), "made by the agent");
        expect(runUnchecked(java, [...jvmOptions(library, directory), ...runFor(200)])).toMatchObject({
          status: 0,
          stderr: "",
        });
        const { path, records, loads, names, damage } = await readDump(directory);
        expect(damage).toEqual([]);
        expect(statSync(path).mode & 0o777).toBe(0o600);
        expect(names).toEqual(expect.arrayContaining(["Interpreter", HOT, "Ldemo/Hot;größe𝒳(I)I"]));
        expect(loads.map(({ index }) => Number(index))).toEqual([...loads.keys()]);
        expect(records.at(-1)!.kind).toBe("close");

        const stacks = new Set<string>();
        for (const [load, { address, inlining }] of compiledMethods(records)) {
          const { methods, ranges } = inlining!;
          expect(address).toBe(load.address);
          expect([...ranges.map(({ start }) => start), load.code.length]).toEqual([0, ...ranges.map(({ end }) => end)]);
          expect(new Set(ranges.map(({ frames }) => methods[frames.at(-1)!.method]!.name))).toEqual(
            new Set([load.name]),
          );
          for (const { frames } of ranges) {
            stacks.add(
              frames.map(({ method, line }) => `${methods[method]!.name} ${methods[method]!.file}:${line}`).join(),
            );
          }
        }
        expect(stacks).toContain(`${MIX} demo/Hot.java:${findLine("mix")},${HOT} demo/Hot.java:${findLine("hot")}`);
      });

      test("stock perf inject takes the dump with no warning, and shows the hot line", () => {
        const cwd = createTemporaryDirectory();
        shell(`${PERF_RECORD} -k mono ${[java, ...jvmOptions(library, cwd), ...runFor(700)].join(" ")}`, cwd);
        const injected = runUnchecked("perf", ["inject", "--jit", "-i", "perf.data", "-o", "jit.data"], {
          cwd,
          env: { HOME: cwd },
        });
        expect(injected).toEqual({ status: 0, stdout: "", stderr: "" });
        const script = run("perf", ["script", "-i", "jit.data", "-F", "ip,sym,srcline", "-S", "demo.Hot.hot(long)"], {
          cwd,
        });
        const lines = script.match(/Hot\.java:\d+/g)!;
        expect(lines.length).toBeGreaterThan(50);
        expect(lines.filter((line) => line === `Hot.java:${findLine("mix")}`).length / lines.length).toBeGreaterThan(
          0.8,
        );
      });

      test("attaches to a running JVM, stops, and attaches again", async () => {
        const jvm = await startUntilOutput(java, runFor(60_000));
        for (const directory of [createTemporaryDirectory(), join(createTemporaryDirectory(), "a b=c,d")]) {
          const stop = await attachAgent(jvm.pid!, { library, folder: directory });
          expect(readFileSync(`/proc/${jvm.pid}/maps`, "utf8")).toContain(`${directory}/jit-${jvm.pid}.dump`);
          await stop();
          const { names, records } = await readDump(directory);
          expect(names).toEqual(expect.arrayContaining(["Interpreter", HOT]));
          expect(records.at(-1)!.kind).toBe("close");
          expect(readFileSync(`/proc/${jvm.pid}/maps`, "utf8")).not.toContain(directory);
        }
        await expect(attachAgent(jvm.pid!, { library, folder: "/proc/none" })).rejects.toThrow(/could not write/);
        expect(jvm.exitCode ?? jvm.signalCode).toBeNull();
      });
    });
  }

  test("a killed JVM leaves its hot method in the dump", async () => {
    const directory = createTemporaryDirectory();
    const jvm = await startUntilOutput("java", [...jvmOptions(library, directory), ...runFor(60_000)]);
    await expect
      .poll(async () => (await readDump(directory)).names, { timeout: 20_000 })
      .toContain("Ldemo/Hot;größe𝒳(I)I");
    jvm.kill("SIGKILL");
    await once(jvm, "exit");
    const { names, records } = await readDump(directory);
    expect(names).toContain(HOT);
    expect(records.at(-1)!.kind).toBe("load");
  });

  /** Runs `setUp` in the shell that then becomes the JVM, so `$$` is its pid. */
  function runAfter(setUp: string, directory: string, launcher: string[] = []) {
    const java = ["java", "-XX:-UsePerfData", ...jvmOptions(library, directory), ...runFor(0)];
    const [program, ...args] = [...launcher, "bash", "-c", `${setUp} && exec "$@"`, "bash", ...java];
    const outcome = runUnchecked(program!, args, { cwd: createTemporaryDirectory() });
    expect(outcome).toMatchObject({ status: 0, stdout: "warm\ndone\n" });
    return outcome.stderr;
  }

  test("a file size limit ends the dump at a whole record", async () => {
    const directory = createTemporaryDirectory();
    expect(runAfter("ulimit -f 200", directory)).toMatch(/^perfloom agent: cannot write .*: File too large; .*\n$/);
    const { damage, loads } = await readDump(directory);
    expect(damage).toEqual([]);
    expect(loads.length).toBeGreaterThan(0);
  });

  test("the JVM survives a limit that even the warning exceeds", () => {
    const directory = createTemporaryDirectory();
    runAfter("ulimit -f 0 && exec 2>errors", directory);
    expect(readdirSync(directory)).toEqual([]);
  });

  test("the JVM survives a directory that cannot be written", () => {
    expect(runAfter(":", "/proc/none")).toMatch(/^perfloom agent: cannot create \/proc\/none\/jit-\d+\.dump: .*\n$/);
  });

  test.skipIf(isMissingPrerequisite("unshare"))("the JVM survives a full disk", () => {
    const directory = createTemporaryDirectory();
    const stderr = runAfter(`mount -t tmpfs -o size=64k none ${directory}`, directory, ["unshare", "-rm"]);
    expect(stderr).toMatch(/^perfloom agent: cannot write .*: No space left on device; .*\n$/);
  });

  test.each(["ln -s", "ln"])("a link made with `%s` is not written through", async (link) => {
    const directory = createTemporaryDirectory({ other: "precious" });
    expect(runAfter(`${link} ${directory}/other ${directory}/jit-$$.dump`, directory)).toBe("");
    expect(readFileSync(join(directory, "other"), "utf8")).toBe("precious");
    expect((await readDump(directory)).names).toContain("Interpreter");
  });

  test("attaching does not signal a process that is no JVM", async () => {
    const other = await startUntilOutput("sh", ["-c", "echo; exec sleep 60"]);
    await expect(attachAgent(other.pid!, { library, folder: createTemporaryDirectory() })).rejects.toMatchObject({
      code: "not-attachable",
    });
    expect(other.signalCode).toBeNull();
  });
});
