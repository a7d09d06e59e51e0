import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { PerfloomError } from "@perfloom/bytes";
import { interceptSignals } from "@perfloom/bytes/node";
import { type CommandCounts, type CommandOptions, countCommand, summarizeRuns } from "./command.ts";
import { SENTINEL_EVENT } from "./counter-set.ts";
import { openInProcesses } from "./counters.ts";
import { DEFAULT_EVENTS, parseEvents } from "./events/parse.ts";
import { reportIntervals } from "./intervals.ts";

const POLL_INTERVAL_MS = 20;

export interface ProcessOptions extends Pick<CommandOptions, "events" | "interval"> {
  /** A program and its arguments. It is not counted, and only sets the duration. */
  command?: readonly string[];
  /** Ctrl-C, SIGTERM and similar signals end the counting instead of this process. */
  forwardSignals?: boolean;
  /** With no `command`: ends the counting. */
  signal?: AbortSignal;
}

/** Counts running processes, and the threads and children that they start, until they have all exited. */
export async function countProcesses(pids: readonly number[], options: ProcessOptions = {}): Promise<CommandCounts> {
  const { events = DEFAULT_EVENTS, interval, command: [command, ...args] = [], forwardSignals } = options;
  if (pids.length === 0) throw new PerfloomError("bad-option", "the list of pids is empty; name at least one");
  const exited = pids.find((pid) => !isRunning(pid));
  if (exited !== undefined)
    throw new PerfloomError("ESRCH", `cannot count process ${exited}: there is no such process`);

  using resources = new DisposableStack();
  const counters = resources.adopt(openInProcesses(parseEvents(events), pids, true), (set) => set.close());
  counters.setEnabled(true);
  const [start, startTime] = [counters.takeSnapshot(), performance.now()];
  if (interval) resources.use(reportIntervals(counters, start, interval));
  const { exitCode, signal, interruptedBy } =
    command === undefined
      ? await waitForExit(pids, options)
      : await countCommand(command, args, { events: SENTINEL_EVENT.name, forwardSignals });
  const readings = counters.getReadings(start, counters.takeSnapshot());
  return summarizeRuns(
    [{ exitCode, signal, readings, seconds: (performance.now() - startTime) / 1000 }],
    interruptedBy,
  );
}

async function waitForExit(pids: readonly number[], { forwardSignals, signal }: ProcessOptions) {
  let interruptedBy: NodeJS.Signals | undefined;
  using resources = new DisposableStack();
  if (forwardSignals) {
    resources.defer(
      interceptSignals((received) => {
        interruptedBy = received;
      }),
    );
  }
  while (!interruptedBy && !signal?.aborted && pids.some(isRunning)) await setTimeout(POLL_INTERVAL_MS);
  return { exitCode: 0, signal: null, interruptedBy };
}

/** A process whose main thread has exited is a zombie too, but one with other threads. */
function isRunning(pid: number): boolean {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    return !(/^State:\s+[ZX]/m.test(status) && /^Threads:\s+1$/m.test(status));
  } catch {
    return false;
  }
}
