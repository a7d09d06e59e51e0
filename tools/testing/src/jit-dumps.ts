import { byteStore } from "@perfloom/bytes";
import { encodeJitHeader, encodeJitRecord, JitDump } from "@perfloom/jitdump";
import type { JitDebugInfo, JitHeader, JitLoad, JitMove, JitRecord } from "@perfloom/records";

export const PID = 77;
export const V8_HEADER = { reserved: 0xdeadbeef };

export function load(name: string, address: number, size: number, time: number, more: Partial<JitLoad> = {}): JitLoad {
  const at = BigInt(address);
  const code = new Uint8Array(size).fill(0x90);
  return { kind: "load", time: BigInt(time), pid: PID, tid: PID, vma: at, address: at, index: 0n, name, code, ...more };
}

export function move({ address, code, index }: JitLoad, to: number, time: number): JitMove {
  const target = { vma: BigInt(to), to: BigInt(to), size: BigInt(code.length) };
  return { kind: "move", time: BigInt(time), pid: PID, tid: PID, from: address, index, ...target };
}

export type Line = [offset: number, file: string, line: number, column?: number];

export function lines(address: number, entries: Line[]): JitDebugInfo {
  return {
    kind: "debugInfo",
    time: 0n,
    address: BigInt(address),
    entries: entries.map(([offset, file, line, discriminator = 0]) => {
      return { address: BigInt(address + offset), file, line, discriminator };
    }),
  };
}

export function encodeDump(records: (JitRecord | Uint8Array)[], header: Partial<JitHeader> = {}): Uint8Array {
  const encoded = records.map((record) => ("kind" in record ? encodeJitRecord(record, header.littleEndian) : record));
  return new Uint8Array(Buffer.concat([encodeJitHeader({ elfMachine: 62, pid: PID, ...header }), ...encoded]));
}

export function createDump(records: (JitRecord | Uint8Array)[], header?: Partial<JitHeader>): JitDump {
  return new JitDump(byteStore(encodeDump(records, header)));
}
