import type { Profile, ProfileEvent } from "@perfloom/records";

/** Whether it is one of perf's CPU clocks, with any modifiers. */
export function isCpuTime({ name, unit }: ProfileEvent): boolean {
  return unit === "nanoseconds" && /^(cpu|task)-clock\b/.test(name);
}

/** Whether its samples were all taken by other tools. Their CPU time agrees with any of perf's CPU clocks. */
export function isImported({ recordings }: Profile): boolean {
  return recordings.every(({ format = "perf.data" }) => format !== "perf.data");
}
