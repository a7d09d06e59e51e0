import type { Runtime, RuntimeAdvice } from "../runtime.ts";

const JIT_FRAME_POINTERS = "Make the JIT compiler keep frame pointers, and record with --call-graph fp";

const advice: RuntimeAdvice = {
  missingFramePointers: "Record with --call-graph dwarf, or build that code with -fno-omit-frame-pointer",
  missingUnwindInfo:
    "Build it with -fasynchronous-unwind-tables (assembly needs .cfi directives), or build with -fno-omit-frame-pointer and record with --call-graph fp",
  missingJitFramePointers: JIT_FRAME_POINTERS,
  missingJitUnwindInfo: JIT_FRAME_POINTERS,
  useFramePointers: "Build with -fno-omit-frame-pointer and record with --call-graph fp",
  stripped:
    "Install its debug symbols, pass them with --debug-dir DIR, or set DEBUGINFOD_URLS; if there are none, record a build that is not stripped",
  missingJitDump:
    "Enable the JIT compiler's perf support, so that it writes a jitdump or /tmp/perf-PID.map, and record with -k mono",
  unknownInlinedCode: "Give V8 the flags --no-maglev-inlining --no-baseline-batch-compilation, and record again",
  truncatedJitDump: "Record again with free disk space, and let the program exit normally so that it flushes its dump",
};

/** C, C++, and all code that no other runtime claims. */
export const native = {
  name: "native",
  // In C libraries, the loader and Android.
  rootFunction:
    /^(_?start|_*libc_start_(call_)?main.*|start_thread|_*(GI_*)?clone3?|_dl_start.*|_dl_init|.*__(pthread_start|start_thread).*)$/,
  advice,
} satisfies Runtime;
