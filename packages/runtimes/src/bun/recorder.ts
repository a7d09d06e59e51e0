import { constants } from "node:fs";
import { findRuntimeProgram } from "../launch/launchers.ts";
import { omitUserVariables, type RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { canAccess, captureOutput } from "../launch/system.ts";
import { PERF_MAP_DIRECTORY } from "../side-files.ts";

export const bunRecorder: RuntimeRecorder = {
  name: "bun",
  commandPattern: /^bunx?$/,
  hasFramePointers: () => true,

  // Bun exits on an option that it does not know, so only a Bun that can be queried gets any.
  async prepareLaunch({ runtime, command }, _jit, context) {
    const path = runtime === "bun" && findRuntimeProgram("bun", command, context);
    if (!path || !canAccess(PERF_MAP_DIRECTORY, constants.W_OK)) return {};
    // In the program's directory, bunfig.toml could preload its code.
    const options = await captureOutput(path, ["-e", "0"], { cwd: "/", env: { BUN_JSC_dumpOptions: "2" } });
    return { bunWritesDump: options.includes(" useJITDump=") && options.includes(" jitDumpDirectory=") };
  },

  planLaunch: ({ env }, { bunWritesDump }) =>
    bunWritesDump
      ? { env: omitUserVariables({ BUN_JSC_useJITDump: "1", BUN_JSC_jitDumpDirectory: PERF_MAP_DIRECTORY }, env) }
      : {},

  requiredFlag: { pattern: /useJITDump=/, flag: "BUN_JSC_useJITDump=1", effect: "its JavaScript will have no names" },
};
