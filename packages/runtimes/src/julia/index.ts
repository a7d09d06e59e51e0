import type { Runtime } from "../runtime.ts";

export const julia: Runtime = {
  name: "julia",
  binaryName: /^(julia$|libjulia[-.])/,
  processName: /^julia$/,
  advice: {
    missingJitDump: "Record with perfloom record -- julia ..., or set ENABLE_JITPROFILING=1 and record with -k mono",
  },
};
