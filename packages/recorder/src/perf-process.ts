import { spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { type ErrorCode, PerfloomError } from "@perfloom/bytes";
import type { Context } from "@perfloom/runtimes/node";
import { summarizePerfError } from "./perf-messages.ts";

export interface PerfProcess {
  /** perf's standard error. It rejects if perf fails. */
  readonly finished: Promise<string>;
  /** Asks perf to finish its file. */
  stop(): void;
}

// perf starts its command once events are on, and finishes when that ends. This one reports that it has started,
// and ends when we close the socket or die. perf sends it SIGTERM when the recorded processes are gone.
const CONTROL_SCRIPT = "trap 'exit 0' TERM; echo >&3; read line <&3; exit 0";

const MAX_OUTPUT_LENGTH = 2 ** 16;
const USAGE_ERROR_STATUS = 129;

const WRITE_FAILURE = /No space left|quota|failed to write|SIGXFSZ/i;

/** Fixes for perf's most common errors. */
const ADVICE: [RegExp, string][] = [
  [/mapping pages|failed to mmap/i, "pass a smaller -m, or run: sudo sysctl kernel.perf_event_mlock_kb=4160"],
  [WRITE_FAILURE, "free some space or choose another output"],
  [
    /observability|permission/i,
    "other users' processes need root; for whole CPUs, run: sudo sysctl kernel.perf_event_paranoid=0",
  ],
  [/event syntax|not supported|doesn't support/i, "`perf list` shows this machine's events"],
];

/**
 * Resolves once perf is recording. It runs in a session of its own, where Ctrl-C does not reach it,
 * so that the program alone decides what that means. `label` only serves the recording's header.
 */
export async function startPerf(
  perf: string,
  args: readonly string[],
  label: readonly string[],
  context: Context,
  stdout = 1,
): Promise<PerfProcess> {
  const child = spawn(perf, ["record", ...args, "--", "/bin/sh", "-c", CONTROL_SCRIPT, ...label], {
    ...context,
    stdio: ["ignore", stdout, "pipe", "pipe"],
    detached: true,
  });
  const socket = child.stdio[3] as Duplex;
  const stop = () => void socket.destroy();
  let output = "";
  child.stderr!.setEncoding("utf8").on("data", (text) => {
    if (output.length < MAX_OUTPUT_LENGTH) output += text;
  });

  const finished = new Promise<string>((resolve, reject) => {
    child.on("error", (error) => reject(createPerfError(error.message)));
    child.on("exit", stop);
    child.on("close", (status, signal) => {
      if (status === 0) resolve(output);
      else if (status === USAGE_ERROR_STATUS) reject(createPerfError(output, "bad-usage"));
      else if (signal) reject(createPerfError(`it ended with ${signal}\n${output}`));
      else reject(createPerfError(summarizePerfError(output) ? output : `it ended with status ${status}`));
    });
  });
  // The caller may not await it until the program has ended.
  finished.catch(() => {});
  const started = new Promise<true>((resolve) => socket.on("error", stop).once("data", () => resolve(true)));
  if ((await Promise.race([started, finished])) !== true) throw createPerfError(output || "it ended without recording");
  return { finished, stop };
}

export function isWriteFailure(error: Error): boolean {
  return WRITE_FAILURE.test(error.message);
}

function createPerfError(output: string, code: ErrorCode = "perf-failed"): PerfloomError {
  const summary = summarizePerfError(output);
  const advice = ADVICE.find(([pattern]) => pattern.test(summary))?.[1] ?? "see `perf record -h`";
  return new PerfloomError(code, `perf could not record: ${summary}; ${advice}`);
}
