export * from "./recording.ts";
export * from "./trace.ts";
export * from "./vendors.ts";
