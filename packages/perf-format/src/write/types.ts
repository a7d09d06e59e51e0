import type {
  BranchEntry,
  BuildIdEntry,
  CounterValue,
  PerfEvent,
  PerfEventAttr,
  PerfFeatures,
  PerfRecord,
  Registers,
  SampleRecord,
} from "@perfloom/records";

/** An event, its index or its name. The first event is the default. */
export type EventReference = PerfEvent | number | string;

export interface EventInit {
  /** `cpu-clock` by default. A standard name also sets the attr's type and config. */
  name?: string;
  /** Without `sampleType`, that and the masks and formats that go with it follow from the samples. */
  attr?: Partial<PerfEventAttr>;
  ids?: bigint[];
}

/** A `PerfHeader` will do, and so will any part of one. */
export interface HeaderInit {
  littleEndian?: boolean;
  events?: readonly EventInit[];
  buildIds?: readonly (Pick<BuildIdEntry, "id" | "path"> & Partial<BuildIdEntry>)[];
  features?: PerfFeatures;
}

export interface SampleInit
  extends Partial<Omit<SampleRecord, "event" | "branches" | "read" | "userRegisters" | "interruptRegisters">> {
  kind: "sample";
  event?: EventReference;
  branches?: Partial<BranchEntry>[];
  read?: {
    timeEnabled?: bigint;
    timeRunning?: bigint;
    values: (Partial<Omit<CounterValue, "event">> & { event?: EventReference })[];
  };
  userRegisters?: Omit<Registers, "abi"> & { abi?: number };
  interruptRegisters?: Omit<Registers, "abi"> & { abi?: number };
}

type Loose<Record> = Record extends { kind: infer Kind }
  ? { kind: Kind; event?: EventReference } & Partial<Omit<Record, "event">>
  : never;

/** A record, of which all but `kind` may be left out: numbers are then 0, and `cpuMode` is `USER`. */
export type RecordInit = SampleInit | Loose<Exclude<PerfRecord, SampleRecord>>;

/** Bytes are one whole record, as `cursor.raw()` gives it, and are copied as they are. */
export type WritableRecord = RecordInit | Uint8Array;

export interface WriteOptions {
  /** By default, that of the recording which the records were read from. */
  header?: HeaderInit;
  /** `"file"` by default. */
  layout?: "file" | "pipe";
  /** By default the header's byte order, or else little-endian. */
  littleEndian?: boolean;
  /** Whether to compress the records with zstd, which needs Node. By default, whether the header is of a compressed recording. */
  compress?: boolean;
}
