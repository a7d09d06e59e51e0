import { decodeText } from "@perfloom/bytes";
import { Feature, type PerfEventAttr, type PerfFeatures } from "@perfloom/records";
import { decodeAttr, encodeAttr } from "./attr.ts";
import { type Codec, list, sizedText, struct, u32, u64, u64Number } from "./codec.ts";

const capabilities = list(u32, struct({ name: sizedText, value: sizedText }));

const CACHE_VERSION = 1;
const cacheList = list(
  u32,
  struct({ level: u32, lineSize: u32, sets: u32, ways: u32, type: sizedText, size: sizedText, cpus: sizedText }),
);
const caches: typeof cacheList = {
  read: (reader) => (reader.u32() === CACHE_VERSION ? cacheList.read(reader) : []),
  write: (writer, value) => cacheList.write(writer.u32(CACHE_VERSION), value),
};

const words = list(u32, sizedText);
const cmdline: typeof words = {
  read(reader) {
    // hiperf writes one text in place of a list.
    const oneText =
      reader.remaining > 4 && reader.view.getUint32(reader.position, reader.littleEndian) === reader.remaining - 4;
    return oneText ? [sizedText.read(reader)] : words.read(reader);
  },
  write: words.write,
};

/** Keys and values in turn, each ended by a NUL. */
const metaInfo: Codec<Record<string, string>> = {
  read(reader) {
    const parts = decodeText(reader.subarray(reader.remaining)).split("\0");
    return Object.fromEntries(
      parts.flatMap((key, offset) => (offset % 2 === 0 && key ? [[key, parts[offset + 1] ?? ""]] : [])),
    );
  },
  write(writer, entries = {}) {
    for (const [key, value] of Object.entries(entries)) writer.cString(key).cString(value);
  },
};

export type FeatureName = Exclude<keyof PerfFeatures, "raw">;

/** The number and the form of each section that has a field in `PerfFeatures`. */
export const FEATURES: { [Name in FeatureName]: [number, Codec<NonNullable<PerfFeatures[Name]>>] } = {
  hostname: [Feature.HOSTNAME, sizedText],
  osRelease: [Feature.OSRELEASE, sizedText],
  version: [Feature.VERSION, sizedText],
  arch: [Feature.ARCH, sizedText],
  cpus: [Feature.NRCPUS, struct({ available: u32, online: u32 })],
  cpuDescription: [Feature.CPUDESC, sizedText],
  cpuId: [Feature.CPUID, sizedText],
  totalMemoryKb: [Feature.TOTAL_MEM, u64Number],
  cmdline: [Feature.CMDLINE, cmdline],
  numaNodes: [
    Feature.NUMA_TOPOLOGY,
    list(u32, struct({ node: u32, totalMemoryKb: u64Number, freeMemoryKb: u64Number, cpus: sizedText })),
  ],
  pmuMappings: [Feature.PMU_MAPPINGS, list(u32, struct({ type: u32, name: sizedText }))],
  groups: [Feature.GROUP_DESC, list(u32, struct({ name: sizedText, leader: u32, size: u32 }))],
  caches: [Feature.CACHE, caches],
  sampleTime: [Feature.SAMPLE_TIME, struct({ first: u64, last: u64 })],
  clockResolutionNs: [Feature.CLOCKID, u64Number],
  compression: [Feature.COMPRESSED, struct({ version: u32, type: u32, level: u32, ratio: u32, mmapLength: u32 })],
  cpuCapabilities: [Feature.CPU_PMU_CAPS, capabilities],
  clockData: [Feature.CLOCK_DATA, struct({ version: u32, clockid: u32, wallClockNs: u64, clockNs: u64 })],
  hybridCpus: [Feature.HYBRID_TOPOLOGY, list(u32, struct({ pmu: sizedText, cpus: sizedText }))],
  pmuCapabilities: [Feature.PMU_CAPS, list(u32, struct({ capabilities, pmu: sizedText }))],
  elfMachine: [Feature.E_MACHINE, struct({ machine: u32, flags: u32 })],
  simpleperf: [Feature.SIMPLEPERF_META_INFO, metaInfo],
};

export const FEATURE_NAMES = Object.keys(FEATURES) as FeatureName[];

export interface EventDescription {
  attr: PerfEventAttr;
  name: string;
  ids: bigint[];
}

/** The EVENT_DESC section. All its attrs have one size. */
export const eventDescriptions: Codec<EventDescription[]> = {
  read(reader) {
    const count = reader.u32();
    const attrSize = reader.u32();
    const events: EventDescription[] = [];
    while (events.length < Math.min(count, MAX_EVENTS)) {
      const attr = decodeAttr(reader.subarray(attrSize), reader.littleEndian);
      const idCount = reader.u32();
      const name = sizedText.read(reader);
      const ids = reader.take(8 * idCount);
      events.push({ attr, name, ids: Array.from({ length: idCount }, () => ids.u64()) });
    }
    return events;
  },
  write(writer, events = []) {
    writer.u32(events.length).u32(events[0]?.attr.size ?? 0);
    for (const { attr, name, ids } of events) {
      sizedText.write(writer.bytes(encodeAttr(attr, writer.littleEndian)).u32(ids.length), name);
      for (const id of ids) writer.u64(id);
    }
  },
};

/** Many times the number of tracepoints that Linux has. */
export const MAX_EVENTS = 65536;
/** A file's header has a bit for this many. */
export const FEATURE_COUNT = 256;
