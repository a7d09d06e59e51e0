import { createJitFunction, type JitFunction } from "../jit-function.ts";
import type { Runtime } from "../runtime.ts";

/** A tier, a function's name, and a hash of its source. */
const JSC_NAME = /^JSC-(?:Baseline|DFG|FTL): (.*)#(\w+)$/s;

function parseJscName(codeName: string): JitFunction | undefined {
  const [, name, hash] = JSC_NAME.exec(codeName) ?? [];
  return hash ? createJitFunction("jsc", `JSC: ${name}#${hash}`, name || `(anonymous #${hash})`) : undefined;
}

const useFramePointers = "Record with --call-graph fp: Bun and its generated code keep frame pointers";

export const bun: Runtime = {
  name: "bun",
  jitCompiler: { name: "jsc", parseName: parseJscName },
  binaryName: /^bun(-profile|\.exe)?$/,
  processName: /^bun(-profile|\.exe)?$/,
  prefersFramePointers: true,
  advice: {
    useFramePointers,
    missingUnwindInfo: useFramePointers,
    missingJitUnwindInfo: useFramePointers,
    missingJitDump: "Record with perfloom record -- bun ..., or set BUN_JSC_useJITDump=1 and record with -k mono",
  },
};
