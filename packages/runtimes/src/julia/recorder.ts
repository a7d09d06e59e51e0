import { rmdir } from "node:fs/promises";
import { dirname } from "node:path";
import { omitUserVariables, type RuntimeRecorder } from "../launch/runtime-recorder.ts";

const LLVM_DUMP_PATH = /\/\.debug\/jit\/llvm-IR-jit-[^/]+\/[^/]+$/;

export const juliaRecorder: RuntimeRecorder = {
  name: "julia",
  commandPattern: /^julia$/,
  hasFramePointers: () => false,

  // Without JITDUMPDIR, LLVM writes under the home directory.
  planLaunch: ({ runtime, env }, { folder, gather }) =>
    runtime === "julia" && gather
      ? { env: omitUserVariables({ ENABLE_JITPROFILING: "1", JITDUMPDIR: folder }, env) }
      : {},

  requiredFlag: {
    pattern: /ENABLE_JITPROFILING=1/,
    flag: "ENABLE_JITPROFILING=1",
    effect: "its compiled functions will have no names",
  },
};

/** Removes the three directories that LLVM created for the dump at `dumpPath`, if they are empty. */
export async function removeEmptyDumpDirectories(dumpPath: string): Promise<void> {
  if (!LLVM_DUMP_PATH.test(dumpPath)) return;
  for (let level = 0, path = dirname(dumpPath); level < 3; level++, path = dirname(path)) {
    await rmdir(path).catch(() => {});
  }
}
