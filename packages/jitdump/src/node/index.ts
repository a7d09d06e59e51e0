export { indexJitDump, openJitDump, readPerfMap } from "./files.ts";
export { type JitCode, JitDumpWriter, type JitDumpWriterOptions } from "./writer.ts";
