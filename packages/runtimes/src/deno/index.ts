import type { Runtime } from "../runtime.ts";
import { v8 } from "../v8/index.ts";

const useFramePointers = "Record with --call-graph fp: Deno's generated code keeps frame pointers";

export const deno: Runtime = {
  name: "deno",
  jitCompiler: v8,
  binaryName: /^deno$/,
  processName: /^deno$/,
  prefersFramePointers: true,
  advice: {
    useFramePointers,
    missingJitUnwindInfo: useFramePointers,
    missingFramePointers: "Record with --call-graph dwarf,65528",
    unknownInlinedCode:
      "Record with perfloom record -- COMMAND, or add --no-maglev-inlining,--no-baseline-batch-compilation to --v8-flags",
    missingJitDump:
      "Record with perfloom record -- COMMAND, or run deno with --v8-flags=--perf-prof,--interpreted-frames-native-stack and record with -k mono",
  },
};
