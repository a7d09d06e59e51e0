/** The `id` of each jitdump record, under perf's name for it. */
export const JitRecordType = {
  CODE_LOAD: 0,
  CODE_MOVE: 1,
  CODE_DEBUG_INFO: 2,
  CODE_CLOSE: 3,
  CODE_UNWINDING_INFO: 4,
} as const;

/** In `JitHeader.flags`: times are raw cycle counts, not nanoseconds on `CLOCK_MONOTONIC`. */
export const JIT_FLAG_ARCH_TIMESTAMP = 1n;

export interface JitHeader {
  readonly littleEndian: boolean;
  readonly version: number;
  /** ELF's `e_machine`. */
  readonly elfMachine: number;
  /** Padding, which V8 fills with 0xDEADBEEF. */
  readonly reserved: number;
  /** As the process saw it, so a container's inner pid. */
  readonly pid: number;
  /** Not to be relied on: V8 and CPython write wall-clock microseconds. */
  readonly time: bigint;
  readonly flags: bigint;
}

export type JitRecord = JitLoad | JitMove | JitDebugInfo | JitUnwindingInfo | JitClose | JitUnknown;

/** New code. It replaces whatever was at its addresses; no record says that code is gone. */
export interface JitLoad {
  readonly kind: "load";
  readonly time: bigint;
  readonly pid: number;
  readonly tid: number;
  /** In practice the same as `address`. */
  readonly vma: bigint;
  readonly address: bigint;
  /** Unique in the dump; a move names its load by it. */
  readonly index: bigint;
  readonly name: string;
  readonly code: Uint8Array;
}

export interface JitMove {
  readonly kind: "move";
  readonly time: bigint;
  readonly pid: number;
  readonly tid: number;
  readonly vma: bigint;
  readonly from: bigint;
  readonly to: bigint;
  readonly size: bigint;
  readonly index: bigint;
}

/** The source lines of the code that a later load puts at `address`. */
export interface JitDebugInfo {
  readonly kind: "debugInfo";
  readonly time: bigint;
  readonly address: bigint;
  readonly entries: readonly JitDebugEntry[];
  readonly inlining?: JitInlining;
}

/** It holds from its address to the next entry's. */
export interface JitDebugEntry {
  /** As written: V8 and LLVM add 0x40. */
  readonly address: bigint;
  readonly line: number;
  /** V8 writes the column here. */
  readonly discriminator: number;
  /** Empty if the writer corrupted it. */
  readonly file: string;
}

/** Inlined methods, which perfloom's JVMTI agent writes after a debug record's entries. */
export interface JitInlining {
  readonly methods: readonly JitMethod[];
  /** In ascending order. */
  readonly ranges: readonly JitInlineRange[];
}

export interface JitMethod {
  /** In the form of a load's name. */
  readonly name: string;
  readonly file: string;
  /** Its first line, or 0. */
  readonly line: number;
}

export interface JitInlineRange {
  /** Offsets in the code; `end` is one past the last byte. */
  readonly start: number;
  readonly end: number;
  /** Innermost first, ending with the compiled method itself. `method` is an index into `methods`. */
  readonly frames: readonly { readonly method: number; readonly line: number }[];
}

/** Call-frame information for the next load. */
export interface JitUnwindingInfo {
  readonly kind: "unwindingInfo";
  readonly time: bigint;
  /** `.eh_frame` and then `.eh_frame_hdr`, as if they lay after the code, at the next multiple of 8 bytes. */
  readonly data: Uint8Array;
  /** How many of those bytes are `.eh_frame_hdr`. */
  readonly headerSize: number;
  /** How many bytes of memory they take up; 0 if they are in the dump alone. */
  readonly mappedSize: number;
}

export interface JitClose {
  readonly kind: "close";
  readonly time: bigint;
}

/** A record of a type that perfloom does not know, or one too corrupt to decode. */
export interface JitUnknown {
  readonly kind: "unknown";
  readonly time: bigint;
  readonly type: number;
  readonly payload: Uint8Array;
}
