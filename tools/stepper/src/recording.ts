import { basename } from "node:path";
import { readBuildId } from "@perfloom/elf-buildid/node";
import type { HeaderInit, RecordInit } from "@perfloom/perf-format";
import { writePerfData } from "@perfloom/perf-format/node";
import { BranchSample, SampleField } from "@perfloom/records";
import { type Trace, takenBranches } from "./trace.ts";
import { VENDORS, type Vendor, type VendorName } from "./vendors.ts";

export interface RecordingOptions {
  readonly vendor?: VendorName;
  /** Branches in a sample, in place of the vendor's number. */
  readonly depth?: number;
  /** Repeat the run until there are this many samples. By default each branch is recorded once. */
  readonly samples?: number;
}

const TASK = { pid: 4242, tid: 4242 };
const SAMPLES_PER_ROUND = 1000;
const [READ_AND_EXECUTE, PRIVATE] = [5, 2];

/** Writes what `perf record -b` would have, with each sample's branches following on from the last's. */
export function writeRecording(path: string, trace: Trace, options: RecordingOptions = {}): Promise<void> {
  const { IP, TID, TIME, PERIOD, BRANCH_STACK } = SampleField;
  const attr = {
    sampleType: IP | TID | TIME | PERIOD | BRANCH_STACK,
    branchSampleType: BranchSample.ANY | BranchSample.USER,
  };
  const id = readBuildId(trace.path);
  const header: HeaderInit = {
    events: [{ name: "cycles", attr }],
    buildIds: id ? [{ id, path: trace.path }] : [],
    features: { arch: "x86_64" },
  };
  return writePerfData(path, records(trace, options), { header });
}

function* records(trace: Trace, { vendor = "intel", ...options }: RecordingOptions): Generator<RecordInit> {
  const { start, end, offset } = trace.mapping;
  const span = { start: BigInt(start), length: BigInt(end - start), fileOffset: BigInt(offset) };
  yield { kind: "comm", ...TASK, time: 1n, comm: basename(trace.path), exec: true };
  yield { kind: "mmap2", ...TASK, time: 2n, path: trace.path, ...span, prot: READ_AND_EXECUTE, flags: PRIVATE };

  const depth = options.depth ?? VENDORS[vendor].depth;
  const stacks = branchStacks(trace, VENDORS[vendor], depth);
  for (let index = 0; index < (options.samples ?? stacks.length); index++) {
    const branches = stacks[index % stacks.length]!;
    yield { kind: "sample", ...TASK, time: BigInt(3 + index), ip: branches[0]!.to, period: BigInt(depth), branches };
    if ((index + 1) % SAMPLES_PER_ROUND === 0) yield { kind: "finished-round" };
  }
}

function branchStacks(trace: Trace, vendor: Vendor, depth: number) {
  const entries = takenBranches(trace).map(({ from, to, mispredicted, steps }, index) => {
    const ends = { from: BigInt(from + trace.bias), to: BigInt(to + trace.bias) };
    return vendor.record({ ...ends, mispredicted, predicted: !mispredicted, cycles: steps }, index);
  });
  return Array.from({ length: Math.ceil(entries.length / depth) }, (_, sample) =>
    entries
      .slice(sample * depth, (sample + 1) * depth)
      .flat()
      .reverse(),
  );
}
