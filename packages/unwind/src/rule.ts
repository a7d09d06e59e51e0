import type { FrameRules } from "@perfloom/dwarf";
import type { Architecture } from "./architecture.ts";

/** Stands for a register or an offset that a rule does not have. No real one is this low. */
export const NONE = -(2 ** 30);

/** A CFI row, with the parts that nearly every step needs brought out as small integers. */
export class UnwindRule {
  readonly rules: FrameRules;
  /** The CFA is the stack pointer plus this; `NONE` if it takes another register or an expression. */
  readonly frameSize: number;
  /** The return address is saved at the CFA plus this; `NONE` if it is elsewhere. */
  readonly returnOffset: number;
  /** How far the caller's stack pointer lies above the CFA. */
  readonly beyondCfa: number;
  /** The caller's stack pointer has a rule of its own, rather than being the CFA. */
  readonly switchesStack: boolean;
  /** The function has not saved its return address, which is still in the link register. */
  readonly keepsLinkRegister: boolean;
  /** The function says that it has no caller. */
  readonly isRoot: boolean;
  readonly isSignalFrame: boolean;

  constructor(rules: FrameRules, { stackPointer }: Architecture) {
    const { cfa, registers } = rules;
    const returnAddress = registers[rules.returnAddressRegister];
    this.rules = rules;
    this.frameSize = cfa.kind === "register" && cfa.register === stackPointer ? toSmallInteger(cfa.offset) : NONE;
    this.returnOffset = returnAddress?.kind === "at-offset" ? toSmallInteger(returnAddress.offset) : NONE;
    // The CFI of glibc's AArch64 `_dl_runtime_resolve` leaves out the pair that the PLT pushed, which ends in it.
    this.beyondCfa = this.returnOffset >= 0 && !rules.isSignalFrame ? this.returnOffset + 8 : 0;
    this.switchesStack = registers[stackPointer] !== undefined && registers[stackPointer].kind !== "same";
    this.keepsLinkRegister = returnAddress === undefined || returnAddress.kind === "same";
    this.isRoot = returnAddress?.kind === "undefined";
    this.isSignalFrame = rules.isSignalFrame;
  }
}

function toSmallInteger(offset: number): number {
  return Math.abs(offset) < -NONE / 2 ? offset | 0 : NONE;
}
