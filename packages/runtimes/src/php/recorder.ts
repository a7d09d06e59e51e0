import { findInterpreter } from "../launch/launchers.ts";
import type { RuntimeRecorder } from "../launch/runtime-recorder.ts";

const PHP_EXECUTABLE = /^php[\d.]*$/;
/** Selects the perf map. It does not enable the JIT compiler, and a PHP without one ignores it. */
const PERF_MAP_FLAGS = ["-d", "opcache.jit_debug=16"];

export const phpRecorder: RuntimeRecorder = {
  name: "php",
  commandPattern: PHP_EXECUTABLE,
  hasFramePointers: () => false,

  async prepareLaunch({ command }, _jit, context) {
    const interpreter = findInterpreter(PHP_EXECUTABLE, command, context);
    return interpreter ? { phpArguments: { index: interpreter.index, flags: PERF_MAP_FLAGS } } : {};
  },

  planLaunch: ({ command }, { phpArguments }) => ({
    command: phpArguments && command.toSpliced(phpArguments.index + 1, 0, ...phpArguments.flags),
  }),
};
