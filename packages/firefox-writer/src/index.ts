// The processed profile format: https://github.com/firefox-devtools/profiler/blob/main/src/types/profile.ts
import { estimateSamplingInterval } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { CATEGORIES } from "./categories.ts";
import { createComputedColumn, serializeJson } from "./json.ts";
import { getLibraries } from "./libraries.ts";
import { createSharedTables, type StringTable } from "./shared-tables.ts";
import { getCpuUnit, MARKER_SCHEMAS, ThreadWriter } from "./thread-writer.ts";
import { generateTracks, getTimeline, selectTrackEvents } from "./tracks.ts";

export { getLibraries, type Library } from "./libraries.ts";

/** The profiler upgrades older versions. This one has shared tables and embedded source, and Perfetto imports it too. */
const PROCESSED_VERSION = 64;
const GECKO_VERSION = 24;

/** A symbolized profile as the Firefox Profiler's JSON, in chunks. Load the profile with its timeline. */
export function toFirefoxChunks(profile: Profile): Iterable<string> {
  const libraries = getLibraries(profile);
  const strings: StringTable = new Map();
  const { tables, stackRows } = createSharedTables(profile, libraries, strings);
  const timeline = getTimeline(profile);
  const trackEvents = selectTrackEvents(profile);
  const writer = new ThreadWriter(profile, timeline, stackRows, strings);
  const stringArray = [...strings.keys()];
  return serializeJson({
    meta: createMeta(profile, trackEvents[0]!),
    libs: profile.binaries.map(({ path, buildId, origin }, row) => {
      const { debugName, breakpadId } = libraries[row]!;
      const arch = origin?.arch ?? "";
      return { arch, name: debugName, path, debugName, debugPath: path, breakpadId, codeId: buildId ?? null };
    }),
    shared: { stringArray: createComputedColumn(stringArray.length, (index) => stringArray[index]), ...tables },
    threads: generateTracks(profile, timeline, trackEvents).map((track) => writer.createThread(track)),
  });
}

function createMeta(profile: Profile, primaryEvent: number) {
  const { recordings, threads, events } = profile;
  return {
    version: GECKO_VERSION,
    preprocessedProfileVersion: PROCESSED_VERSION,
    interval: estimateSamplingInterval(profile) / 1e6,
    startTime: recordings[0]!.startTime ?? 0,
    processType: 0,
    product: threads.findLast(({ pid }) => pid === threads[0]!.pid)?.processName || "perfloom",
    importedFrom: "perfloom",
    stackwalk: 1,
    symbolicated: true,
    symbolicationNotSupported: true,
    sourceCodeIsNotOnSearchfox: true,
    categories: CATEGORIES,
    markerSchema: MARKER_SCHEMAS,
    sampleUnits: { time: "ms", eventDelay: "ms", threadCPUDelta: getCpuUnit(events[primaryEvent]) ?? "ns" },
  };
}
