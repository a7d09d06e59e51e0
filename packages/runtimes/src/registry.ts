import { bun } from "./bun/index.ts";
import { cpython } from "./cpython/index.ts";
import { deno } from "./deno/index.ts";
import { dotnet } from "./dotnet/index.ts";
import { erlang } from "./erlang/index.ts";
import { go } from "./go/index.ts";
import { julia } from "./julia/index.ts";
import { jvm } from "./jvm/index.ts";
import { luajit } from "./luajit/index.ts";
import { native } from "./native/index.ts";
import { nodejs } from "./nodejs/index.ts";
import { php } from "./php/index.ts";
import { ruby } from "./ruby/index.ts";
import type { Runtime, RuntimeAdvice } from "./runtime.ts";
import { rust } from "./rust/index.ts";

/** The first match wins, in detection and in parsing names. */
export const RUNTIMES: readonly Runtime[] = [
  nodejs,
  deno,
  cpython,
  jvm,
  erlang,
  dotnet,
  bun,
  ruby,
  php,
  julia,
  luajit,
  go,
  rust,
  native,
];

let rootFunction: RegExp | undefined;

export function findRuntime(property: "binaryName" | "processName" | "linkageName", text: string): Runtime | undefined {
  return RUNTIMES.find((runtime) => runtime[property]?.test(text));
}

export function getAdvice(runtime: Runtime, topic: keyof RuntimeAdvice): string {
  return runtime.advice[topic] ?? native.advice[topic];
}

/** Whether some runtime's stacks begin in this function. */
export function isRootFunction(linkageName: string): boolean {
  rootFunction ??= new RegExp(RUNTIMES.flatMap((runtime) => runtime.rootFunction?.source ?? []).join("|"));
  return rootFunction.test(linkageName);
}
