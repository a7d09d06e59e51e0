import { getWaitState, isGenerated } from "@perfloom/profile";
import { type Binary, ThreadState } from "@perfloom/records";

/** Indices into `CATEGORIES`. */
export const Category = { OTHER: 0, NATIVE: 1, JIT: 2, KERNEL: 3, BLOCKED: 4, RUNNABLE: 5, TRACEPOINT: 6 } as const;

/** The profiler takes the grey one as its default. */
export const CATEGORIES = [
  { name: "Other", color: "grey" },
  { name: "Native", color: "yellow" },
  { name: "JIT", color: "green" },
  { name: "Kernel", color: "orange" },
  { name: "Blocked", color: "lightblue" },
  { name: "Runnable", color: "red" },
  { name: "Tracepoint", color: "purple" },
].map((category) => ({ ...category, subcategories: ["Other"] }));

export function getBinaryCategory(binary: Binary): number {
  const waitState = getWaitState(binary);
  if (waitState !== undefined) return getWaitCategory(waitState);
  if (binary.kind === "marker" || binary.kind === "unknown") return Category.OTHER;
  if (binary.kind === "elf" || binary.kind === "vdso") return Category.NATIVE;
  return isGenerated(binary) ? Category.JIT : Category.KERNEL;
}

export function getWaitCategory(threadState: number): number {
  return threadState === ThreadState.BLOCKED ? Category.BLOCKED : Category.RUNNABLE;
}
