import { createJitFunction } from "../jit-function.ts";
import type { Runtime } from "../runtime.ts";
import { isJavaMethod } from "./names.ts";

const useFramePointers = "Start the JVM with -XX:+PreserveFramePointer and record with --call-graph fp";

export const jvm: Runtime = {
  name: "java",
  jitCompiler: {
    name: "jvm",
    parseName: (codeName) => (isJavaMethod(codeName) ? createJitFunction("jvm", codeName) : undefined),
    loadFrameResolver: async () => (await import("./frames.ts")).resolveJvmFrames,
  },
  binaryName: /^libjvm\.so/,
  processName: /^java$/,
  prefersFramePointers: true,
  advice: {
    useFramePointers: `${useFramePointers}; interpreted methods then have no names`,
    missingJitFramePointers: useFramePointers,
    missingUnwindInfo: useFramePointers,
    missingJitUnwindInfo: useFramePointers,
    missingFramePointers: "Start the JVM with -XX:+PreserveFramePointer and record with --call-graph dwarf,65528",
    missingJitDump:
      "Record with perfloom record -- COMMAND, which loads its agent through JAVA_TOOL_OPTIONS; if the JVM is running, or its launcher clears the environment, use perfloom record -p PID",
  },
};
