export * from "./compare.ts";
export * from "./paths.ts";
export * from "./read.ts";
