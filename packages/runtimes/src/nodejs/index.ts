import type { Runtime } from "../runtime.ts";
import { v8 } from "../v8/index.ts";

const useFramePointers = "Record with --call-graph fp: Node and its generated code keep frame pointers";
/** V8 keeps frame pointers, but not every library that is linked into Node does. */
const useStackDumps = "Record with --call-graph dwarf,65528";

export const nodejs: Runtime = {
  name: "node",
  jitCompiler: v8,
  binaryName: /^(node(js)?(-?\d+)?$|libnode\.so)/,
  processName: /^node(js)?\b/,
  prefersFramePointers: true,
  advice: {
    useFramePointers,
    missingUnwindInfo: useFramePointers,
    missingJitUnwindInfo: useFramePointers,
    missingJitFramePointers: useStackDumps,
    missingFramePointers: useStackDumps,
    missingJitDump:
      "Record with perfloom record -- COMMAND, or start node with --perf-prof --interpreted-frames-native-stack and record with -k mono",
    unknownInlinedCode:
      "Record with perfloom record -- COMMAND, or start node with --no-maglev-inlining --no-baseline-batch-compilation",
    truncatedJitDump:
      "Record again with free disk space, and let Node exit normally so that it flushes its dump: call process.exit() on SIGINT and SIGTERM",
  },
};
