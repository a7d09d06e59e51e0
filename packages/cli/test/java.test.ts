import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  perfloom,
  run,
  runUnchecked,
} from "@perfloom/testing";
import { compileHot, findLine, JAVAS, startUntilOutput } from "@perfloom/testing/java-program";
import { beforeAll, describe, expect, test } from "vitest";
import { shareOf } from "./recorded-stacks.ts";

const HOT_STACK = /;demo\.Hot\.hot\(long\);demo\.Hot\.mix\(long\)(;|$)/;

let program: ReturnType<typeof compileHot>;
let home: string;

function record(cwd: string, args: string[], env = {}) {
  return perfloom(["record", ...args], { cwd, env: { HOME: home, XDG_CACHE_HOME: home, ...env } });
}

describe.skipIf(isMissingPrerequisite("perf", "cc", "javac"))("recording Java", () => {
  beforeAll(() => {
    program = compileHot();
    home = createTemporaryDirectory();
  });

  for (const { jdk, java } of JAVAS) {
    describe.skipIf(isMissingPrerequisite(java, "callgrind_annotate"))(`on ${jdk}`, () => {
      test("record and convert show the hot method, the one inlined into it, and their lines", () => {
        const cwd = createTemporaryDirectory();
        expect(record(cwd, ["--", java, ...program.runFor(1500)])).toMatchObject({ status: 0, stdout: "warm\ndone\n" });
        expect(readdirSync(cwd)).toEqual(["perf.data", "perf.data.jit"]);
        expect(shareOf(HOT_STACK, cwd)).toBeGreaterThan(0.5);
        expect(shareOf(/;JavaMain;.*;call_stub;.*demo\.Hot\.hot/, cwd)).toBeGreaterThan(0.5);

        expect(perfloom(["convert"], { cwd }).status).toBe(0);
        const listing = runUnchecked("callgrind_annotate", ["--auto=yes", `-I=${program.classes}`, "callgrind.out"], {
          cwd,
        }).stdout;
        const findPercent = (pattern: string) =>
          Number(new RegExp(String.raw`\(\s*([\d.]+)%\)${pattern}`).exec(listing)?.[1]);
        expect(findPercent(".*// mix")).toBeGreaterThan(40);
        expect(listing).toMatch(/\/\/ hot\n[^\n]*\([4-9]\d\.\d+%\)\s+=> demo\/Hot\.java:demo\.Hot\.mix\(long\)/);

        const { events } = JSON.parse(perfloom(["report", "--by", "line", "--json"], { cwd }).stdout);
        expect(events[0].rows[0].name).toContain(`Hot.java:${findLine("mix")}`);
      });

      test("-p attaches the agent to a running JVM", async () => {
        const cwd = createTemporaryDirectory();
        const jvm = await startUntilOutput(java, program.runFor(60_000));
        const { status, stderr } = record(cwd, ["-p", `${jvm.pid}`, "--", "sleep", "0.5"]);
        expect(stderr).toContain("started without -XX:+PreserveFramePointer");
        expect(status).toBe(0);
        expect(shareOf(/demo\.Hot\.hot\(long\)/, cwd)).toBeGreaterThan(0.8);
        expect(jvm.exitCode ?? jvm.signalCode).toBeNull();
      });
    });
  }

  test.skipIf(process.getuid?.() !== 0)("root can attach to another user's JVM", async () => {
    const cwd = createTemporaryDirectory();
    chmodSync(program.classes, 0o755);
    const jvm = await startUntilOutput("java", program.runFor(60_000), { uid: 65534, gid: 65534, cwd: "/" });
    expect(record(cwd, ["-p", `${jvm.pid}`, "--", "sleep", "0.5"]).status).toBe(0);
    expect(readdirSync(join(cwd, "perf.data.jit"))).toEqual([`jit-${jvm.pid}.dump`]);
    expect(shareOf(/demo\.Hot\.hot\(long\)/, cwd)).toBeGreaterThan(0.8);
  });

  test("a JVM that a script starts is covered, whatever the output is called, and when it has become .old", () => {
    const cwd = createTemporaryDirectory();
    const output = `it's a "run"=1.data`;
    expect(record(cwd, ["-o", output, "sh", "-c", `cd / && java ${program.runFor(1000).join(" ")}; true`]).status).toBe(
      0,
    );
    expect(record(cwd, ["-o", output, "true"]).status).toBe(0);
    expect(shareOf(/;call_stub;.*demo\.Hot\.hot/, cwd, `${output}.old`)).toBeGreaterThan(0.4);
  });

  test.skipIf(isMissingPrerequisite("unshare"))("a directory on a noexec file system works too", () => {
    const cwd = createTemporaryDirectory();
    const recording = `node ${cliPath} record java ${program.runFor(700).join(" ")}`;
    const script = `mkdir disk && mount -t tmpfs -o noexec none disk && cd disk && ${recording} && cp -a . ..`;
    run("unshare", ["-rm", "sh", "-c", script], { cwd, env: { HOME: home, XDG_CACHE_HOME: home } });
    expect(shareOf(HOT_STACK, cwd)).toBeGreaterThan(0.4);
  });

  test("without a compiler it reports an error, and runs nothing", () => {
    const cwd = createTemporaryDirectory();
    expect(
      record(cwd, ["java", ...program.runFor(0)], { XDG_CACHE_HOME: createTemporaryDirectory(), CC: "no-such-cc" }),
    ).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^perfloom: cannot build the Java agent: no-such-cc was not found; install .*\n$/),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("without a compiler a script still runs, and gets a warning if it started a JVM", () => {
    const env = { XDG_CACHE_HOME: createTemporaryDirectory(), CC: "no-such-cc" };
    expect(record(createTemporaryDirectory(), ["sh", "-c", "true; true"], env).stderr).not.toContain("no-such-cc");
    const outcome = record(createTemporaryDirectory(), ["sh", "-c", "true; java -version"], env);
    expect(outcome).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/a JVM ran, .*no-such-cc was not found/),
    });
  });
});
