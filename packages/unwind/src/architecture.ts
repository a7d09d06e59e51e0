import type { Address } from "@perfloom/bytes";
import type { FrameRules, RegisterRule } from "@perfloom/dwarf";
import type { CodeReader } from "./machine-code.ts";

/** What unwinding needs to know of a processor. Registers go by their DWARF numbers. */
export interface Architecture {
  /** The size of a stack slot, in bytes. */
  readonly wordSize: 4 | 8;
  readonly stackPointer: number;
  readonly framePointer: number;
  readonly programCounter: number;
  /** Where a call leaves its return address, if not on the stack. */
  readonly linkRegister: number | undefined;
  /** Each register's bit in perf's mask. */
  readonly perfBits: readonly number[];
  /** How many bits an address may have below a pointer authentication code, likeliest first. */
  readonly addressWidths: readonly number[];

  /** The CFI row at a function's first instruction, and after each of the pushes that may follow it. */
  readonly afterEntry: readonly FrameRules[];
  /** The CFI row while the frame pointer points at the caller's frame pointer and the return address. */
  readonly inFrame: FrameRules;
  /** The CFI row in the code that a signal handler returns to, which follows from the kernel's signal frame. */
  readonly inSignalReturn: FrameRules;

  // The rest reads machine code, for where a binary has no CFI.

  /** Whether an address is at one of the two instructions that return from a signal, or in their system call. */
  isSignalReturn(code: CodeReader, address: Address): boolean;
  /** The CFI row within a table of PLT stubs that begins at `tableStart`. */
  getStubRules(code: CodeReader, address: Address, tableStart: Address): FrameRules;
  /** The CFI row at an instruction that runs before the frame pointer is set, or after it is restored. */
  getPrologueOrEpilogueRules(code: CodeReader, address: Address): FrameRules | undefined;
  /** The CFI row that follows from the code between `address` and its function's returns. */
  findRulesByReturnPaths?(code: CodeReader, address: Address, isReturn: boolean): FrameRules | undefined;
  /** The target of the call that ends at `address`; undefined if no call does. */
  findCallBefore(code: CodeReader, address: Address): Address | "indirect" | undefined;
  /** The offset of the last instruction in `bytes` that sets the frame pointer, or -1. */
  findLastFrameSetUp(bytes: Uint8Array): number;
  /** The offset of the last instruction in `bytes` after which `afterEntry` may find a stale return address, or -1. */
  findLastStackSetUp(bytes: Uint8Array): number;
  /** Whether `bytes`, which are Go code, set the stack pointer to a value that is no constant offset from it. */
  loadsStackPointer(bytes: Uint8Array): boolean;
  /** Whether `bytes`, which are Go code that loads the stack pointer, are the first function of a thread. */
  startsGoThread(bytes: Uint8Array): boolean;
  /** Whether `bytes` clear the frame pointer, which is how the first function of a thread marks itself. */
  clearsFramePointer(bytes: Uint8Array): boolean;
}

/** A CFI row with the CFA at `register` + `offset`, and each register of `saved` at its offset from the CFA. */
export function createFrameRules(
  [register, offset]: readonly [number, number],
  returnAddressRegister: number,
  saved: readonly (readonly [number, number])[],
  isSignalFrame = false,
): FrameRules {
  const registers: (RegisterRule | undefined)[] = [];
  for (const [savedRegister, at] of saved) registers[savedRegister] = { kind: "at-offset", offset: at };
  const cfa = { kind: "register", register, offset } as const;
  return { cfa, registers, returnAddressRegister, isSignalFrame, isReturnAddressSigned: false };
}
