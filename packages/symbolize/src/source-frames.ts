import type { SourceFrame, SourceFunction } from "@perfloom/dwarf";

/** A `SourceFunction` that may have been decoded on another thread. Only `id` identifies it, never the object. */
export interface DecodedFunction extends Omit<SourceFunction, "declaration"> {
  readonly declaration: { readonly id: number };
}

export interface DecodedFrame extends Omit<SourceFrame, "function" | "inlinedAt"> {
  readonly function: DecodedFunction | undefined;
  readonly inlinedAt: DecodedFrame | undefined;
}
