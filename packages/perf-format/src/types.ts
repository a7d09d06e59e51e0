/// <reference lib="esnext.disposable" preserve="true" />
import type { Damage, PerfHeader, PerfRecord, RecordingFile, SampleFilter, SampleRecord } from "@perfloom/records";

export type { RecordingFile };

export interface ReadOptions {
  /** `"time"` by default. A recording whose records have no times is always read in file order. */
  order?: "time" | "file";
  /**
   * Whether to hold a sample back until its deferred user callchain arrives, and give it with the
   * whole chain in place of that record. On by default.
   */
  joinCallchains?: boolean;
  /** Drops samples, and no other records. */
  filter?: SampleFilter;
  /** Lets `filter` also drop the kernel's records of other processes, threads and times. */
  filterAllRecords?: boolean;
}

export interface Recording extends AsyncDisposable {
  /** What to call it in messages. */
  readonly name: string;
  readonly header: PerfHeader;
  readonly file: RecordingFile | undefined;
  /** Whether it can be read more than once. */
  readonly seekable: boolean;
  /** What could not be read so far. It is complete once the records have been read to the end. */
  readonly damage: readonly Damage[];
  /** How far the latest reading has come. A stream has no total. */
  readonly progress: { readonly bytesRead: number; readonly totalBytes: number | undefined };
  /** How many compressed records the latest reading has decompressed, by type. They are not emitted. */
  readonly compressedRecords: Readonly<Record<number, number>>;

  /** Every record, as an object that is the caller's to keep. */
  records(options?: ReadOptions): AsyncGenerator<PerfRecord, void>;
  /** The samples alone. One that reads a group is given once for each member that changed, with that member's period. */
  samples(options?: ReadOptions): AsyncGenerator<SampleRecord, void>;
  /**
   * Every record, with nothing allocated for it. The same cursor is given each time that more
   * records are ready:
   *
   *     for await (const cursor of recording.cursors()) while (cursor.next()) use(cursor.type);
   */
  cursors(options?: ReadOptions): AsyncGenerator<RecordCursor, void>;
  /** Releases the stream or temporary file behind the recording, as `await using` does. */
  close(): Promise<void>;
}

/**
 * The current record, valid until `next` is called or the loop over `cursors` goes on; awaiting
 * in between is fine. Fields named `…At` are byte offsets into `view` and `bytes`, which may be
 * other objects after each `next`.
 */
export interface RecordCursor {
  /** Moves to the next record. False means that the loop over `cursors` has to go on. */
  next(): boolean;
  /** The record as an object. One that is too short for its type has the kind `unknown`. */
  record(): PerfRecord;
  /** The record's bytes, with its header and any payload that trails it. A view, not a copy. */
  raw(): Uint8Array;
  /** Of the samples of `event` so far in the filter's time ranges, the fraction that its `pid`, `tid` and `comm` kept. */
  getKeptFraction(event: number): number;

  readonly view: DataView;
  readonly bytes: Uint8Array;
  readonly littleEndian: boolean;
  readonly start: number;
  readonly end: number;

  /** A `RecordType`. */
  readonly type: number;
  readonly misc: number;
  /** An index into `header.events`. */
  readonly event: number;
  /** The thread that was running, and its CPU; -1 where the record does not say. */
  readonly pid: number;
  readonly tid: number;
  readonly cpu: number;
  /**
   * `Number(nanoseconds)`, or 0 without a time. That is exact for a clock's first 104 days, and
   * later rounds just as `Number(jitdumpTime)` does. Records are ordered by their exact times.
   */
  readonly time: number;
  /** The exact time's halves, unsigned. */
  readonly timeHigh: number;
  readonly timeLow: number;

  // The rest holds for samples only.

  /** -1 without an ip. */
  readonly ipAt: number;
  /** The ip's halves, unsigned; 0 without an ip. */
  readonly ipHigh: number;
  readonly ipLow: number;

  /** What the sample costs: one event's period or, if it reads counters, each non-zero delta. */
  readonly costCount: number;
  readonly costEvents: Int32Array;
  readonly costPeriods: Float64Array;
  /** For how many nanoseconds so far the counters were enabled and running; 0 unless the sample reads that. */
  readonly timeEnabled: number;
  readonly timeRunning: number;

  /** 64-bit entries, innermost first, with the `CallchainContext` markers. */
  readonly callchainAt: number;
  readonly callchainLength: number;

  /** The raw data, such as a tracepoint's fields. It holds only if the event records `SampleField.RAW`. */
  readonly rawOffset: number;
  readonly rawSize: number;

  /** Entries of `BRANCH_ENTRY_SIZE` bytes, newest first: from at 0, to at 8. */
  readonly branchesAt: number;
  readonly branchCount: number;
  /** `hw_idx`, or -1. */
  readonly branchIndex: number;
  /** The flags of entry number `entry`, laid out as `BranchFlag` says in either byte order. */
  branchFlags(entry: number): number;

  /** A `RegisterAbi`; 0 if the sample has no user registers. */
  readonly registersAbi: number;
  /** A 64-bit value for each bit of `registersMask`, the lowest first. */
  readonly registersAt: number;
  readonly registerCount: number;
  readonly registersMask: bigint;

  /** The valid part of the user stack dump. */
  readonly stackAt: number;
  readonly stackSize: number;
}
