import type { Binaries } from "@perfloom/binaries";
import { encodePerfData, type HeaderInit, type RecordInit, readPerfData, type SampleInit } from "@perfloom/perf-format";
import { CallchainContext, NONE, type Profile } from "@perfloom/records";
import { type ReplayOptions, replay } from "../src/index.ts";

export const USER = BigInt.asUintN(64, BigInt(CallchainContext.USER));
export const KERNEL = BigInt.asUintN(64, BigInt(CallchainContext.KERNEL));

const missing = async () => ({ problem: "missing" as const, detail: "this test has no files" });
export const noBinaries: Binaries = {
  image: missing,
  jitDump: missing,
  perfMap: missing,
  sourceText: async () => undefined,
};

export function map(pid: number, path: string, start: number, length: number, fileOffset = 0) {
  const span = { start: BigInt(start), length: BigInt(length), fileOffset: BigInt(fileOffset) };
  return { kind: "mmap2", pid, tid: pid, path, ...span } as const;
}

export function sample(pid: number, ip: number | bigint, rest: Partial<SampleInit> = {}): SampleInit {
  return { kind: "sample", pid, tid: pid, ip: BigInt(ip), period: 1n, ...rest };
}

/** Writes the records one nanosecond apart, unless they have a time, and replays the file. */
export async function replayed(records: RecordInit[], header?: HeaderInit, options?: Partial<ReplayOptions>) {
  const timed = records.map((record, index) => ({ time: BigInt(index + 1), ...record }));
  return replay(await readPerfData(encodePerfData(timed, { header })), { binaries: noBinaries, ...options });
}

/** A line for each row of the samples, in order of first appearance: `thread;outermost;…;innermost cost`. */
export function lines({ samples, stacks, locations, binaries, threads }: Profile): string[] {
  return Array.from(samples.stack, (leaf, row) => {
    const frames = [];
    for (let stack = leaf; stack !== NONE; stack = stacks.parent[stack]!) {
      const location = stacks.location[stack]!;
      frames.unshift(`${binaries[locations.binary[location]!]!.path}+${locations.offset[location]!.toString(16)}`);
    }
    return `${[threads[samples.thread[row]!]!.name, ...frames].join(";")} ${samples.period[row]}`;
  });
}
