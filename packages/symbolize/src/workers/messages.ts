import type { DebugDescriptor } from "@perfloom/binaries";
import type { FrameColumns } from "./frame-columns.ts";

/** The arguments of `DebugInfo.definesFunction`. */
export type DefinitionQuery = readonly [address: number, symbolName: string];

/** Pure functions of their input, so that it never matters which thread runs one. */
export type Job =
  | { readonly kind: "lookup"; readonly session: number; readonly addresses: Float64Array }
  | { readonly kind: "definitions"; readonly session: number; readonly queries: readonly DefinitionQuery[] }
  | { readonly kind: "demangle"; readonly names: readonly string[] };

export interface JobResults {
  readonly lookup: FrameColumns;
  readonly definitions: readonly boolean[];
  readonly demangle: readonly string[];
}

/** A session is the DWARF of one binary, which a worker keeps decoded between jobs. */
export type SessionMessage =
  | {
      readonly kind: "open";
      readonly session: number;
      readonly descriptor: DebugDescriptor;
      readonly codeAtZero: boolean;
    }
  | { readonly kind: "close"; readonly session: number };

export interface JobMessage {
  readonly kind: "job";
  readonly id: number;
  readonly job: Job;
  /** A job may be offered to several threads, and the first to claim it runs it. */
  readonly claim: Int32Array;
}

export interface ResultMessage {
  readonly id: number;
  /** Undefined if the job is left to the main thread. */
  readonly result: JobResults[keyof JobResults] | undefined;
}

export function createClaim(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}

/** True for the first caller only, on whichever thread. */
export function tryClaim(claim: Int32Array): boolean {
  return Atomics.exchange(claim, 0, 1) === 0;
}
