export * from "./run-counts.ts";
export * from "./summary.ts";
