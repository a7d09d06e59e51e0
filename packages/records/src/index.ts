export * from "./binary.ts";
export * from "./columns.ts";
export * from "./diagnostics.ts";
export * from "./jitdump.ts";
export * from "./perf/index.ts";
export * from "./profile.ts";
export * from "./tables.ts";
export * from "./wall-time.ts";
