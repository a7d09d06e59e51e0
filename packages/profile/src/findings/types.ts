export type FindingCode =
  | "unfinished-file"
  | "lost-samples"
  | "throttled"
  | "multiplexed"
  | "few-samples"
  | "mostly-off-cpu"
  | "idle-threads"
  | "wait-stacks-missing"
  | "wait-durations-missing"
  | "lost-switches"
  | "stack-copy-short"
  | "other-stack"
  | "stack-depth-limit"
  | "no-unwind-rules"
  | "missing-frame-pointers"
  | "mappings-missing"
  | "binary-missing"
  | "binary-changed"
  | "binary-unverified"
  | "binary-stripped"
  | "binary-spoiled"
  | "kernel-hidden"
  | "jit-no-dump"
  | "jit-wrong-clock"
  | "jit-dump-truncated"
  | "jit-unknown-inlined"
  | "source-map-rejected";

/** A reason to trust a profile less. */
export interface Finding {
  readonly code: FindingCode;
  /** The fraction of the samples that it affects, from 0 to 1. */
  readonly share: number;
  /** The cause, as a sentence without its full stop. Like `advice`, it may hold text from the recording. */
  readonly summary: string;
  /** The command or flag that fixes it. */
  readonly advice: string;
  /** For `unfinished-file`: the `code` of the parse error. */
  readonly errorCode?: string;
  /** The binary that it is about, if any. */
  readonly binary?: { readonly path: string; readonly buildId?: string };
}
