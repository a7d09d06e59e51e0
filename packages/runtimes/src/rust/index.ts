import type { Runtime } from "../runtime.ts";

const useFramePointers = "Build with RUSTFLAGS='-C force-frame-pointers=yes' and record with --call-graph fp";

export const rust: Runtime = {
  name: "rust",
  // The v0 mangling, and the legacy one with its hash.
  linkageName: /^_R[CIMNXY]|^_ZN.*17h[0-9a-f]{16}E/,
  advice: {
    useFramePointers,
    missingFramePointers: "Record with --call-graph dwarf, or build with RUSTFLAGS='-C force-frame-pointers=yes'",
    missingUnwindInfo: "Build with RUSTFLAGS='-C force-unwind-tables=yes' and record again",
    stripped:
      "Build it with strip = false in its Cargo profile and record again, or pass its symbols with --debug-dir DIR",
  },
};
