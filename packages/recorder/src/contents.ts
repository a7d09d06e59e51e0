import { openPerfData } from "@perfloom/perf-format/node";
import { Misc, type PerfRecord, RecordType } from "@perfloom/records";
import { isJitMarker } from "@perfloom/runtimes";

/** A file whose code was mapped. */
export interface MappedBinary {
  readonly path: string;
  /** Undefined if the mapping has none. */
  readonly buildId: string | undefined;
  readonly pids: Set<number>;
}

/** The processes, files and sample counts of a recording. */
export interface RecordingContents {
  /** New processes, in order of time. */
  readonly forks: readonly { pid: number; parentPid: number }[];
  /** The path of each jitdump file, and the process that mapped it. */
  readonly dumps: ReadonlyMap<string, number>;
  readonly binaries: readonly MappedBinary[];
  readonly sampleCount: number;
  /** The records that the kernel dropped because a ring buffer was full. */
  readonly lostCount: number;
  /** False if the file is truncated or corrupt. */
  readonly isComplete: boolean;
}

const { SAMPLE, FORK, MMAP, MMAP2, LOST, LOST_SAMPLES } = RecordType;
const DECODED_TYPES = new Set<number>([FORK, MMAP, MMAP2, LOST, LOST_SAMPLES]);

/** Reads a recording once, as a stream. */
export async function readContents(path: string): Promise<RecordingContents> {
  const forks: { pid: number; parentPid: number; time: number }[] = [];
  const dumps = new Map<string, number>();
  const binaries = new Map<string, MappedBinary>();
  let sampleCount = 0;
  let lostInBuffers = 0;
  let lostByEvents = 0;

  function addRecord(record: PerfRecord): void {
    if (record.kind === "fork" && record.pid !== record.parentPid) {
      forks.push({ pid: record.pid, parentPid: record.parentPid, time: Number(record.ownTime) });
    } else if (record.kind === "lost") {
      lostInBuffers += Number(record.lost);
    } else if (record.kind === "lost-samples" && !(record.misc & Misc.LOST_SAMPLES_BPF)) {
      lostByEvents += Number(record.lost);
    } else if ((record.kind === "mmap" || record.kind === "mmap2") && !record.data && /^\/[^/]/.test(record.path)) {
      const { path, pid } = record;
      const buildId = record.kind === "mmap2" ? record.buildId : undefined;
      if (isJitMarker(path)) dumps.set(path, pid);
      else binaries.getOrInsertComputed(`${buildId} ${path}`, () => ({ path, buildId, pids: new Set() })).pids.add(pid);
    }
  }

  const recording = await openPerfData(path);
  try {
    for await (const cursor of recording.cursors({ order: "file", joinCallchains: false })) {
      while (cursor.next()) {
        if (cursor.type === SAMPLE) sampleCount++;
        else if (DECODED_TYPES.has(cursor.type)) addRecord(cursor.record());
      }
    }
  } finally {
    await recording.close();
  }
  return {
    forks: forks.sort((a, b) => a.time - b.time),
    dumps,
    binaries: [...binaries.values()],
    sampleCount,
    // Since 6.1, perf ends a recording with each event's total, which repeats the LOST records.
    lostCount: Math.max(lostInBuffers, lostByEvents),
    isComplete: recording.damage.length === 0,
  };
}

/** `rootPid` and its descendants. */
export function getProcessTree({ forks }: RecordingContents, rootPid: number): Set<number> {
  const pids = new Set([rootPid]);
  for (const { pid, parentPid } of forks) if (pids.has(parentPid)) pids.add(pid);
  return pids;
}
