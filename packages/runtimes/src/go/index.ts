import type { Runtime } from "../runtime.ts";

const useFramePointers = "Record with --call-graph fp: Go keeps frame pointers, and switches stacks";

export const go: Runtime = {
  name: "go",
  linkageName: /^(runtime\.[a-zA-Z(]|main\.main$)/,
  rootFunction: /^runtime\.(goexit|mcall|mstart|morestack|rt0_go)/,
  prefersFramePointers: true,
  advice: {
    useFramePointers,
    missingUnwindInfo: useFramePointers,
    missingFramePointers:
      "Build its C code with CGO_CFLAGS='-O2 -g -fno-omit-frame-pointer', and give its assembly functions a frame",
    stripped: "Build it without -ldflags='-s -w', do not strip it, and record again",
  },
};
