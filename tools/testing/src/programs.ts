import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { join } from "node:path";
import { repositoryRoot } from "./requirements.ts";

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end. `env` is added to this process's environment. */
export function runUnchecked(program: string, args: string[], options: SpawnSyncOptions = {}): Outcome {
  const env = { ...process.env, ...options.env };
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    maxBuffer: 2 ** 30,
    timeout: 600_000,
    ...options,
    env,
    encoding: "utf8",
  });
  if (error && status === null) throw error;
  return { status, stdout, stderr };
}

/** Runs a program that must succeed, and returns its output. */
export function run(program: string, args: string[], options: SpawnSyncOptions = {}): string {
  const { status, stdout, stderr } = runUnchecked(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${status}:\n${stderr}\n${stdout}`);
  return stdout;
}

/** Runs a bash script in `cwd` that must succeed, and returns its output. */
export function shell(script: string, cwd: string): string {
  return run("bash", ["-euo", "pipefail", "-c", script], { cwd });
}

/** The start of a `perf record` command that works without hardware counters and leaves `~/.debug` alone. */
export const PERF_RECORD = "perf record -q -N --no-bpf-event -e cpu-clock -F 999";

export const cliPath = join(repositoryRoot, "packages/cli/dist/cli.js");

/** Runs the built command line. */
export function perfloom(args: string[], options: SpawnSyncOptions = {}): Outcome {
  return runUnchecked(process.execPath, [cliPath, ...args], options);
}
