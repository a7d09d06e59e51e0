export { type JitFunction, parseCodeName } from "./code-names.ts";
export { JitDump, type JitUnwinding } from "./jit-dump.ts";
export { encodeJitHeader, isJitDump, jitTypeName } from "./layout.ts";
export type { LineTable, SourceLine } from "./line-table.ts";
export { PerfMap, type PerfMapEntry } from "./perf-map.ts";
export { encodeJitRecord } from "./records.ts";
export { type JitDumpReader, readJitDump } from "./stream.ts";
export type { CodeTimeline, Tenancy } from "./timeline.ts";
export type { PositionOwner, V8Origins } from "./v8-origins.ts";
