import { type Context, captureOutput } from "../launch/system.ts";
import { createV8Flags } from "../v8/recorder.ts";

// V8 buffers its dump, so Ctrl-C loses the last functions, often the hottest. The perf map has their names.
export const SIDE_FILE_FLAGS = ["--perf-prof", "--perf-basic-prof"];

export const NODE_EXECUTABLE = /^node(js)?(-?\d+)?$/;
export const PERMISSION_FLAG = /--(experimental-)?permission(?![\w-])/;

/** Flags for the command line of the Node at `path`, with which it needs no writable working directory. */
export async function queryV8Flags(path: string, userFlags: string, { cwd, env }: Context): Promise<string[]> {
  const flagHelp = await captureOutput(path, ["--v8-options"], { cwd, env: { ...env, NODE_OPTIONS: "" } });
  return createV8Flags(flagHelp, userFlags);
}
