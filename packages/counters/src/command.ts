import type { SpawnOptions } from "node:child_process";
import { PerfloomError } from "@perfloom/bytes";
import { interceptSignals } from "@perfloom/bytes/node";
import { CounterSet, SENTINEL_EVENT } from "./counter-set.ts";
import { DEFAULT_EVENTS, parseEvents } from "./events/parse.ts";
import type { CounterEvent, EventList } from "./events/types.ts";
import { Group } from "./group.ts";
import { type IntervalOptions, reportIntervals } from "./intervals.ts";
import { type ExitStatus, Launcher } from "./launcher.ts";
import type { Reading } from "./readings.ts";
import { computeSpread, type EventSummary, type Spread, summarize } from "./summary.ts";
import { getSystemCalls } from "./system-calls.ts";

type Stream = "inherit" | "ignore" | number;

export interface CommandOptions {
  events?: EventList;
  /** How many times to run it; once by default. */
  repeat?: number;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Reports counts while it runs. */
  interval?: IntervalOptions;
  /** Its standard streams: this process's (the default), none, or open descriptors. */
  stdio?: "inherit" | "ignore" | [Stream, Stream, Stream];
  /** Passes Ctrl-C, SIGTERM and similar signals on to the command instead of ending this process, and stops repeating. */
  forwardSignals?: boolean;
}

export interface Run extends ExitStatus {
  readonly readings: Reading[];
}

export interface CommandCounts {
  /** Means over the runs. */
  readonly events: EventSummary[];
  readonly seconds: Spread;
  /** One that was interrupted is left out, unless it is the only one. */
  readonly runs: Run[];
  /** How the command ended: in the interrupted run, else the first that failed, else the last. */
  readonly exitCode: number | null;
  readonly signal: ExitStatus["signal"];
  /** The signal that this process got, with `forwardSignals`. */
  readonly interruptedBy: NodeJS.Signals | undefined;
}

/** Runs a command, and counts it and all its descendants from its exec to its exit. */
export async function countCommand(
  command: string,
  args: readonly string[] = [],
  {
    events = DEFAULT_EVENTS,
    repeat = 1,
    cwd,
    env = process.env,
    stdio = "inherit",
    forwardSignals,
    interval,
  }: CommandOptions = {},
): Promise<CommandCounts> {
  if (command === "") throw new PerfloomError("command-not-found", "cannot run a command with an empty name");
  if (!(repeat >= 1)) throw new PerfloomError("bad-repeat", `cannot run ${command} ${repeat} times; ask for 1 or more`);
  const parsed = parseEvents(events);
  const launcher = await Launcher.start(getSystemCalls);
  let interruptedBy: NodeJS.Signals | undefined;
  const releaseSignals =
    forwardSignals &&
    interceptSignals(async (signal, hasReachedChildren) => {
      interruptedBy = signal;
      if (!(await hasReachedChildren)) launcher.kill(signal);
    });

  const runs: Run[] = [];
  try {
    const options = { cwd, env: { ...env }, stdio };
    while (runs.length < repeat && !interruptedBy)
      runs.push(await runOnce(launcher, parsed, command, args, options, interval));
  } finally {
    await launcher.close();
    if (releaseSignals) releaseSignals();
  }
  return summarizeRuns(runs, interruptedBy);
}

async function runOnce(
  launcher: Launcher,
  events: CounterEvent[],
  command: string,
  args: readonly string[],
  options: SpawnOptions,
  interval: IntervalOptions | undefined,
): Promise<Run> {
  const target = { threads: [launcher.thread], inherit: true, enableOnExec: true };
  const counters = new CounterSet(events, target);
  let clock: Group | undefined;
  try {
    clock = new Group([SENTINEL_EVENT], target);
    using _intervals = interval && reportIntervals(counters, counters.zero, interval);
    const exitStatus = await launcher.run(command, args, options, clock.descriptor!);
    return { ...exitStatus, readings: counters.getReadings(counters.zero, counters.takeSnapshot()) };
  } finally {
    clock?.close();
    counters.close();
  }
}

export function summarizeRuns(all: Run[], interruptedBy: NodeJS.Signals | undefined): CommandCounts {
  const { exitCode, signal } = (interruptedBy ? undefined : all.find((run) => run.exitCode !== 0)) ?? all.at(-1)!;
  const runs = interruptedBy && all.length > 1 ? all.slice(0, -1) : all;
  const seconds = computeSpread(runs.map((run) => run.seconds));
  const events = summarize(
    runs.map((run) => run.readings),
    seconds.mean,
  );
  return { events, seconds, runs, exitCode, signal, interruptedBy };
}
