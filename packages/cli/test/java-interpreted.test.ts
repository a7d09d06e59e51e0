import {
  cliPath,
  createTemporaryDirectory,
  getSharedPath,
  isMissingPrerequisite,
  perfloom,
  run,
  runUnchecked,
} from "@perfloom/testing";
import { JAVAS, startUntilOutput } from "@perfloom/testing/java-program";
import { beforeAll, describe, expect, test } from "vitest";
import { shareOf } from "./recorded-stacks.ts";

const SOURCE = `public class Slow {
  static long spin(long x) {
    for (int i = 0; i < 100_000; i++) x = x / ((x & 1023) + 1013) * 6364136223846793005L + 1; // leaf
    return x;
  }

  static long recurse(int depth) {
    return depth == 0 ? spin(1) : recurse(depth - 1) + 1;
  }

  public static void main(String[] args) {
    int depth = Integer.parseInt(args[1]);
    Runnable task = () -> recurse(depth);
    System.out.println("started");
    for (long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000; System.nanoTime() < end; ) {
      task.run(); // caller
    }
  }
}
`;
const STACK =
  /;call_stub;Slow\.main\(java\.lang\.String\[\]\);Slow\$\$Lambda\.run\(\);Slow\.lambda\$main\$0\(int\);Slow\.recurse\(int\);Slow\.spin\(long\)/;
const CASES_DIRECTORY = getSharedPath("cases");

function findLine(comment: string): number {
  return SOURCE.split("\n").findIndex((line) => line.endsWith(`// ${comment}`)) + 1;
}

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("perf", "cc", "javac"))("interpreted Java", () => {
  let classes: string;
  const createArguments = (milliseconds: number, depth = 0) => [
    ...["-Xint", "-XX:+PreserveFramePointer", "-cp", classes, "Slow"],
    ...[`${milliseconds}`, `${depth}`],
  ];

  function record(args: string[]): string {
    const cwd = createTemporaryDirectory();
    const { status, stderr } = perfloom(["record", ...args], { cwd, env: { HOME: classes, XDG_CACHE_HOME: classes } });
    expect(status, stderr).toBe(0);
    return cwd;
  }

  beforeAll(() => {
    classes = createTemporaryDirectory({ "Slow.java": SOURCE });
    run("javac", ["Slow.java"], { cwd: classes });
  });

  for (const { jdk, java } of JAVAS) {
    describe.skipIf(isMissingPrerequisite(java))(`on ${jdk}`, () => {
      test("methods have names and lines, and --short-names removes their parameters", () => {
        const cwd = record(["--", java, ...createArguments(1500)]);
        expect(shareOf(STACK, cwd)).toBeGreaterThan(0.4);
        const script = perfloom(["script", "-F", "ip,sym,srcline"], { cwd }).stdout;
        for (const [method, comment] of [
          ["Slow.spin(long)", "leaf"],
          ["Slow.main(java.lang.String[])", "caller"],
        ] as const) {
          const frames = script.split(`${method}\n`).slice(1);
          const matching = frames.filter((rest) => new RegExp(`^.*Slow\\.java:${findLine(comment)}\\b`).test(rest));
          expect(matching.length / frames.length).toBeGreaterThan(0.6);
        }
        const folded = perfloom(["convert", "--short-names", "-f", "folded", "-o", "-"], { cwd }).stdout;
        expect(folded).toContain(";Slow.lambda$main$0;Slow.recurse;Slow.spin ");
      });

      test("methods that were loaded before an attach have names", async () => {
        const jvm = await startUntilOutput(java, createArguments(60_000));
        expect(shareOf(STACK, record(["-p", `${jvm.pid}`, "--", "sleep", "0.5"]))).toBeGreaterThan(0.8);
      });
    });
  }

  test("a stack that exceeds the stack dump keeps more frames than the kernel's 127", () => {
    const cwd = record(["--", "java", ...createArguments(1000, 2000)]);
    expect(shareOf(/(;Slow\.recurse\(int\)){500};Slow\.spin/, cwd)).toBeGreaterThan(0.3);
  });

  test.skipIf(isMissingPrerequisite(CASES_DIRECTORY, "python3"))("interpreted callers of compiled code", () => {
    const tool = `"${process.execPath}" "${cliPath}"`;
    const args = [`${CASES_DIRECTORY}/run`, "--dir", `${CASES_DIRECTORY}/runtimes`, "--tool", tool, "java-interpreted"];
    const { stdout, stderr } = runUnchecked("python3", args);
    expect(stdout + stderr).toBe("pass java-interpreted\n1 passed, 0 failed\n");
  });
});
