import type { Architecture } from "../../types.ts";
import type { DecodedInstruction, Syntax } from "./types.ts";

/** Decodes every byte of `code`, which starts at `address`. Bytes that are no instruction get a row too. */
export async function disassemble(
  code: Uint8Array,
  address: bigint,
  architecture: Architecture,
  syntax: Syntax = "att",
): Promise<DecodedInstruction[]> {
  if (architecture === "aarch64") return (await import("./aarch64.ts")).disassembleAArch64(code, address);
  return (await import("./x86.ts")).disassembleX86(code, address, architecture === "x86" ? 32 : 64, syntax);
}
