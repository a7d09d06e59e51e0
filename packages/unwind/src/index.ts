export type { FrameSections } from "@perfloom/dwarf";
export { CodeRules } from "./code-rules.ts";
export type { CodeReader } from "./machine-code.ts";
export type * from "./types.ts";
export { Unwinder } from "./unwinder.ts";
