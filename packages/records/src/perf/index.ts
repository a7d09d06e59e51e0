export * from "./attr.ts";
export * from "./constants.ts";
export * from "./event-names.ts";
export * from "./header.ts";
export * from "./records.ts";
export * from "./sample.ts";
