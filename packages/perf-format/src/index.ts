export { type ByteSource, PerfloomError } from "@perfloom/bytes";
export type {
  AttrFlag,
  AttrRecord,
  AuxOutputHwIdRecord,
  AuxRecord,
  AuxtraceErrorRecord,
  AuxtraceInfoRecord,
  AuxtraceRecord,
  BpfEventRecord,
  BranchEntry,
  BuildIdEntry,
  BuildIdRecord,
  CallchainDeferredRecord,
  CgroupRecord,
  CommRecord,
  CounterReading,
  CounterValue,
  CpuMapRecord,
  Damage,
  EventTypeRecord,
  EventUpdateRecord,
  ExitRecord,
  FeatureRecord,
  ForkRecord,
  IdIndexRecord,
  KsymbolRecord,
  LostRecord,
  LostSamplesRecord,
  MappingRecord,
  Mmap2Record,
  MmapRecord,
  NamespacesRecord,
  PerfEvent,
  PerfEventAttr,
  PerfFeatures,
  PerfHeader,
  PerfRecord,
  ReadRecord,
  RecordBase,
  RecordOf,
  RecordSource,
  Registers,
  SampleFilter,
  SampleRecord,
  StatConfigRecord,
  StatRecord,
  StatRoundRecord,
  SwitchCpuWideRecord,
  SwitchRecord,
  TaskRecord,
  TextPokeRecord,
  ThreadMapRecord,
  ThreadRecord,
  ThrottleRecord,
  TimeConversion,
  TimeConvRecord,
  TimeRange,
  TracepointField,
  TracepointFormat,
  TracepointValue,
  TracingDataRecord,
  UnknownRecord,
} from "@perfloom/records";
export {
  BRANCH_ENTRY_SIZE,
  BranchFlag,
  BranchSample,
  CallchainContext,
  CpuMode,
  EventType,
  Feature,
  Misc,
  ReadFormat,
  RecordType,
  RegisterAbi,
  SampleField,
} from "@perfloom/records";
export { type DataSource, decodeDataSource } from "./data-source.ts";
export { describeEvent } from "./describe-event.ts";
export { ActiveFilter, createCommPredicate, createTimePredicate, expandCommNames, selectEvents } from "./filter.ts";
export { decodeAttr, encodeAttr } from "./format/attr.ts";
export { getRecordLength, recordTypeName } from "./format/framing.ts";
export { matchesGlob } from "./glob.ts";
export { isPerfData } from "./read/file-header.ts";
export { recordingOf } from "./recording-of.ts";
export { type RecordingSummary, summarize } from "./summary.ts";
export type { ReadOptions, RecordCursor, Recording, RecordingFile } from "./types.ts";
export { type PerfDataInput, readPerfData } from "./web.ts";
export type {
  EventInit,
  EventReference,
  HeaderInit,
  RecordInit,
  SampleInit,
  WritableRecord,
  WriteOptions,
} from "./write/types.ts";
export { encodePerfData, PerfDataWriter, streamPerfData } from "./write/writer.ts";
