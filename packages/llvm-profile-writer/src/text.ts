// The format: https://clang.llvm.org/docs/UsersManual.html#sample-profile-text-format
import { type FunctionSamples, formatLineKey } from "./function-samples.ts";

export function formatFunctions(functions: readonly [string, FunctionSamples][]): string {
  return functions
    .map(([name, samples]) => `${name}:${samples.total}:${samples.head}\n${formatBody(samples, " ")}`)
    .join("");
}

/** Its depth is that of inlining, which `symbolize` bounds. */
function formatBody({ lines, inlined }: FunctionSamples, indent: string): string {
  let text = "";
  for (const [key, { count, targets }] of sortByKey(lines)) {
    const calls = [...targets].sort(([, a], [, b]) => b - a).map(([callee, times]) => ` ${callee}:${times}`);
    text += `${indent}${formatLineKey(key)}: ${count}${calls.join("")}\n`;
  }
  for (const [key, callees] of sortByKey(inlined)) {
    for (const [name, samples] of callees) {
      text += `${indent}${formatLineKey(key)}: ${name}:${samples.total}\n${formatBody(samples, `${indent} `)}`;
    }
  }
  return text;
}

function sortByKey<Value>(map: Map<number, Value>): [number, Value][] {
  return [...map].sort(([a], [b]) => a - b);
}
