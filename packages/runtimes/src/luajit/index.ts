import { createJitFunction, type JitFunction } from "../jit-function.ts";
import type { Runtime } from "../runtime.ts";

/** A trace's number, and the script and line where it starts. */
const TRACE_NAME = /^TRACE_\d+::(.*):(\d+)$/s;

/** Traces that start on one line are one function, as their numbers differ from run to run. */
function parseTraceName(codeName: string): JitFunction | undefined {
  const [, file, line] = TRACE_NAME.exec(codeName) ?? [];
  if (!file) return undefined;
  const name = `(trace ${file.slice(file.lastIndexOf("/") + 1)}:${line})`;
  return { ...createJitFunction("luajit", `TRACE::${file}:${line}`, name, file), line: Number(line) };
}

const acceptMissingCallers = "LuaJIT's traces have no callers on the native stack; use jit.p for Lua stacks";

/** It has no recorder: a build either always writes a perf map, or cannot. */
export const luajit: Runtime = {
  name: "luajit",
  jitCompiler: { name: "luajit", parseName: parseTraceName },
  binaryName: /^(luajit(-[\w.~-]+)?$|libluajit-)/,
  processName: /^luajit/,
  advice: {
    missingJitUnwindInfo: acceptMissingCallers,
    missingJitFramePointers: acceptMissingCallers,
    missingJitDump: "Build LuaJIT with make XCFLAGS=-DLUAJIT_USE_PERFTOOLS, and record again",
  },
};
