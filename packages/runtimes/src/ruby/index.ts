import { createJitFunction } from "../jit-function.ts";
import type { Runtime } from "../runtime.ts";

const YJIT_NAME = /^\[JIT\] ([^@]*)@(.*):\d+$/s;

/** It has no recorder: --yjit-perf prints to standard output, which would corrupt a program's own. */
export const ruby: Runtime = {
  name: "ruby",
  jitCompiler: {
    name: "yjit",
    parseName(codeName) {
      const [, name, file] = YJIT_NAME.exec(codeName) ?? [];
      return file ? createJitFunction("yjit", codeName, name, file) : undefined;
    },
  },
  binaryName: /^(ruby[\d.]*$|libruby[-\d.]*\.so)/,
  processName: /^ruby[\d.]*$/,
  advice: {
    missingJitDump:
      "Run Ruby 3.3 or later with --yjit-perf, which also prints a line to standard output, and record again",
  },
};
