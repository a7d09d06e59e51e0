import { ByteReader, ByteWriter } from "@perfloom/bytes";
import type { AttrFlag, PerfEventAttr } from "@perfloom/records";
import { bitFields, i32, padded, struct, u16, u32, u64, u64Number } from "./codec.ts";

/** The first published size, which a size of 0 stands for. */
export const FIRST_ATTR_SIZE = 64;
/** The sizes that kernels have published. */
const ATTR_SIZES = [FIRST_ATTR_SIZE, 72, 80, 96, 104, 112, 120, 128, 136, 144];
const KNOWN_SIZE = 144;

const head = struct({
  type: u32,
  size: u32,
  config: u64,
  samplePeriod: u64,
  sampleType: u64Number,
  readFormat: u64Number,
});

const flags = bitFields<Pick<PerfEventAttr, AttrFlag | "preciseIp" | "reservedFlags">>({
  disabled: 1,
  inherit: 1,
  pinned: 1,
  exclusive: 1,
  excludeUser: 1,
  excludeKernel: 1,
  excludeHv: 1,
  excludeIdle: 1,
  mmap: 1,
  comm: 1,
  freq: 1,
  inheritStat: 1,
  enableOnExec: 1,
  task: 1,
  watermark: 1,
  preciseIp: 2,
  mmapData: 1,
  sampleIdAll: 1,
  excludeHost: 1,
  excludeGuest: 1,
  excludeCallchainKernel: 1,
  excludeCallchainUser: 1,
  mmap2: 1,
  commExec: 1,
  useClockid: 1,
  contextSwitch: 1,
  writeBackward: 1,
  namespaces: 1,
  ksymbol: 1,
  bpfEvent: 1,
  auxOutput: 1,
  cgroup: 1,
  textPoke: 1,
  buildId: 1,
  inheritThread: 1,
  removeOnExec: 1,
  sigtrap: 1,
  deferCallchain: 1,
  deferOutput: 1,
  reservedFlags: 24,
});

const tail = struct({
  wakeup: u32,
  bpType: u32,
  config1: u64,
  config2: u64,
  branchSampleType: u64Number,
  sampleRegsUser: u64,
  sampleStackUser: u32,
  clockid: i32,
  sampleRegsIntr: u64,
  auxWatermark: u32,
  sampleMaxStack: padded(u16, 2),
  auxSampleSize: u32,
  auxAction: u32,
  sigData: u64,
  config3: u64,
  config4: u64,
});

/** Decodes a `perf_event_attr` of any size, which is taken to be that of `bytes`. */
export function decodeAttr(bytes: Uint8Array, littleEndian = true): PerfEventAttr {
  const known = new Uint8Array(KNOWN_SIZE);
  known.set(bytes.subarray(0, KNOWN_SIZE));
  const reader = new ByteReader(known, littleEndian);
  const attr: PerfEventAttr = { ...head.read(reader), ...flags.read(reader), ...tail.read(reader), size: bytes.length };
  if (bytes.length > KNOWN_SIZE) attr.extra = Uint8Array.from(bytes.subarray(KNOWN_SIZE));
  return attr;
}

/**
 * Encodes a `perf_event_attr`, with zeros for what is left out. It takes `attr.size` bytes if the
 * settings fit, and otherwise the least published size that holds them, which the oldest kernel
 * or perf will accept.
 */
export function encodeAttr(attr: Partial<PerfEventAttr>, littleEndian = true): Uint8Array {
  const writer = new ByteWriter(littleEndian);
  const whole = attr as PerfEventAttr;
  head.write(writer, whole);
  flags.write(writer, whole);
  tail.write(writer, whole);
  if (attr.extra) writer.bytes(attr.extra);

  const used = writer.written().findLastIndex((byte) => byte !== 0) + 1;
  const size = Math.max(attr.size ?? 0, ATTR_SIZES.find((published) => published >= used) ?? writer.length);
  writer.zeros(Math.max(0, size - writer.length)).setU32(4, size);
  return writer.written().slice(0, size);
}
