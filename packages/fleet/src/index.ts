export * from "./query.ts";
export * from "./read/load.ts";
export * from "./read/summarize.ts";
export { SCHEMA_VERSION } from "./storage/schema.ts";
export * from "./write/compact.ts";
export * from "./write/export.ts";
