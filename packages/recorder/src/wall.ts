// The settings of `--wall`: switch records give the durations of waits, and samples their stacks.

import { type Context, captureOutput } from "@perfloom/runtimes/node";
import type { Machine } from "./machine.ts";

export const SWITCH_EVENT = "context-switches/period=1,name=context-switches/";

/** A wake-up from an interrupt (`common_flags`) mostly concerns, and names, another program. */
export const WAKEUP_ARGUMENTS = ["-e", "sched:sched_waking", "--filter", "!(common_flags & 0x58)"];

/** The tracepoint needs privilege, tracefs and a perf that reads its format, so this tries it. */
export async function canRecordWakeups({ perf, access }: Machine, context: Context): Promise<boolean> {
  if (!perf || access !== "kernel") return false;
  const args = ["record", "-N", "-B", "--no-bpf-event", ...WAKEUP_ARGUMENTS, "-o", "/dev/null", "/bin/sh", "-c", ":"];
  return (await captureOutput(perf.path, args, context)).includes("Captured and wrote");
}

export function getWallNotes({ access }: Machine): string[] {
  if (access === "kernel") return [];
  return [
    "without privilege, waits get their durations but no stacks; run as root, or run: sudo sysctl kernel.perf_event_paranoid=1",
  ];
}
