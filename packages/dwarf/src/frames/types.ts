import type { Address } from "@perfloom/bytes";
import type { FrameExpression } from "./expression.ts";

/** How to get from a frame to its caller's. Registers go by their DWARF numbers. */
export interface FrameRules {
  readonly cfa: CfaRule;
  /** Where the caller's value of each register is. A register without a rule has not been saved. */
  readonly registers: readonly (RegisterRule | undefined)[];
  readonly returnAddressRegister: number;
  /** The caller was interrupted by a signal, so its address is exact and follows no call. */
  readonly isSignalFrame: boolean;
  /** The return address carries an AArch64 pointer authentication code in its top bits. */
  readonly isReturnAddressSigned: boolean;
}

/** A CFI row, which holds from `start` up to `end`. */
export interface FrameRow extends FrameRules {
  readonly start: Address;
  readonly end: Address;
}

/** How to compute the canonical frame address (CFA), which is the stack pointer before the call. */
export type CfaRule =
  | { readonly kind: "register"; readonly register: number; readonly offset: number }
  | { readonly kind: "expression"; readonly expression: FrameExpression };

export type RegisterRule =
  /** The value is lost, or is unchanged. */
  | { readonly kind: "undefined" | "same" }
  /** It is saved at CFA + `offset`, or is that sum. */
  | { readonly kind: "at-offset" | "is-offset"; readonly offset: number }
  | { readonly kind: "in-register"; readonly register: number }
  /** It is saved at the expression's result, or is that result. */
  | { readonly kind: "at-expression" | "is-expression"; readonly expression: FrameExpression };
