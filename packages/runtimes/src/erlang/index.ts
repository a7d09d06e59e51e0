import type { Runtime } from "../runtime.ts";

const useFramePointers = "Set ERL_FLAGS='+JPperf true' and record with --call-graph fp -k mono";

export const erlang: Runtime = {
  name: "erlang",
  binaryName: /^beam(\.\w+)*\.smp$/,
  processName: /^beam(\.\w+)*\.smp$/,
  // An Erlang process has its own stack, which begins with a return to this stub.
  rootFunction: /\bnormal_exit\b/,
  prefersFramePointers: true,
  advice: {
    useFramePointers,
    missingJitUnwindInfo: useFramePointers,
    missingJitFramePointers: useFramePointers,
    missingFramePointers: `${useFramePointers}; stacks inside the emulator also need an Erlang/OTP built with CFLAGS='-O2 -g -fno-omit-frame-pointer'`,
    missingJitDump: useFramePointers,
  },
};
