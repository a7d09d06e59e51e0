import type { JitDump, PerfMap } from "@perfloom/jitdump";
import type { Binary } from "@perfloom/records";
import { findNamespacePerfMap } from "../find/namespace-perf-map.ts";
import type { Binaries, Problem } from "../types.ts";
import { findDump } from "./dumps.ts";
import { findPerfMap } from "./perf-maps.ts";
import { createSourceReader } from "./sources.ts";

/** Finds the files that name generated code: jitdumps, perf maps, and the scripts that were compiled. */
export function localJitFiles({
  symfs,
}: {
  symfs?: string | undefined;
}): Pick<Binaries, "jitDump" | "perfMap" | "sourceText"> {
  const dumps = new Map<string, JitDump | Problem>();
  const dumpFiles = new Map<string, JitDump | Problem>();
  const maps = new Map<string, PerfMap | Problem>();
  const mapFiles = new Map<string, PerfMap | Problem>();
  return {
    jitDump: async (binary) => dumps.getOrInsertComputed(getCacheKey(binary), () => findDump(binary, symfs, dumpFiles)),
    async perfMap(binary, addresses) {
      const map = maps.getOrInsertComputed(getCacheKey(binary), () => findPerfMap(binary, symfs, mapFiles));
      if (!("problem" in map) || !symfs || !addresses) return map;
      return findNamespacePerfMap(symfs, addresses, (pid) => findPerfMap({ ...binary, pid }, symfs, mapFiles)) ?? map;
    },
    sourceText: createSourceReader(symfs),
  };
}

function getCacheKey({ path, pid, inode, mappedAt, origin }: Binary): string {
  return JSON.stringify([path, pid, inode, mappedAt, origin]);
}
