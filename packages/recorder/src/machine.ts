import { closeSync, existsSync, openSync, readdirSync, readSync } from "node:fs";
import { release, totalmem } from "node:os";
import { getAbsolutePath, readSystemFile } from "@perfloom/bytes/node";
import { type Context, captureOutput, findProgram, isAtLeast } from "@perfloom/runtimes/node";
import { summarizePerfError } from "./perf-messages.ts";

/** What this user can record here. A setting is undefined where the system hides it. */
export interface Machine {
  /** Undefined if there is none on PATH, or it does not run. */
  perf?: { path: string; version: string; zstd: boolean };
  /** How much a trial run of perf could count. */
  access: "none" | "user" | "kernel";
  /** perf's error message, if it failed. */
  refusal?: string;
  /** Linux's release, such as `6.1.0-18-amd64`. */
  kernel: string;
  /** The distribution's `ID` and `ID_LIKE`. */
  distribution: string[];
  hardwareCounters: boolean;
  /** Whether the CPU is hybrid, with a PMU for each core type. */
  hybrid: boolean;
  branchRecords: boolean;
  /** Whether `sched:sched_waking` can be recorded. It is probed only for wall time. */
  wakeups?: boolean;
  /** Whether this user sees the addresses in /proc/kallsyms. */
  kernelAddresses: boolean;
  paranoid?: number;
  kptrRestrict?: number;
  maxSampleRate?: number;
  /** The maximum number of frames in a frame-pointer stack. */
  maxStack?: number;
  /** The bytes that perf may lock for each CPU's buffer. */
  lockableBytes: number;
  cpuCount?: number;
  /** Physical memory, or the limit of this cgroup if that is lower. */
  memoryBytes?: number;
}

const EVENT_SOURCES = "/sys/bus/event_source/devices";
const CAP_IPC_LOCK = 14n;

export async function probeMachine(env: NodeJS.ProcessEnv = process.env): Promise<Machine> {
  const sources = existsSync(EVENT_SOURCES) ? readdirSync(EVENT_SOURCES) : [];
  const cores = sources.filter((name) => /^(cpu$|cpu_|armv\d|apple_)/.test(name));
  const hasBranches = (name: string) => Number(readSystemFile(`${EVENT_SOURCES}/${name}/caps/branches`)) > 0;
  const cpuCount = readSystemFile("/proc/stat").match(/^cpu\d/gm)?.length ?? 1;
  return {
    ...(await probePerf({ cwd: getAbsolutePath(), env: { ...env, LC_ALL: "C" } })),
    kernel: release(),
    distribution: [...readSystemFile("/etc/os-release").matchAll(/^ID(?:_LIKE)?="?([^"\n]*)/gm)].flatMap((match) =>
      match[1]!.split(" "),
    ),
    hybrid: cores.length > 1,
    branchRecords: cores.some(hasBranches) || /^flags.* (brs|amd_lbr_v2)\b/m.test(readSystemFile("/proc/cpuinfo")),
    kernelAddresses: canReadKernelAddresses(),
    paranoid: readKernelSetting("perf_event_paranoid"),
    kptrRestrict: readKernelSetting("kptr_restrict"),
    maxSampleRate: readKernelSetting("perf_event_max_sample_rate"),
    maxStack: readKernelSetting("perf_event_max_stack"),
    lockableBytes: getLockableBytes(cpuCount),
    cpuCount,
    memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
  };
}

type PerfCapabilities = Pick<Machine, "perf" | "access" | "refusal" | "hardwareCounters">;

/** No sysctl reveals capabilities, seccomp filters or a virtual machine's counters, so this runs perf. */
async function probePerf(context: Context): Promise<PerfCapabilities> {
  const unusable = { access: "none", hardwareCounters: false } as const;
  const path = findProgram("perf", context);
  if (!path) return unusable;
  const [versionOutput, statOutput] = await Promise.all([
    captureOutput(path, ["version", "--build-options"], context),
    captureOutput(path, ["stat", "-x,", "-e", "cpu-clock,cycles", "--", "/bin/sh", "-c", ":"], context),
  ]);
  const version = /^perf version (\S+)/m.exec(versionOutput)?.[1];
  if (!version) return { ...unusable, refusal: summarizePerfError(versionOutput) };

  const perf = { path, version, zstd: /\bzstd: \[ on/.test(versionOutput) };
  const clock = /^\d.*,cpu-clock(:u)?/m.exec(statOutput);
  if (!clock) return { ...unusable, perf, refusal: summarizePerfError(statOutput) };
  return { perf, access: clock[1] ? "user" : "kernel", hardwareCounters: /^[1-9].*cycles/m.test(statOutput) };
}

function readKernelSetting(name: string): number | undefined {
  const text = readSystemFile(`/proc/sys/kernel/${name}`);
  return text ? Number(text) : undefined;
}

/** The whole file takes long to read. It may start with per-CPU symbols, which are at 0 for everyone. */
function canReadKernelAddresses(): boolean {
  try {
    const file = openSync("/proc/kallsyms", "r");
    const start = Buffer.alloc(4096);
    readSync(file, start);
    closeSync(file);
    return /^0*[1-9a-f]/m.test(start.toString("latin1"));
  } catch {
    return false;
  }
}

/**
 * A user has `perf_event_mlock_kb` for each CPU, shared by all their recordings, and then each process
 * has its own limit. Relying on one or the other lets two recordings run at once.
 */
function getLockableBytes(cpuCount: number): number {
  const capabilities = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readSystemFile("/proc/self/status"))?.[1] ?? 0}`);
  const isInInitialNamespace = /^\s*0\s+0\s+4294967295$/m.test(readSystemFile("/proc/self/uid_map"));
  const limit = /^Max locked memory\s+(\w+)/m.exec(readSystemFile("/proc/self/limits"))?.[1] ?? "0";
  if (limit === "unlimited" || (isInInitialNamespace && (capabilities >> CAP_IPC_LOCK) & 1n)) {
    return Number.MAX_SAFE_INTEGER;
  }
  return Math.max((readKernelSetting("perf_event_mlock_kb") ?? 0) * 1024, Math.floor(Number(limit) / cpuCount));
}

/** Whether each mapping can carry its file's build id. */
export function hasBuildIdsInMaps({ perf, kernel }: Machine): boolean {
  return isAtLeast(kernel, 5, 12) && isAtLeast(perf?.version ?? "", 5, 12);
}
