import type { Binary } from "@perfloom/records";

export function isKernel({ kind }: Binary): boolean {
  return kind === "kernel" || kind === "module" || kind === "ksymbol";
}
