import { findRuntimeProgram } from "../launch/launchers.ts";
import { prependOptions, type RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { captureOutput } from "../launch/system.ts";
import { createV8Flags } from "../v8/recorder.ts";

/** The flags that the preloaded file sets in Node, where the reasons are given. */
const INLINING_FLAGS = ["maglev-inlining", "baseline-batch-compilation"];

export const denoRecorder: RuntimeRecorder = {
  name: "deno",
  commandPattern: /^deno$/,
  hasFramePointers: () => true,

  // Deno exits on a V8 flag that it does not know, so only a Deno that can be queried gets any.
  async prepareLaunch({ runtime, command, env }, _jit, context) {
    if (runtime !== "deno") return {};
    const path = findRuntimeProgram("deno", command, context);
    if (!path) return {};
    const flagHelp = await captureOutput(path, ["run", "--v8-flags=--help"], context);
    const flags = createV8Flags(flagHelp, [...command, env.DENO_V8_FLAGS].join(" "));
    const inliningFlags = INLINING_FLAGS.filter((flag) => flagHelp.includes(`--${flag} `));
    return flags.length > 0 ? { denoFlags: [...flags, ...inliningFlags.map((flag) => `--no-${flag}`)] } : {};
  },

  planLaunch: ({ env }, { denoFlags }) =>
    denoFlags ? { env: { DENO_V8_FLAGS: prependOptions(denoFlags, env.DENO_V8_FLAGS, ",") } } : {},

  requiredFlag: {
    pattern: /--perf[-_](basic[-_])?prof/,
    flag: "--v8-flags=--perf-prof",
    effect: "its JavaScript will have no names",
  },
};
