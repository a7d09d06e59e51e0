export type { DebugSections, FrameSections, LoadedSection } from "@perfloom/bytes";
export { DebugInfo, type DebugInfoOptions } from "./debug-info.ts";
export * from "./frames/index.ts";
export type { DebugCache } from "./index-store.ts";
export type * from "./types.ts";
