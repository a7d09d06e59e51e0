export type { CodeLines, CodeList, LineEntries, NamedCode } from "./code-list.ts";
export { correctLines, findDumpQuirks, identifyFunction, parseCodeName, resolveFrames } from "./jit-code.ts";
export type * from "./jit-compiler.ts";
export type { JitFunction } from "./jit-function.ts";
export * from "./languages.ts";
export { native } from "./native/index.ts";
export { unidentified } from "./native/unidentified.ts";
export { findRuntime, getAdvice, isRootFunction, RUNTIMES } from "./registry.ts";
export type { Runtime, RuntimeAdvice } from "./runtime.ts";
export * from "./side-files.ts";
export {
  formatAnonymousName,
  getAnonymousPosition,
  getColumnSuffix,
  getScriptPath,
  isAnonymousName,
} from "./v8/names.ts";
export { getScripts } from "./v8/scripts.ts";
export { locateSourceMap } from "./v8/source-map-url.ts";
