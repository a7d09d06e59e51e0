// Node reports death by a real-time signal as exit status 0. So a worker spawns the process and blocks its own event
// loop, which leaves the process a zombie until its wait status has been read from /proc.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { readProcessStatFields } from "@perfloom/bytes/node";
import type { Context } from "@perfloom/runtimes/node";

export interface ExitStatus {
  /** Null if a signal ended it. */
  status: number | null;
  /** A real-time signal is named by its number, as in `SIG34`. */
  signal: NodeJS.Signals | `SIG${number}` | null;
}

/** A process that waits for input on its gate, which is descriptor 3. */
export interface GatedProcess {
  readonly pid: number;
  readonly exited: Promise<ExitStatus>;
  /** Writes `text` to the gate and closes it. */
  openGate(text: string): void;
  /** Closes the gate without writing, if it has not been opened. */
  cancel(): void;
  kill(signal: NodeJS.Signals): void;
}

/** Indices in `readProcessStatFields`. */
const [STATE_INDEX, PARENT_INDEX, THREAD_COUNT_INDEX, WAIT_STATUS_INDEX] = [0, 1, 17, 49];
const SIGNAL_MASK = 0x7f;
/** In case SIGCHLD is not delivered, as when the caller is itself a worker. */
const POLL_INTERVAL_MS = 250;

/** Text, so that it needs no file in a bundle. */
const WORKER_SOURCE = `
const { parentPort, workerData: { program, args, options, mayReap } } = require("node:worker_threads");
const child = require("node:child_process").spawn(program, args, options);
const gate = child.stdio[3].on("error", () => {});
const ready = new Promise((resolve) => gate.once("data", resolve).once("close", resolve));
child.once("spawn", () => ready.then(() => parentPort.postMessage(child.pid)));
child.once("exit", (status, signal) => ready.then(() => parentPort.postMessage({ status, signal })));
parentPort.once("message", (text) => (text ? gate.end(text, () => Atomics.wait(mayReap, 0, 0)) : gate.destroy()));`;

/** Resolves once the process has written to its gate, or has exited. `stdout` is the descriptor for its output. */
export async function spawnGated(
  program: string,
  args: readonly string[],
  { cwd, env }: Context,
  stdout: number,
): Promise<GatedProcess> {
  const mayReap = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { program, args, options: { cwd, env: { ...env }, stdio: [0, stdout, 2, "pipe"] }, mayReap };
  const worker = new Worker(WORKER_SOURCE, {
    eval: true,
    workerData,
    execArgv: [],
    env: {},
    stdout: true,
    stderr: true,
  });
  const { pid, reported } = await new Promise<{ pid: number; reported: Promise<ExitStatus[]> }>((resolve, reject) => {
    worker.once("error", reject).once("message", (pid) => resolve({ pid, reported: once(worker, "message") }));
  });

  let signalNumber = 0;
  const checkExit = () => {
    const fields = readProcessStatFields(pid);
    // It may have been reaped, or /proc may be that of another PID namespace.
    if (fields && Number(fields[PARENT_INDEX]) === process.pid) {
      // The main thread can be a zombie while other threads still run.
      if (fields[STATE_INDEX] !== "Z" || Number(fields[THREAD_COUNT_INDEX]) > 1) return;
      signalNumber = Number(fields[WAIT_STATUS_INDEX]) & SIGNAL_MASK;
    }
    Atomics.store(mayReap, 0, 1);
    Atomics.notify(mayReap, 0);
  };
  process.on("SIGCHLD", checkExit);
  const timer = setInterval(checkExit, POLL_INTERVAL_MS);

  let hasExited = false;
  const exited = reported
    .then(([exitStatus]): ExitStatus => {
      return signalNumber && !exitStatus!.signal ? { status: null, signal: `SIG${signalNumber}` } : exitStatus!;
    })
    .finally(() => {
      hasExited = true;
      process.off("SIGCHLD", checkExit);
      clearInterval(timer);
      return worker.terminate();
    });
  return {
    pid,
    exited,
    openGate: (text) => worker.postMessage(text),
    cancel: () => worker.postMessage(""),
    kill(signal) {
      try {
        if (!hasExited) process.kill(pid, signal);
      } catch {
        // It has just been reaped, or has become another user's.
      }
    },
  };
}
