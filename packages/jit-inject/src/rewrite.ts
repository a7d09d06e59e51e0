import type { PerfDataWriter, Recording } from "@perfloom/perf-format";
import { type Binary, CpuMode, type PerfRecord, RecordType } from "@perfloom/records";
import { TEXT_OFFSET } from "./image.ts";
import type { SampledPlacement } from "./placements.ts";

export interface ImageMapping extends SampledPlacement {
  readonly path: string;
}

export interface Changes {
  /** In time order. */
  readonly mappings: readonly ImageMapping[];
  /** Left out, so that nothing names their code a second time. */
  readonly markers: readonly Binary[];
  /** These lose their anonymous mappings, which perf would lay over the images. */
  readonly jitPids: ReadonlySet<number>;
}

const ANONYMOUS = /^(\/\/anon|\/dev\/zero|\/anon_hugepage|\/SYSV|\/memfd:|\[anon[:_]|\[heap])/;
const PROT_READ_EXEC = 5;
const MAP_PRIVATE = 2;

/**
 * Copies a recording in file order. Each new mapping goes just before the first record that is not
 * older, so the recording's rounds still tell the truth and readers need not sort the whole file.
 */
export async function* rewrite(
  recording: Recording,
  writer: PerfDataWriter,
  { mappings, markers, jitPids }: Changes,
): AsyncGenerator<Uint8Array> {
  const markerKeys = new Set(markers.map(({ pid, path }) => `${pid} ${path}`));
  const isDropped = (record: PerfRecord) =>
    (record.kind === "mmap" || record.kind === "mmap2") &&
    (markerKeys.has(`${record.pid} ${record.path}`) || (jitPids.has(record.pid) && ANONYMOUS.test(record.path)));

  let next = 0;
  for await (const cursor of recording.cursors({ order: "file", joinCallchains: false })) {
    while (cursor.next()) {
      const { type } = cursor;
      // What perf synthesized at the start has no time, and has to stay ahead of any mapping.
      if (cursor.time > 0 || type === RecordType.SAMPLE) {
        while (next < mappings.length && mappings[next]!.time <= cursor.time) writeMapping(writer, mappings[next++]!);
      }
      const isMapping = type === RecordType.MMAP2 || type === RecordType.MMAP;
      if (!(isMapping && isDropped(cursor.record()))) writer.write(cursor.raw());
    }
    yield writer.take();
  }
}

function writeMapping(writer: PerfDataWriter, { pid, time, address, length, path }: ImageMapping): void {
  writer.write({
    kind: "mmap2",
    cpuMode: CpuMode.USER,
    pid,
    tid: pid,
    time: BigInt(time),
    start: BigInt(address),
    length: BigInt(length),
    fileOffset: BigInt(TEXT_OFFSET),
    prot: PROT_READ_EXEC,
    flags: MAP_PRIVATE,
    path,
  });
}
