import type { FrameSections, Problem } from "@perfloom/binaries";
import type { Address } from "@perfloom/bytes";
import { CallFrames } from "@perfloom/dwarf";
import type { CodeRange, ResolvedFrame, UnnamedFunction } from "./resolver.ts";
import type { DecodedFrame } from "./source-frames.ts";

export interface UnnamedLocation {
  /** Among the offsets that are being resolved. */
  readonly index: number;
  readonly address: Address;
  readonly offset: number;
  readonly source: DecodedFrame | undefined;
}

const STRIPPED: Problem = { problem: "stripped", detail: "it has no symbol for some of the sampled code" };

/** Fills in `frames` from call-frame entries, which stripping leaves, so that one unnamed function is one function. */
export function groupUnnamed(
  sections: FrameSections,
  locations: readonly UnnamedLocation[],
  frames: (ResolvedFrame | undefined)[],
  nativeSymbols: (CodeRange | undefined)[],
): Problem[] {
  const callFrames = new CallFrames(sections);
  const inStubs = (address: Address) => sections.stubs?.some(({ start, end }) => start <= address && address < end);
  let stripped = !sections.ehFrame;
  let func: UnnamedFunction | undefined;
  for (const { index, address, offset, source } of locations) {
    const start = callFrames.functionStart(address);
    const into = start === undefined || address - start > offset ? 0 : address - start;
    if (func?.startOffset !== offset - into) func = { startOffset: offset - into };
    frames[index] = { function: func, file: source?.file, line: source?.line };
    if (start !== undefined)
      nativeSymbols[index] = { address: start, size: callFrames.getFunctionEnd(address)! - start };
    // No binary has symbols for the head of a table of stubs, or for the padding that a broken stack can lead to.
    stripped ||= start !== undefined && !inStubs(address);
  }
  const parseErrors = callFrames.problems.map((detail): Problem => ({ problem: "spoiled", detail }));
  return stripped ? [STRIPPED, ...parseErrors] : parseErrors;
}
