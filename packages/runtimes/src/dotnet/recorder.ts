import { existsSync } from "node:fs";
import { omitUserVariables, type RuntimeRecorder } from "../launch/runtime-recorder.ts";

export const dotnetRecorder: RuntimeRecorder = {
  name: "dotnet",
  commandPattern: /^dotnet$/,
  libraryPattern: /\/libcoreclr\.so$/,
  matchesExecutable: (path) => existsSync(`${path}.runtimeconfig.json`),
  hasFramePointers: () => true,

  planLaunch: ({ env }) => ({
    // By default .NET 10 logs whole blocks of stubs. Writing their uncommitted pages fails, which ends the dump.
    env: omitUserVariables({ DOTNET_PerfMapEnabled: "1", DOTNET_PerfMapStubGranularity: "2" }, env),
  }),

  requiredFlag: {
    pattern: /_PerfMapEnabled=[123]/,
    flag: "DOTNET_PerfMapEnabled=1",
    effect: "its methods will have no names",
  },
};
