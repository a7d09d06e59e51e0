export { type AttachOptions, attachAgent } from "./attach.ts";
export { type BuildOptions, buildAgent } from "./build.ts";
export { jvmOptions } from "./options.ts";
