import { basename } from "node:path";
import { bunRecorder } from "../bun/recorder.ts";
import { cpythonRecorder } from "../cpython/recorder.ts";
import { denoRecorder } from "../deno/recorder.ts";
import { dotnetRecorder } from "../dotnet/recorder.ts";
import { erlangRecorder } from "../erlang/recorder.ts";
import { goRecorder } from "../go/recorder.ts";
import { juliaRecorder } from "../julia/recorder.ts";
import { jvmRecorder } from "../jvm/recorder.ts";
import type { Program, RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { nodeRecorder } from "../nodejs/recorder.ts";
import { phpRecorder } from "../php/recorder.ts";

export const RUNTIME_RECORDERS: readonly RuntimeRecorder[] = [
  nodeRecorder,
  denoRecorder,
  jvmRecorder,
  cpythonRecorder,
  dotnetRecorder,
  erlangRecorder,
  bunRecorder,
  phpRecorder,
  juliaRecorder,
  goRecorder,
];

/** Undefined for native code. */
export function getRuntimeRecorder({ runtime }: Program): RuntimeRecorder | undefined {
  return RUNTIME_RECORDERS.find(({ name }) => name === runtime);
}

/** The runtime that an executable or library belongs to, judged by its name alone. */
export function findRuntimeByName(path: string): RuntimeRecorder | undefined {
  return RUNTIME_RECORDERS.find(({ commandPattern, libraryPattern }) => {
    return commandPattern?.test(basename(path)) || libraryPattern?.test(path);
  });
}
