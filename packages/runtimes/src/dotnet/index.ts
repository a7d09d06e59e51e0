import type { Runtime } from "../runtime.ts";
import { parseDotnetName } from "./names.ts";

const useFramePointers = "Record with --call-graph fp: .NET keeps frame pointers";

export const dotnet: Runtime = {
  name: "dotnet",
  jitCompiler: { name: "dotnet", parseName: parseDotnetName },
  binaryName: /^libcoreclr\.so|\.dll$/,
  processName: /^dotnet$/,
  prefersFramePointers: true,
  advice: {
    useFramePointers,
    missingJitUnwindInfo: useFramePointers,
    missingJitDump:
      "Record with perfloom record -- COMMAND, or set DOTNET_PerfMapEnabled=1 and DOTNET_PerfMapStubGranularity=2 and record with -k mono",
  },
};
