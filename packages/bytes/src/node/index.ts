export * from "./atomic-write.ts";
export * from "./errors.ts";
export * from "./files.ts";
export * from "./output-target.ts";
export * from "./paths.ts";
export * from "./proc.ts";
export * from "./signals.ts";
export * from "./temporary-paths.ts";
