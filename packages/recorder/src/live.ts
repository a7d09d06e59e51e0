import { execFileSync } from "node:child_process";
import { closeSync, constants, existsSync, mkdtempSync, openSync } from "node:fs";
import { rmdir, writeFile } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { getAbsolutePath, registerTemporaryPath } from "@perfloom/bytes/node";
import { readContents } from "./contents.ts";
import { type RecordOptions, type RecordResult, record } from "./record.ts";
import { SampleWindow } from "./sample-window.ts";
import { collectSideFiles } from "./side-files.ts";

export interface LiveOptions extends Omit<RecordOptions, "output"> {
  readonly intervalMs: number;
  /** Gets a recording of each interval, and of the partial one at the end. The file is valid until this settles. */
  onInterval(path: string, isLast: boolean): Promise<void>;
}

/** Like `record`, but hands over the samples while the program runs, and keeps no file. */
export async function recordLive({ intervalMs, onInterval, ...options }: LiveOptions): Promise<RecordResult> {
  using resources = new DisposableStack();
  const startTime = Date.now();
  const directory = mkdtempSync(join(tmpdir(), "perfloom-live-"));
  resources.defer(registerTemporaryPath(directory));
  const [fifoPath, windowPath] = [join(directory, "stream"), join(directory, "perf.data")];
  execFileSync("mkfifo", [fifoPath]);
  const reader = new Socket({ fd: openSync(fifoPath, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  resources.defer(() => reader.destroy());
  const descriptor = openSync(fifoPath, "w");
  const window = new SampleWindow();
  reader.on("data", (chunk: Buffer) => window.append(chunk));

  const emitInterval = async (isLast: boolean) => {
    const recording = window.takeRecording();
    if (!recording) return;
    await writeFile(windowPath, recording);
    await onInterval(windowPath, isLast);
  };
  const stop = new AbortController();
  const emitIntervals = async () => {
    // After a slow `onInterval`, the stream must be read before the next one is due.
    for (let delay = intervalMs; await setTimeout(delay, true, { signal: stop.signal }).catch(() => false);) {
      const start = performance.now();
      await emitInterval(false);
      delay = Math.max(intervalMs - (performance.now() - start), intervalMs / 2);
    }
  };
  let intervals: Promise<void> | undefined;
  try {
    const result = await record({
      ...options,
      output: `/dev/fd/${descriptor}`,
      // Otherwise perf waits until a ring buffer is half full.
      perfArgs: ["--no-buffering", ...(options.perfArgs ?? [])],
      onStart(plan) {
        options.onStart?.(plan);
        intervals = emitIntervals();
        // The program runs to completion, and a failure is thrown then.
        intervals.catch(() => {});
      },
    }).finally(() => {
      stop.abort();
      closeSync(descriptor);
    });
    await Promise.all([intervals, finished(reader)]);
    await emitInterval(true);
    return { ...result, output: undefined, sideFolder: undefined };
  } finally {
    if (!options.pids?.length && existsSync(windowPath)) await moveSideFiles(windowPath, directory, startTime);
    // The Java agent's directory. It stays if an attached JVM has left its dump there.
    await rmdir(join(getAbsolutePath(options.cwd), "perf.stream.jit")).catch(() => {});
  }
}

/** The dumps and perf maps that the program was made to write are of no use without a recording. */
async function moveSideFiles(recordingPath: string, directory: string, startTime: number): Promise<void> {
  const contents = await readContents(recordingPath);
  const pids = new Set([...contents.dumps.values(), ...contents.binaries.flatMap(({ pids }) => [...pids])]);
  await collectSideFiles(contents, pids, directory, startTime);
}
