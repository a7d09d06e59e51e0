import { hasBuildIdsInMaps, type Machine, probeMachine } from "./machine.ts";
import { DEFAULT_FREQUENCY } from "./perf-arguments.ts";

export type SystemCheckCode =
  | "perf"
  | "permission"
  | "kernel-samples"
  | "kernel-symbols"
  | "hardware-counters"
  | "branch-records"
  | "sample-rate"
  | "stack-depth"
  | "locked-memory"
  | "build-ids"
  | "compression";

export interface SystemCheck {
  code: SystemCheckCode;
  /** `error`: nothing can be recorded. `warning`: recordings lose something. `info`: an extra is missing. */
  severity: "ok" | "info" | "warning" | "error";
  /** What was found, and what follows from it. */
  cause: string;
  /** The shell command that fixes it, if one can. */
  fix?: string;
}

export interface SystemReport {
  canRecord: boolean;
  /** Checks that depend on one that failed are left out. */
  checks: SystemCheck[];
  machine: Machine;
}

/** Below this, a buffer holds only a few stack dumps. */
const MIN_DWARF_BUFFER_BYTES = 2 ** 20;
const DEFAULT_MAX_STACK = 127;

/** Whether this user can record on this machine, and what would make recordings better. */
export async function checkSystem(env: NodeJS.ProcessEnv = process.env): Promise<SystemReport> {
  return assessMachine(await probeMachine(env));
}

/** The pure part of `checkSystem`. */
export function assessMachine(machine: Machine): SystemReport {
  const checks: SystemCheck[] = [];
  for (const [code, check] of Object.entries(CHECKS) as [SystemCheckCode, Check][]) {
    const result = check(machine);
    checks.push({ code, ...result });
    if (result.severity === "error") return { canRecord: false, checks, machine };
  }
  return { canRecord: true, checks, machine };
}

type Check = (machine: Machine) => Omit<SystemCheck, "code">;

const ok = (cause: string) => ({ severity: "ok", cause }) as const;
const formatSysctl = (...settings: string[]) =>
  `sudo sysctl ${settings.map((setting) => `kernel.${setting}`).join(" ")}`;

const INSTALL_PERF: Record<string, string> = {
  ubuntu: "sudo apt install linux-tools-generic linux-tools-$(uname -r)",
  debian: "sudo apt install linux-perf",
  fedora: "sudo dnf install perf",
  rhel: "sudo dnf install perf",
  arch: "sudo pacman -S perf",
  suse: "sudo zypper install perf",
  alpine: "sudo apk add perf",
};

const CHECKS: Record<SystemCheckCode, Check> = {
  perf({ perf, refusal, distribution }) {
    if (perf) return ok(`perf ${perf.version} is at ${perf.path}`);
    const cause = refusal ? `perf does not run (${refusal})` : "perf is not on PATH";
    const fix = distribution.map((name) => INSTALL_PERF[name]).find(Boolean);
    return { severity: "error", cause: fix ? cause : `${cause}; install Linux's perf tools`, fix };
  },

  permission({ access, paranoid, refusal }) {
    const level = `kernel.perf_event_paranoid is ${paranoid}`;
    if (access !== "none") return ok(`this user may record their own programs (${level})`);
    if (paranoid === undefined) return { severity: "error", cause: `this kernel has no perf events (${refusal})` };
    if (paranoid > 2) {
      return {
        severity: "error",
        cause: `${level}, so only root may record`,
        fix: formatSysctl("perf_event_paranoid=2"),
      };
    }
    return {
      severity: "error",
      cause: `perf is denied access (${refusal}) though ${level}, which is usually caused by a container's seccomp filter`,
      fix: "docker run --cap-add PERFMON …",
    };
  },

  "kernel-samples"({ access, paranoid }) {
    if (access === "kernel") return ok("time in the kernel is recorded");
    const cause = `kernel.perf_event_paranoid is ${paranoid}, so time in the kernel is left out`;
    return { severity: "warning", cause, fix: formatSysctl("perf_event_paranoid=1") };
  },

  "kernel-symbols"({ access, kernelAddresses, kptrRestrict, paranoid = 0 }) {
    if (kernelAddresses) return ok("kernel functions can be symbolized");
    return {
      severity: access === "kernel" ? "warning" : "info",
      cause: `/proc/kallsyms hides its addresses (kernel.kptr_restrict is ${kptrRestrict}), so kernel code has no names`,
      fix: formatSysctl("kptr_restrict=0", ...(paranoid > 1 ? ["perf_event_paranoid=1"] : [])),
    };
  },

  "hardware-counters"({ hardwareCounters }) {
    if (hardwareCounters) return ok("the CPU's counters work");
    return {
      severity: "info",
      cause: "there are no hardware counters, as in most virtual machines; cpu-clock is used",
    };
  },

  "branch-records"({ hardwareCounters, branchRecords }) {
    if (hardwareCounters && branchRecords) return ok("the CPU records branches (-b)");
    return { severity: "info", cause: "the CPU offers no branch records, so -b and -j will not work" };
  },

  "sample-rate"({ maxSampleRate }) {
    const limit = `the kernel allows ${maxSampleRate ?? "any number of"} samples per second`;
    if (maxSampleRate === undefined || maxSampleRate >= DEFAULT_FREQUENCY) return ok(limit);
    const cause = `${limit}, fewer than the default ${DEFAULT_FREQUENCY}`;
    return { severity: "warning", cause, fix: formatSysctl("perf_event_max_sample_rate=10000") };
  },

  "stack-depth"({ maxStack = DEFAULT_MAX_STACK }) {
    const cause = `frame-pointer stacks are truncated at ${maxStack} frames`;
    if (maxStack > DEFAULT_MAX_STACK) return ok(cause);
    return {
      severity: maxStack < DEFAULT_MAX_STACK ? "warning" : "info",
      cause,
      fix: formatSysctl("perf_event_max_stack=1024"),
    };
  },

  "locked-memory"({ lockableBytes }) {
    if (lockableBytes > MIN_DWARF_BUFFER_BYTES) return ok("perf may lock enough memory for its buffers");
    const cause = `perf may lock ${Math.floor(lockableBytes / 1024)} KiB for each CPU, so DWARF samples may be lost`;
    return { severity: "warning", cause, fix: formatSysctl("perf_event_mlock_kb=4160") };
  },

  "build-ids"(machine) {
    if (hasBuildIdsInMaps(machine)) return ok("each mapping is recorded with its build id");
    return { severity: "info", cause: "before perf and Linux 5.12, build ids are read from the files after the run" };
  },

  compression(machine) {
    if (machine.perf?.zstd && hasBuildIdsInMaps(machine)) return ok("DWARF recordings are compressed");
    return { severity: "info", cause: "this perf cannot compress recordings, so DWARF stack dumps are smaller" };
  },
};
