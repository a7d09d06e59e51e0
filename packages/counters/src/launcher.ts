import type { SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { getSystemErrorMap } from "node:util";
import { Worker } from "node:worker_threads";
import { PerfloomError } from "@perfloom/bytes";
import { TIME_ENABLED } from "./group.ts";

/** How a command ended: with an exit code, or by a signal. */
export interface ExitStatus {
  readonly exitCode: number | null;
  /** A real-time signal is named by its number, as in `SIG34`. */
  readonly signal: NodeJS.Signals | `SIG${number}` | null;
  /** Wall-clock time. */
  readonly seconds: number;
}

type Message = { pid: number } | { exitStatus: ExitStatus } | { errno: number };

/** The whole of the launcher's thread. It is kept as text so that it needs no file, and no loader. */
const PROGRAM = `
const { spawn } = require("node:child_process");
const { existsSync, readlinkSync, readSync } = require("node:fs");
const { parentPort, workerData } = require("node:worker_threads");
const post = (message) => parentPort.postMessage(message);
const now = () => performance.now() / 1000;

function getCpuSeconds(clock) {
  const words = new BigUint64Array(4);
  readSync(clock, words);
  return Number(words[${TIME_ENABLED}]) / 1e9;
}

const libc = require("node:module").createRequire(workerData)("koffi").load(null);
const syscall = libc.func("long syscall(long, long, long)");
const poll = libc.func("int poll(void *, unsigned long, int)");
const waitid = libc.func("int waitid(int, int, void *, int)");
const close = libc.func("int close(int)");
const [PIDFD_OPEN, POLLIN, P_PID, WEXITED_WNOWAIT, CLD_EXITED, POLL_TIMEOUT_MS] = [434, 1, 1, 0x1000004, 1, 50];
const [SI_CODE, SI_STATUS] = [2, /64/.test(process.arch) ? 6 : 5];

// Node reports death by a real-time signal as exit code 0, so this reads the status before Node reaps the child.
// It polls with a timeout, as a thread cannot be terminated in native code. Before Linux 5.3 it returns at once.
function waitForFatalSignal(pid) {
  const pidfd = syscall(PIDFD_OPEN, pid, 0);
  if (pidfd < 0) return 0;
  while (poll(Int32Array.of(pidfd, POLLIN), 1, POLL_TIMEOUT_MS) <= 0);
  close(pidfd);
  const info = new Int32Array(32);
  return waitid(P_PID, pid, info, WEXITED_WNOWAIT) === 0 && info[SI_CODE] !== CLD_EXITED ? info[SI_STATUS] : 0;
}

function launch({ command, args, options, clock }) {
  const beforeFork = now();
  const child = spawn(command, args, options);
  // Forking Node is slow, so time starts at the exec. By the time this thread wakes, the command has run a while.
  const start = Math.max(beforeFork, now() - getCpuSeconds(clock));
  child.on("error", ({ errno }) => post({ errno }));
  if (!child.pid) return;
  post({ pid: child.pid });
  const signalNumber = waitForFatalSignal(child.pid);
  child.on("exit", (code, name) => {
    const signal = name ?? (signalNumber ? "SIG" + signalNumber : null);
    post({ exitStatus: { exitCode: signal ? null : code, signal, seconds: now() - start } });
  });
}

parentPort.on("message", (request) => {
  try {
    launch(request);
  } catch (error) {
    if (!error.errno) throw error;
    post({ errno: error.errno });
  }
});
post({ link: existsSync("/proc/thread-self") ? readlinkSync("/proc/thread-self") : "" });`;

/**
 * A thread that does nothing but start commands. Counters opened in it are inherited by the command and
 * enabled by its exec, so neither Node nor a wrapper is counted, and nor is any other child of this process.
 */
export class Launcher {
  readonly #worker: Worker;
  /** The id of its thread. */
  readonly thread: number;
  #pid: number | undefined;
  #pendingSignal: NodeJS.Signals | undefined;

  private constructor(worker: Worker, thread: number) {
    this.#worker = worker;
    this.thread = thread;
  }

  /** `whileStarting` runs while the thread starts. */
  static async start(whileStarting: () => void): Promise<Launcher> {
    const worker = new Worker(PROGRAM, {
      eval: true,
      workerData: import.meta.url,
      execArgv: [],
      env: {},
      stdout: true,
      stderr: true,
    });
    try {
      whileStarting();
      const [{ link }] = await once(worker, "message");
      return new Launcher(worker, parseThreadId(link));
    } catch (error) {
      await worker.terminate();
      throw error;
    }
  }

  /** `clock` is the descriptor of a group of one that the command's exec enables. */
  run(command: string, args: readonly string[], options: SpawnOptions, clock: number): Promise<ExitStatus> {
    return new Promise<ExitStatus>((resolve, reject) => {
      this.#worker.on("error", reject).on("message", (message: Message) => {
        if ("exitStatus" in message) resolve(message.exitStatus);
        else if ("errno" in message) reject(createSpawnError(command, message.errno));
        else if ("pid" in message) this.#setPid(message.pid);
      });
      this.#worker.postMessage({ command, args, options, clock });
    }).finally(() => {
      this.#pid = undefined;
      this.#worker.removeAllListeners("message").removeAllListeners("error");
    });
  }

  /** Signals the command, now or as soon as it has started. */
  kill(signal: NodeJS.Signals): void {
    this.#pendingSignal = signal;
    if (this.#pid !== undefined) this.#setPid(this.#pid);
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  #setPid(pid: number): void {
    const signal = this.#pendingSignal;
    this.#pid = pid;
    this.#pendingSignal = undefined;
    try {
      if (signal) process.kill(pid, signal);
    } catch {
      // It has just ended, or has become another user.
    }
  }
}

/** The link reads `PID/task/TID`. Another namespace's /proc would give the id of some other thread. */
function parseThreadId(link: string): number {
  const [pid, , thread] = link.split("/").map(Number);
  if (pid === process.pid && thread) return thread;
  throw new PerfloomError(
    "no-proc",
    "cannot count a command: /proc is missing or is another pid namespace's; mount it",
  );
}

function createSpawnError(command: string, errno: number): PerfloomError {
  const [code, cause] = getSystemErrorMap().get(errno) ?? ["UNKNOWN", `error ${errno}`];
  const fix = code === "ENOENT" ? "check its name, and PATH" : "check that it is a program that you may run";
  return new PerfloomError(
    code === "ENOENT" ? "command-not-found" : "cannot-run",
    `cannot run ${command}: ${cause}; ${fix}`,
  );
}
