export { isJitMarker } from "@perfloom/jitdump";
export { type JitCode, JitSpace } from "./jit-space.ts";
