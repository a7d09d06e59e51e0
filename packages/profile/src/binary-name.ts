import type { Binary } from "@perfloom/records";

/** A binary's short name, as perf shows it: `libc.so.6`, `[kernel.kallsyms]`, `[vdso]`. Generated code has its runtime's: `[node]`. */
export function binaryName({ kind, path, runtime }: Binary): string {
  if (runtime) return `[${runtime}]`;
  if (kind === "kernel") return "[kernel.kallsyms]";
  return path.slice(path.lastIndexOf("/") + 1) || path;
}

/** Whether it holds code that one process made as it ran. */
export function isGenerated({ kind }: Binary): boolean {
  return kind === "jitdump" || kind === "anonymous";
}
