import { findRuntimeProgram } from "../launch/launchers.ts";
import { prependOptions, type RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { captureOutput } from "../launch/system.ts";

const QUERY_ARGUMENTS = ["+S", "1", "-noinput", "-eval", "io:write(catch erlang:system_info(emu_flavor)), halt()."];

export const erlangRecorder: RuntimeRecorder = {
  name: "erlang",
  commandPattern: /^(erl|escript|rebar3|elixir|iex|mix|beam(\.\w+)*\.smp)$/,
  hasFramePointers: () => true,

  // An emulator without the JIT compiler exits on +JPperf.
  async prepareLaunch({ runtime, command }, _jit, context) {
    const path = runtime === "erlang" && findRuntimeProgram("erl", command, context);
    if (!path) return {};
    // The user's flags could start the application.
    const env = { ...context.env, ERL_AFLAGS: "", ERL_FLAGS: "", ERL_ZFLAGS: "" };
    return { erlangHasJit: /\bjit$/.test(await captureOutput(path, QUERY_ARGUMENTS, { ...context, env })) };
  },

  planLaunch: ({ env }, { erlangHasJit }) =>
    erlangHasJit ? { env: { ERL_AFLAGS: prependOptions(["+JPperf true"], env.ERL_AFLAGS) } } : {},

  requiredFlag: { pattern: /[+-]JPperf/, flag: "+JPperf true", effect: "its functions will have no names" },
};
