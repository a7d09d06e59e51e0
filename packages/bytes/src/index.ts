export * from "./address.ts";
export * from "./columns.ts";
export * from "./errors.ts";
export * from "./reader.ts";
export type * from "./sections.ts";
export * from "./sources.ts";
export * from "./text.ts";
export * from "./triple-index.ts";
export * from "./writer.ts";
