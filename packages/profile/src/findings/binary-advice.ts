import type { Binary, BinaryProblem, BinaryProblemCode } from "@perfloom/records";
import { getAdvice } from "@perfloom/runtimes";
import { isGenerated } from "../binary-name.ts";
import type { FindingContext } from "./context.ts";
import { adviseOnSynthesis } from "./perf-options.ts";

const PASS_KERNEL_SYMBOLS =
  "Pass a copy of the recording machine's /proc/kallsyms, made in the same boot, with --kallsyms FILE";
const REPLACED_DETAIL = "replaced while perf was recording";
const UNHIDE_KERNEL = "Run sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1";

/** What fixes a binary's problem, given the kind of binary, its runtime, and the options that were already used. */
export function adviseOnBinary(context: FindingContext, { binary: row, code, detail }: BinaryProblem): string {
  const { perfOptions, profile } = context;
  const binary = profile.binaries[row]!;
  switch (code) {
    case "changed":
      return detail.includes(REPLACED_DETAIL) ? adviseOnReplacement(binary) : adviseOnLookup(context, binary, code);
    case "missing":
    case "unverified":
      return adviseOnLookup(context, binary, code);
    case "spoiled":
      if (isGenerated(binary)) return "Copy the dump of the recorded run again, or record again";
      return binary.buildId
        ? "Install or build it again, or pass an intact copy with --debug-dir DIR"
        : "Install or build it again and record again, or pass a root with an intact copy as --symfs DIR";
    case "stripped":
      return isKernel(binary) ? PASS_KERNEL_SYMBOLS : getAdvice(context.getRuntime(row), "stripped");
    case "kernel-hidden":
      if (binary.kind === "unknown") return adviseOnSynthesis(perfOptions) ?? `${UNHIDE_KERNEL} and record again`;
      // No symbol list helps a recording that lacks the kernel's address.
      return binary.anchor?.address === 0
        ? `${UNHIDE_KERNEL} and record again`
        : `${UNHIDE_KERNEL}, or pass --kallsyms FILE`;
    case "jit-no-dump":
      return getAdvice(context.getRuntime(row), "missingJitDump");
    case "jit-dump-truncated":
      return getAdvice(context.getRuntime(row), "truncatedJitDump");
    case "jit-wrong-clock":
      return /^(mono|monotonic|clock_monotonic|1)$/i.test(perfOptions.get("k", "clockid") ?? "")
        ? "Make the runtime use CLOCK_MONOTONIC (unset JITDUMP_USE_ARCH_TIMESTAMP), and record again"
        : "Record with perf record -k mono, or with perfloom record -- COMMAND";
    case "source-map-rejected":
      return "Restore the script and the source map of the recorded build, or build both again and record again; if they were only touched or copied, pass --symfs /";
  }
}

/** The recorded build id is then the later file's, so a search by build id finds the wrong one. */
function adviseOnReplacement({ replaced: bothBuildsRan }: Binary): string {
  const recordAgain = "Record again with perfloom record, or with --buildid-mmap and a binary that has a build id";
  return bothBuildsRan
    ? recordAgain
    : `${recordAgain}; or pass a root with the earlier build at this path as --symfs DIR`;
}

function adviseOnLookup(context: FindingContext, binary: Binary, code: BinaryProblemCode): string {
  if (isKernel(binary)) return PASS_KERNEL_SYMBOLS;
  if (binary.kind === "vdso") {
    return "Run perfloom on the machine that recorded, or pass a copy of its ~/.debug with --debug-dir DIR";
  }
  if (binary.buildId) {
    const advice = "Pass a copy of the recorded build with --debug-dir DIR, or of that machine's root with --symfs DIR";
    return code === "changed" ? `${advice}; or record again` : advice;
  }
  const advice =
    code === "unverified"
      ? "Pass --symfs / if this machine's files are the recorded ones"
      : `Pass a root with the recorded build at this path as --symfs DIR${code === "changed" ? " (/ if only the file's metadata changed)" : ""}`;
  // Without the option, perf reads build ids when it exits, and misses a file that is gone by then.
  const recordIds = context.hasBuildIdMmap ? "" : " and record with --buildid-mmap";
  return `${advice}; to have it found by build id, link it with -Wl,--build-id${recordIds}`;
}

function isKernel({ kind }: Binary): boolean {
  return kind === "kernel" || kind === "module";
}
