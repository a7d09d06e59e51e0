import type { Runtime } from "../runtime.ts";

/** A binary with no symbols, which does not reveal its compiler. */
export const unidentified: Runtime = {
  name: "unidentified",
  advice: {
    useFramePointers:
      "Record with --call-graph fp; Go keeps frame pointers, and C and C++ need -fno-omit-frame-pointer",
    missingUnwindInfo:
      "Record with --call-graph fp if it keeps frame pointers, as Go does; or else record a build with symbols and unwind tables",
  },
};
