// The cause and the fix of each error of perf_event_open.
import { existsSync, readFileSync } from "node:fs";
import { getSystemErrorName } from "node:util";
import { PerfloomError, type SystemErrorCode } from "@perfloom/bytes";
import { EventType } from "@perfloom/records";
import type { CounterEvent } from "./events/types.ts";

const PARANOID = "/proc/sys/kernel/perf_event_paranoid";

export function isPermissionError(error: number): boolean {
  return ["EACCES", "EPERM"].includes(getSystemErrorName(error));
}

/** Why the machine cannot count an event; undefined if the error is not about the event. */
export function getUnsupportedReason(
  error: number,
  { attr }: CounterEvent,
  isUserFallback: boolean,
): string | undefined {
  const name = getSystemErrorName(error);
  if (name === "EINVAL") {
    return isUserFallback
      ? `its PMU may be unable to exclude the kernel, which you may not count; ${formatParanoidFix(1)}`
      : "its PMU rejects these settings, or counts whole CPUs only; check the terms and modifiers";
  }
  if (!["ENOENT", "ENODEV", "ENXIO", "ENOTSUP", "EOPNOTSUPP"].includes(name)) return undefined;
  if (attr.type === EventType.SOFTWARE) return "this kernel is too old to have it";
  return "this machine has no counter for it; a virtual machine has hardware counters only if its host passes them on";
}

/** `target` is a process id, or undefined for this process. */
export function createOpenError(error: number, event: CounterEvent, target: number | undefined): PerfloomError {
  const code = getSystemErrorName(error) as SystemErrorCode;
  const what = `"${event.name}"${target === undefined ? "" : ` in process ${target}`}`;
  return new PerfloomError(code, `cannot count ${what}: ${describeOpenError(code, event, target)}`);
}

function describeOpenError(code: string, event: CounterEvent, target: number | undefined): string {
  switch (code) {
    case "EACCES":
    case "EPERM":
      return describePermissionError(code, event, target);
    case "ESRCH":
      return "it is not running; check the process id";
    case "EMFILE":
    case "ENFILE":
      return "too many files are open, and each event takes one for each thread; raise `ulimit -n` or count fewer events";
    case "EBUSY":
      return "another program has the counters to itself; stop that profiler, or drop the modifier e";
    case "ENOSPC":
      return "the PMU has no free counter; count fewer events";
    case "E2BIG":
      return "this kernel is too old for its settings, or its group is too large; simplify it";
    case "ENOSYS":
      return "this kernel or sandbox has no perf_event_open; use a kernel built with CONFIG_PERF_EVENTS";
    case "ENOMEM":
      return "the kernel is out of memory; count fewer events or threads";
    default:
      return `the kernel returned ${code}; its log (\`dmesg\`) may show the cause`;
  }
}

function describePermissionError(code: string, { attr }: CounterEvent, target: number | undefined): string {
  const level = existsSync(PARANOID) ? Number(readFileSync(PARANOID, "utf8")) : undefined;
  // The kernel's own checks give EACCES but for tracepoints; seccomp filters give EPERM.
  if (code === "EPERM" && attr.type !== EventType.TRACEPOINT) {
    return "a seccomp filter probably forbids perf_event_open; start the container with `--cap-add PERFMON`";
  }
  if (level !== undefined && level > 2) return `kernel.perf_event_paranoid is ${level}; ${formatParanoidFix(2)}`;
  if (level === 2 && attr.excludeKernel === false) {
    return `only privileged users may count in the kernel; drop the modifier k, or ${formatParanoidFix(1)}`;
  }
  if (target !== undefined) return "it is another user's, or may not be traced; run as that user or with CAP_PERFMON";
  return "the kernel or a security module denies it; run as root or with CAP_PERFMON";
}

export function formatParanoidFix(level: number): string {
  return `run \`sudo sysctl kernel.perf_event_paranoid=${level}\``;
}
