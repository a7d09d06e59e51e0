export * from "./read.ts";
export { type DecodeOptions, readPerfloom, toPerfloom } from "./saved/codec.ts";
export { FORMAT_VERSION } from "./saved/upgrade.ts";
