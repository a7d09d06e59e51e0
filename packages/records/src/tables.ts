import type { Columns } from "./columns.ts";

const INT_KEY = { type: "int32", merge: "key" } as const;
const SUM = { type: "float64", merge: "sum" } as const;

/**
 * The columns of a `Profile`'s tables, each table after those that it refers to. The tables' types follow from this.
 * Saved profiles hold these columns, so a change here needs an upgrader in `@perfloom/profile-io`.
 */
export const PROFILE_TABLES = {
  /** A function's inlined copies and its `.cold`, `.isra` and `.part` pieces share one row. */
  functions: {
    /** For people: demangled, or `binary+0xoffset` where no name can be proven. A key only if `linkageName` is empty. */
    name: { type: "text", merge: "key" },
    /** As the linker or runtime knows it; empty exactly when the function is unnamed. */
    linkageName: { type: "text", merge: "key" },
    binary: { ...INT_KEY, target: "binaries" },
    /** Where it is declared, or `NONE`. */
    file: { ...INT_KEY, target: "files", isOptional: true },
    /** Where it is declared, or 0. */
    line: { type: "int32", merge: "first" },
  },

  /** A position in a function's source. */
  frames: {
    function: { ...INT_KEY, target: "functions" },
    /** Not always the function's own file; `NONE` if unknown. */
    file: { ...INT_KEY, target: "files", isOptional: true },
    /** 0 if unknown. */
    line: INT_KEY,
    /** As DWARF gives it, undecoded. */
    discriminator: INT_KEY,
    /** The call that this code was inlined at, which is an earlier row, or `NONE`. */
    inlinedAt: { ...INT_KEY, target: "frames", isOptional: true },
  },

  /** A contiguous piece of machine code: an ELF symbol, or one load of JIT code. */
  nativeSymbols: {
    binary: { ...INT_KEY, target: "binaries" },
    /** Counted like `locations.address`. */
    start: { type: "float64", merge: "key" },
    size: { type: "float64", merge: "key" },
  },

  /**
   * A position in machine code. A caller's is one byte before its return address, inside the call.
   * An imported frame with no address is a location at offset 0 of a binary of the kind `unknown`.
   */
  locations: {
    binary: { ...INT_KEY, target: "binaries" },
    /** See `BinaryKind`. */
    offset: { type: "float64", merge: "key" },
    /** The ELF address (low 53 bits), as `objdump` shows it. It is the offset until the binary is found. */
    address: { type: "float64", merge: "first" },
    /** The innermost frame. `NONE` before `symbolize`, and never after. */
    frame: { ...INT_KEY, target: "frames", isOptional: true },
    /** The code that holds it, or `NONE`. */
    nativeSymbol: { type: "int32", merge: "max", target: "nativeSymbols", isOptional: true },
  },

  /** Stacks as a tree, so that one index stands for a whole stack. */
  stacks: {
    /** The caller's stack, which is an earlier row, or `NONE`. */
    parent: { ...INT_KEY, target: "stacks", isOptional: true },
    location: { ...INT_KEY, target: "locations" },
  },

  /** One row for each distinct event, thread and stack. */
  samples: {
    event: { ...INT_KEY, target: "events" },
    thread: { ...INT_KEY, target: "threads" },
    stack: { ...INT_KEY, target: "stacks" },
    count: SUM,
    /** The sum of the periods, which is the cost. */
    period: SUM,
  },

  /** Taken branches, from branch records: one row for each distinct pair of locations. */
  branches: {
    from: { ...INT_KEY, target: "locations" },
    to: { ...INT_KEY, target: "locations" },
    /** A `BranchKind`. `symbolize` tells it from the binaries. */
    kind: { type: "int32", merge: "max" },
    count: SUM,
    /** How many of them the hardware marked as mispredicted, and as predicted. Some marks neither. */
    mispredicted: SUM,
    predicted: SUM,
  },

  /**
   * Code that ran straight through between two taken branches. Both ends are locations in one binary.
   * `symbolize` adds a location wherever a source line starts in the functions that ranges lie in.
   */
  ranges: {
    first: { ...INT_KEY, target: "locations" },
    /** The branch instruction that ends the range, which ran too. */
    last: { ...INT_KEY, target: "locations" },
    count: SUM,
    /** The cycles spent in `timedCount` of those runs. */
    cycles: SUM,
    timedCount: SUM,
  },

  /** One row for each sample that was taken, recording after recording, and in time order within each. */
  timeline: {
    /** In nanoseconds from the `timeOrigin` of its thread's recording. */
    time: { type: "float64", merge: "first" },
    /** -1 if it was not recorded. */
    cpu: { type: "int32", merge: "first" },
    /** Its part of the `period` of its row of `samples`. */
    weight: { type: "float64", merge: "first" },
    sample: { type: "int32", merge: "first", target: "samples", isOwner: true },
  },

  /** The intervals in which threads ran, waited for a CPU or were blocked. */
  threadStates: {
    thread: { type: "int32", merge: "first", target: "threads", isOwner: true },
    /** Counted like `timeline.time`. */
    start: { type: "float64", merge: "first" },
    end: { type: "float64", merge: "first" },
    /** A `ThreadState`. */
    state: { type: "int32", merge: "first" },
  },

  /** The text of source files, where it was embedded. */
  sources: {
    file: { ...INT_KEY, target: "files", isOwner: true },
    /** The build that was made from this text, as two builds may differ in a file. */
    binary: { ...INT_KEY, target: "binaries", isOwner: true },
    text: { type: "text", merge: "first" },
  },

  /** The bytes of native symbols, where they were embedded. */
  machineCode: {
    nativeSymbol: { ...INT_KEY, target: "nativeSymbols", isOwner: true },
    bytes: { type: "bytes", merge: "first" },
  },
} as const satisfies Record<string, Columns>;

export type TableName = keyof typeof PROFILE_TABLES;

/** The tables that a profile has only if they were requested. */
export const OPTIONAL_TABLES = ["timeline", "threadStates", "sources", "machineCode"] as const satisfies TableName[];
