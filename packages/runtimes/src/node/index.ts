export { removeEmptyDumpDirectories } from "../julia/recorder.ts";
export { openSideFile, saveCopy } from "../launch/file-copy.ts";
export type * from "../launch/runtime-recorder.ts";
export { type Context, captureOutput, findProgram, isAtLeast, resolvePath } from "../launch/system.ts";
export { removeEmptyLogs } from "../v8/recorder.ts";
export { inspectCommand, inspectDescendants, inspectProcess, listDescendants } from "./program.ts";
export { findRuntimeByName, getRuntimeRecorder, RUNTIME_RECORDERS } from "./registry.ts";
