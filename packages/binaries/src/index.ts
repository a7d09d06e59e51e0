export type { DebugSections, FrameSections, LoadedSection } from "@perfloom/bytes";
export { type CacheOptions, type CacheUsage, clearCache, getCacheUsage } from "./cache/directory.ts";
export { type DebugDescriptor, describeDebugSections, openDebugSections } from "./image/debug-descriptor.ts";
export { saveScripts } from "./jit/saved-scripts.ts";
export { localBinaries } from "./local-binaries.ts";
export type { LocalBinariesOptions } from "./options.ts";
export { isProblem } from "./problems.ts";
export type * from "./types.ts";
