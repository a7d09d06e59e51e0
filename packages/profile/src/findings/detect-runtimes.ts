import type { Profile } from "@perfloom/records";
import { findRuntime, native, type Runtime, unidentified } from "@perfloom/runtimes";
import { binaryName, isGenerated } from "../binary-name.ts";

/** The runtime of each binary: the one that it implements, that compiled it, or that runs in the process that generated it. */
export function detectRuntimes(profile: Profile): Runtime[] {
  const { binaries, functions } = profile;
  const detected = binaries.map((binary) =>
    binary.kind === "elf" ? findRuntime("binaryName", binaryName(binary)) : undefined,
  );
  const hasNames = new Uint8Array(binaries.length);
  for (let row = 0; row < functions.length; row++) {
    const binary = functions.binary[row]!;
    if (functions.linkageName[row]) hasNames[binary] = 1;
    if (binaries[binary]!.kind === "elf") detected[binary] ??= findRuntime("linkageName", functions.linkageName[row]!);
  }
  const byPid = binaries.some(isGenerated) ? detectProcessRuntimes(profile, detected) : undefined;
  return binaries.map((binary, row) =>
    isGenerated(binary)
      ? (byPid!.get(binary.pid) ?? native)
      : (detected[row] ?? (hasNames[row] ? native : unidentified)),
  );
}

/** A process runs the JIT runtime that it was sampled in, or else the one that it is named after. */
function detectProcessRuntimes(
  { samples, stacks, locations, threads }: Profile,
  byBinary: readonly (Runtime | undefined)[],
): Map<number | undefined, Runtime | undefined> {
  const byPid = new Map<number | undefined, Runtime | undefined>();
  for (let row = 0; row < samples.length; row++) {
    const runtime = byBinary[locations.binary[stacks.location[samples.stack[row]!]!]!];
    if (runtime?.advice.missingJitDump) byPid.set(threads[samples.thread[row]!]!.pid, runtime);
  }
  for (const { pid, processName } of threads) byPid.set(pid, byPid.get(pid) ?? findRuntime("processName", processName));
  return byPid;
}
