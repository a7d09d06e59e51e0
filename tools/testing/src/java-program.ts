import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createTemporaryDirectory, run } from "./index.ts";

/** The JDK on PATH, and the one in JDK25_HOME. */
export const JAVAS = [
  { jdk: "the JDK on PATH", java: "java" },
  { jdk: "JDK 25", java: join(process.env.JDK25_HOME ?? "/JDK25_HOME-is-not-set", "bin/java") },
];

// Nearly all the time goes to one line of `mix`, which is inlined into `hot`. `hot` is too long to be inlined.
const SOURCE = `package demo;

public class Hot {
  static long mix(long x) {
    x = x / ((x & 1023) + 1013) * 6364136223846793005L + 1442695040888963407L; // mix
    return x;
  }

  static long hot(long x) {
    if (x == 42) { ${"x = x * 3 + 1; ".repeat(60)}}
    for (int i = 0; i < 20_000; i++) {
      x = mix(x); // hot
    }
    return x;
  }

  static int größe𝒳(int x) {
    return x + 1;
  }

  public static void main(String[] args) {
    long x = 1;
    for (int i = 0; i < 300; i++) x = hot(x);
    for (int i = 0; i < 20_000; i++) x += größe𝒳(i);
    System.out.println("warm");
    for (long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000; System.nanoTime() < end; ) {
      x = hot(x); // main
    }
    System.out.println("done");
  }
}
`;

/** The line that ends in this comment. */
export function findLine(comment: "mix" | "hot" | "main"): number {
  return SOURCE.split("\n").findIndex((line) => line.endsWith(`// ${comment}`)) + 1;
}

/** Compiles the program, and returns a function that gives the arguments to run it for some time. */
export function compileHot(): { classes: string; runFor(milliseconds: number): string[] } {
  const classes = createTemporaryDirectory({ "demo/Hot.java": SOURCE });
  run("javac", ["-encoding", "UTF-8", "demo/Hot.java"], { cwd: classes });
  // With -Xbatch, what is compiled by when does not depend on the machine's load.
  return { classes, runFor: (milliseconds) => ["-Xbatch", "-cp", classes, "demo.Hot", String(milliseconds)] };
}

/** Starts a program that is killed after the test, and waits for its first output. */
export async function startUntilOutput(
  program: string,
  args: string[],
  options: SpawnOptions = {},
): Promise<ChildProcess> {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"], ...options });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout!, "data");
  return child;
}
