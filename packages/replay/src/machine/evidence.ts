// The recorded evidence about binaries, by which `Binaries` finds and verifies their files.
import { addressFromBigInt } from "@perfloom/bytes";
import type { RecordingClock } from "@perfloom/jitdump";
import type { Recording } from "@perfloom/perf-format";
import {
  type Binary,
  type FileMapping,
  type Mmap2Record,
  type MmapRecord,
  type Origin,
  SampleField,
} from "@perfloom/records";

export type MapRecord = MmapRecord | Mmap2Record;

/** The dump that a marker mapping announces, and the clock that its times must be matched with. */
export interface JitMarker {
  readonly binary: Binary & { readonly pid: number; readonly mappedAt: number };
  readonly clock: RecordingClock;
}

export function createBinary(record: MapRecord, kind: Binary["kind"], path = record.path) {
  const buildId = record.kind === "mmap2" && record.buildId ? record.buildId : undefined;
  const { major = 0, minor = 0, inode: number } = record.kind === "mmap2" ? record : ({} as Partial<Mmap2Record>);
  const inode = number ? { major, minor, number: Number(number) } : undefined;
  return { kind, path, buildId, inode, pid: record.pid, mappedAt: Number(record.time ?? 0) };
}

export function getFileMapping({ start, length, fileOffset }: MapRecord): FileMapping {
  return { start: addressFromBigInt(start), length: Number(length), fileOffset: addressFromBigInt(fileOffset) };
}

export function getOrigin({ header, file }: Recording): Origin {
  const { hostname, osRelease, arch, sampleTime } = header.features;
  const lastSampleAt = Number(sampleTime?.last ?? 0) || undefined;
  return { hostname, osRelease, arch, path: file?.path, writtenAt: file?.mtimeMs, uid: file?.uid, lastSampleAt };
}

export function jitMarkerOf(record: MapRecord, recording: Recording): JitMarker {
  const { events, timeConversion } = recording.header;
  const attr = (record.event ?? events[0])?.attr;
  const clockid = attr?.useClockid && attr.sampleType & SampleField.TIME ? attr.clockid : undefined;
  return {
    binary: { ...createBinary(record, "jitdump"), origin: getOrigin(recording) },
    clock: { clockid, timeConversion },
  };
}
