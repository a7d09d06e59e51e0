import type { Instruction } from "../../types.ts";

export type Syntax = "att" | "intel";

export interface DecodedInstruction extends Pick<Instruction, "offset" | "size" | "text" | "flow"> {
  /** Of a direct call or jump. */
  readonly target?: bigint;
}

export function formatAddress(address: bigint): string {
  return `0x${address.toString(16)}`;
}
