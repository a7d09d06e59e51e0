import type { Runtime } from "../runtime.ts";
import { cpythonTrampolines } from "./names.ts";

const useStackDumps =
  "Record with --call-graph dwarf -k mono; for the names of Python functions, run Python 3.13 or later with -X perf_jit";

export const cpython: Runtime = {
  name: "python",
  jitCompiler: cpythonTrampolines,
  binaryName: /^(lib)?python(\d[\d.]*[td]?)?($|\.so)/,
  processName: /^python[\d.]*[td]?$/,
  advice: {
    useFramePointers: "Use a Python built with CFLAGS=-fno-omit-frame-pointer, and record with --call-graph fp",
    missingFramePointers: useStackDumps,
    missingJitFramePointers: useStackDumps,
    missingJitUnwindInfo:
      "Run Python 3.13 or later with -X perf_jit instead of -X perf, and record with -k mono; Python 3.12 needs a build with frame pointers and --call-graph fp",
    missingJitDump:
      "Record with perfloom record -- COMMAND, or run Python with -X perf_jit (3.12: -X perf) and record with -k mono",
    truncatedJitDump:
      "Record again with free disk space, and let Python exit normally so that it flushes its dump: os._exit and a fatal signal do not",
  },
};
