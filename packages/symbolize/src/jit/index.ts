import type { Binaries, Problem } from "@perfloom/binaries";
import { PerfloomError } from "@perfloom/bytes";
import type { Binary } from "@perfloom/records";
import { NONE } from "@perfloom/records";
import { type CodeList, type ResolvedCode, resolveFrames, type SampledCode } from "@perfloom/runtimes";
import { demangleNative } from "../demangle.ts";
import type { CodeRange, ResolvedFrame, Resolver } from "../resolver.ts";
import { findSampledMethods, listAllCode } from "./interpreted-code.ts";

/** Names generated code: the kind `jitdump` from its dump, and the kind `anonymous` from a perf map. */
export const jitResolver: Resolver = async (binary, offsets, binaries) => {
  try {
    return await (binary.kind === "jitdump" ? resolveFromDump : resolveFromPerfMap)(binary, offsets, binaries);
  } catch (error) {
    // A dump is read on demand, and may have gone since it was indexed.
    if (!(error instanceof PerfloomError)) throw error;
    return { frames: [], problems: [{ problem: "spoiled", detail: error.message }] };
  }
};

const resolveFromDump: Resolver = async (binary, offsets, binaries) => {
  const dump = await binaries.jitDump(binary);
  if ("problem" in dump) return { frames: [], problems: [dump] };

  const sampled: SampledCode[] = [];
  const starts: number[] = [];
  const nativeSymbols = new Array<CodeRange | undefined>(offsets.length).fill(undefined);
  for (let index = 0; index < offsets.length;) {
    const load = dump.loadAtFileOffset(offsets[index]!);
    if (load === NONE) {
      index++;
      continue;
    }
    const range = { address: dump.fileOffset(load), size: dump.size(load) };
    const codeOffsets: number[] = [];
    starts.push(index);
    for (; index < offsets.length && offsets[index]! < range.address + range.size; index++) {
      codeOffsets.push(offsets[index]! - range.address);
      nativeSymbols[index] = range;
    }
    sampled.push({ func: dump.function(load), load, offsets: codeOffsets });
  }
  for (const [start, code] of findSampledMethods(dump, offsets)) {
    starts.push(start);
    sampled.push(code);
  }
  const { frames, problems } = await resolveSampledCode(sampled, listAllCode(dump), binary, binaries);
  return { frames: scatterFrames(frames, starts, offsets.length), nativeSymbols, problems };
};

const resolveFromPerfMap: Resolver = async (binary, addresses, binaries) => {
  const ownMap = await binaries.perfMap(binary, addresses);
  const map = "problem" in ownMap && binary.inheritedFrom ? await binaries.perfMap(binary.inheritedFrom) : ownMap;
  if ("problem" in map) return { frames: [], problems: [map] };

  const sampled: SampledCode[] = [];
  const starts: number[] = [];
  const nativeSymbols: (CodeRange | undefined)[] = [];
  let isAmbiguous = false;
  for (const [index, address] of addresses.entries()) {
    const func = map.functionAt(address);
    isAmbiguous ||= func === "ambiguous";
    nativeSymbols.push(typeof func === "string" ? undefined : map.findEntry(address));
    if (typeof func === "string") continue;
    sampled.push({ func, load: undefined, offsets: [0] });
    starts.push(index);
  }
  const { frames, problems } = await resolveSampledCode(sampled, map.code, binary, binaries);
  return {
    frames: scatterFrames(frames, starts, addresses.length),
    nativeSymbols,
    problems: isAmbiguous ? [REUSED_ADDRESSES, ...problems] : problems,
  };
};

function resolveSampledCode(
  sampled: readonly SampledCode[],
  code: CodeList,
  binary: Binary,
  binaries: Binaries,
): Promise<ResolvedCode> {
  const readText = (path: string, maxModifiedAt?: number) => binaries.sourceText(path, binary, maxModifiedAt);
  return resolveFrames(sampled, { code, readText, demangleNative });
}

/** An array of `length` frames, with each run of `runs` at its index in `starts`. */
function scatterFrames(
  runs: ResolvedCode["frames"],
  starts: readonly number[],
  length: number,
): (ResolvedFrame | undefined)[] {
  const frames = new Array<ResolvedFrame | undefined>(length).fill(undefined);
  for (let run = 0; run < runs.length; run++) {
    for (let index = 0; index < runs[run]!.length; index++) frames[starts[run]! + index] = runs[run]![index];
  }
  return frames;
}

const REUSED_ADDRESSES: Problem = {
  problem: "jit-no-dump",
  detail: "its perf map gives some addresses to several functions, and only a jitdump says which was there when",
};
