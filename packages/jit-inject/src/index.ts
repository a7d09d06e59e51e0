export { type Injection, type InjectOptions, injectJit } from "./inject.ts";
export type { Output } from "./output.ts";
export type { DumpFinder } from "./survey.ts";
