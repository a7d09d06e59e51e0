import { UNKNOWN_INLINED_FUNCTION } from "@perfloom/records";
import { getAdvice } from "@perfloom/runtimes";
import type { FindingContext } from "./context.ts";
import type { Finding } from "./types.ts";

/** Most Node programs spend some time in small inlined helpers that were never compiled on their own. */
const MIN_FRACTION = 0.05;

/** Finds the samples in inlined code whose function V8's jitdump does not identify. */
export function checkUnknownInlining(context: FindingContext): Finding[] {
  const { profile, sampleCount } = context;
  const { samples, stacks, locations, frames, functions } = profile;
  const unknownFunction = functions.linkageName.indexOf(UNKNOWN_INLINED_FUNCTION);
  if (unknownFunction < 0) return [];
  let count = 0;
  for (let row = 0; row < samples.length; row++) {
    const func = frames.function[locations.frame[stacks.location[samples.stack[row]!]!]!]!;
    if (functions.linkageName[func] === UNKNOWN_INLINED_FUNCTION) count += samples.count[row]!;
  }
  const share = count / sampleCount;
  if (!(share >= MIN_FRACTION)) return [];
  const advice = getAdvice(context.getRuntime(functions.binary[unknownFunction]!), "unknownInlinedCode");
  const summary = "Inlined JavaScript has no names, as V8's jitdump does not identify its functions";
  return [{ code: "jit-unknown-inlined", share, summary, advice }];
}
