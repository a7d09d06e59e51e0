import { BranchSample, type PerfFeatures, ReadFormat, SampleField } from "@perfloom/records";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  decodeAttr,
  encodeAttr,
  encodePerfData,
  type RecordInit,
  readPerfData,
  recordingOf,
  type SampleInit,
  streamPerfData,
} from "../src/index.ts";
import { collectValues, inPieces, isPrelude, readSamples } from "./support.ts";

const word = fc.bigInt(0n, 2n ** 64n - 1n);
const id = fc.integer({ min: -1, max: 2 ** 31 - 1 });
const bits = (width: number) => fc.nat(2 ** width - 1);
const bytes = (multiple: number, plus = 0) =>
  fc.nat(5).chain((count) => fc.uint8Array({ minLength: count * multiple + plus, maxLength: count * multiple + plus }));
const MASK = 0b1011n;
const registers = fc.oneof(
  fc.record({ abi: fc.constantFrom(1, 2), mask: fc.constant(MASK), values: fc.tuple(word, word, word) }),
  fc.constant({ abi: 0, mask: MASK, values: [] }),
);

/** Samples with exactly the fields that these settings record. */
function sampleWith(fields: number, readFormat: number, branchSampleType: number) {
  const when = <Model>(set: number, bit: number, model: Model) => (set & bit ? model : {});
  const has = <Model>(bit: number, model: Model) => when(fields, bit, model);
  const counter = fc.record({
    value: word,
    ...when(readFormat, ReadFormat.ID, { id: fc.constant(7n) }),
    ...when(readFormat, ReadFormat.LOST, { lost: word }),
  });
  const branch = fc.record({
    from: word,
    to: word,
    mispredicted: fc.boolean(),
    predicted: fc.boolean(),
    inTransaction: fc.boolean(),
    abort: fc.boolean(),
    cycles: bits(16),
    type: bits(4),
    speculation: bits(2),
    newType: bits(4),
    privilege: bits(3),
    ...when(branchSampleType, BranchSample.COUNTERS, { counters: word }),
  });
  return fc.record(
    {
      kind: fc.constant("sample"),
      cpuMode: bits(2),
      ...has(SampleField.IP, { ip: word }),
      ...has(SampleField.TID, { pid: id, tid: id }),
      ...has(SampleField.TIME, { time: word }),
      ...has(SampleField.ADDR, { address: word }),
      ...has(SampleField.ID | SampleField.IDENTIFIER, { id: fc.constant(7n) }),
      ...has(SampleField.STREAM_ID, { streamId: word }),
      ...has(SampleField.CPU, { cpu: id }),
      ...has(fields & SampleField.READ ? 0 : SampleField.PERIOD, { period: word }),
      ...has(SampleField.READ, {
        read: fc.record({
          values: fc.array(counter, { minLength: 1, maxLength: readFormat & ReadFormat.GROUP ? 12 : 1 }),
          ...when(readFormat, ReadFormat.TOTAL_TIME_ENABLED, { timeEnabled: word }),
          ...when(readFormat, ReadFormat.TOTAL_TIME_RUNNING, { timeRunning: word }),
        }),
      }),
      ...has(SampleField.CALLCHAIN, { callchain: fc.array(word) }),
      ...has(SampleField.RAW, { raw: bytes(8, 4) }),
      ...has(SampleField.BRANCH_STACK, {
        branches: fc.array(branch, { maxLength: 4 }),
        ...when(branchSampleType, BranchSample.HW_INDEX, { branchIndex: fc.bigInt(-1n, 63n) }),
      }),
      ...has(SampleField.REGS_USER, { userRegisters: registers }),
      ...has(SampleField.STACK_USER, { userStack: bytes(7) }),
      ...has(SampleField.WEIGHT, { weight: word }),
      ...has(SampleField.WEIGHT_STRUCT, { weight: bits(32).map(BigInt), weight2: bits(16), weight3: bits(16) }),
      ...has(SampleField.DATA_SRC, { dataSource: word }),
      ...has(SampleField.TRANSACTION, { transaction: word }),
      ...has(SampleField.REGS_INTR, { interruptRegisters: registers }),
      ...has(SampleField.PHYS_ADDR, { physicalAddress: word }),
      ...has(SampleField.CGROUP, { cgroupId: word }),
      ...has(SampleField.DATA_PAGE_SIZE, { dataPageSize: word }),
      ...has(SampleField.CODE_PAGE_SIZE, { codePageSize: word }),
      ...has(SampleField.AUX, { aux: bytes(8) }),
    },
    { noNullPrototype: true },
  ) as fc.Arbitrary<SampleInit>;
}

const anyBits = (values: number[]) => fc.subarray(values).map((set) => set.reduce((all, bit) => all | bit, 0));
const settings = fc.record({
  sampleType: anyBits(Object.values(SampleField)),
  readFormat: anyBits(Object.values(ReadFormat)),
  branchSampleType: anyBits([BranchSample.HW_INDEX, BranchSample.COUNTERS]),
});
const form = fc.record({ layout: fc.constantFrom("file", "pipe"), littleEndian: fc.boolean() });
const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });

const EVERY_KIND: RecordInit[] = [
  {
    kind: "mmap",
    pid: -1,
    tid: 0,
    cpuMode: 1,
    start: 2n ** 63n,
    length: 9n,
    fileOffset: 3n,
    path: "[kernel.kallsyms]_text",
    data: false,
  },
  {
    kind: "mmap2",
    pid: 1,
    tid: 2,
    start: 1n,
    length: 2n,
    major: 8,
    minor: 1,
    inode: 5n,
    inodeGeneration: 6n,
    prot: 3,
    flags: 1,
    path: "/é",
    data: true,
  },
  { kind: "mmap2", pid: 1, tid: 2, buildId: "00ff00000000", prot: 5, path: "/12345678" },
  { kind: "comm", pid: 1, tid: 2, comm: "測定", exec: true },
  {
    kind: "fork",
    pid: 3,
    tid: 3,
    parentPid: 1,
    parentTid: 2,
    ownTime: 4n,
    synthesized: true,
    runningPid: 1,
    runningTid: 2,
  },
  { kind: "exit", pid: 3, tid: 3, parentPid: 1, parentTid: 2, ownTime: 4n },
  { kind: "lost", eventId: 1n, lost: 2n ** 60n + 1n },
  { kind: "lost-samples", lost: 3n, extra: new Uint8Array(8).fill(1) },
  { kind: "throttle", ownTime: 1n, eventId: 2n, eventStreamId: 3n },
  { kind: "unthrottle", ownTime: 1n, eventId: 2n, eventStreamId: 3n },
  { kind: "read", pid: 1, tid: 2, read: { values: [{ value: 8n }] } },
  { kind: "aux", offset: 1n, size: 2n, flags: 3n },
  { kind: "itrace-start", pid: 1, tid: 2 },
  { kind: "switch", pid: 1, tid: 2, out: true, preempted: true },
  { kind: "switch-cpu-wide", otherPid: 4, otherTid: 5, out: false, preempted: false },
  { kind: "namespaces", pid: 1, tid: 2, namespaces: [{ device: 4n, inode: 4026531840n }] },
  { kind: "ksymbol", start: 2n ** 64n - 4096n, length: 70, symbolType: 1, flags: 1, name: "bpf_prog_1" },
  { kind: "bpf-event", action: 1, flags: 0, programId: 9, tag: "0102030405060708" },
  { kind: "cgroup", cgroupId: 12n, path: "/user.slice" },
  { kind: "text-poke", address: 7n, oldBytes: Uint8Array.of(1, 2, 3), newBytes: Uint8Array.of(4) },
  { kind: "aux-output-hw-id", hardwareId: 2n },
  { kind: "callchain-deferred", cookie: 2n ** 40n, callchain: [1n, 2n] },
  { kind: "event-type", config: 33n, name: "sched:sched_switch" },
  { kind: "finished-round" },
  { kind: "id-index", entries: [{ id: 1n, index: 0n, cpu: 3n, tid: -1n }] },
  { kind: "auxtrace-info", traceType: 1, data: new Uint8Array(16).fill(2) },
  { kind: "auxtrace", offset: 1n, reference: 2n, index: 3, tid: -1, cpu: 4, data: new Uint8Array(70_000).fill(9) },
  {
    kind: "auxtrace-error",
    errorType: 1,
    code: 2,
    cpu: 3,
    pid: 4,
    tid: 5,
    format: 1,
    ip: 6n,
    time: 7n,
    message: "overflow",
  },
  { kind: "thread-map", threads: [{ tid: -1n, comm: "all" }] },
  { kind: "cpu-map", cpus: [-1, 0, 300] },
  { kind: "stat-config", terms: [{ tag: 1n, value: 2n }] },
  { kind: "stat", eventId: 1n, cpuIndex: 2, threadIndex: 3, value: 4n, timeEnabled: 5n, timeRunning: 6n },
  { kind: "stat-round", roundType: 1n, elapsed: 2n },
  {
    kind: "time-conv",
    timeShift: 31n,
    timeMult: 5n,
    timeZero: 6n,
    timeCycles: 7n,
    timeMask: 8n,
    capUserTimeZero: true,
    capUserTimeShort: false,
  },
  { kind: "finished-init" },
  { kind: "unknown", type: 200, misc: 5, data: Uint8Array.of(1, 2, 3) },
  { kind: "unknown", type: 32769, data: new Uint8Array(100_000).fill(1) },
];

const FEATURES: PerfFeatures = {
  hostname: "host",
  osRelease: "6.1.0",
  version: "6.1",
  arch: "s390x",
  cpus: { available: 8, online: 4 },
  cpuDescription: "z15",
  cpuId: "IBM",
  totalMemoryKb: 2 ** 33,
  cmdline: ["perf", "record", "", "a b"],
  numaNodes: [{ node: 0, totalMemoryKb: 2, freeMemoryKb: 1, cpus: "0-3" }],
  pmuMappings: [{ type: 4, name: "cpu" }],
  groups: [{ name: "g", leader: 0, size: 1 }],
  caches: [{ level: 1, lineSize: 64, sets: 64, ways: 8, type: "Data", size: "32K", cpus: "0" }],
  sampleTime: { first: 1n, last: 2n },
  clockResolutionNs: 1,
  clockData: { version: 1, clockid: 1, wallClockNs: 2n ** 61n + 1n, clockNs: 5n },
  cpuCapabilities: [{ name: "branches", value: "32" }],
  pmuCapabilities: [{ capabilities: [{ name: "max_precise", value: "3" }], pmu: "cpu_core" }],
  hybridCpus: [{ pmu: "cpu_atom", cpus: "4-7" }],
};

/** Long arrays are slow to compare. */
function withHexData(record: RecordInit): object {
  return "data" in record && record.data instanceof Uint8Array
    ? { ...record, data: Buffer.from(record.data).toString("hex") }
    : record;
}

describe("what is written reads back the same", () => {
  it("for samples with any fields, in any form, however the bytes are split", async () => {
    const recordings = settings.chain((attr) =>
      fc.tuple(
        fc.constant(attr),
        fc.array(sampleWith(attr.sampleType, attr.readFormat, attr.branchSampleType), { minLength: 1, maxLength: 5 }),
      ),
    );
    return await fc.assert(
      fc.property(recordings, form, sizes, async ([attr, samples], options, pieces) => {
        const events = [{ attr: { ...attr, sampleRegsUser: MASK, sampleRegsIntr: MASK }, ids: [7n] }];
        const written = encodePerfData(samples, { ...options, header: { events } });
        const recording = await readPerfData(inPieces(written, pieces));
        const read = (await collectValues(recording.records({ order: "file" }))).filter((record) => !isPrelude(record));
        expect(read).toMatchObject(samples);
        expect(read.some((record) => record.extra)).toBe(false);
        expect(recording.damage).toEqual([]);
      }),
      { numRuns: 400 },
    );
  });

  it("for every other kind of record, and the header", async () =>
    await fc.assert(
      fc.property(
        form,
        sizes,
        anyBits([SampleField.ID, SampleField.STREAM_ID, SampleField.CPU]),
        async (options, pieces, more) => {
          const attr = { sampleType: SampleField.TID | SampleField.TIME | more };
          const events = [
            { name: "first", attr, ids: [1n, 2n] },
            { name: "second", attr, ids: [3n] },
          ];
          const buildIds = [{ id: "ab00000000", path: "/bin/x", pid: -1, cpuMode: 2 }];
          const written = encodePerfData(EVERY_KIND, { ...options, header: { events, buildIds, features: FEATURES } });
          const recording = await readPerfData(inPieces(written, [...pieces, 5000]));
          expect(recording.header).toMatchObject({
            ...options,
            buildIds,
            features: FEATURES,
            events: events.map(({ name, ids }) => ({ name, ids })),
          });
          const read = await collectValues(recording.records({ order: "file", joinCallchains: false }));
          expect(read.slice(-EVERY_KIND.length).map(withHexData)).toMatchObject(EVERY_KIND.map(withHexData));
          expect(recording.damage).toEqual([]);
        },
      ),
      { numRuns: 8 },
    ));

  it("for an attr of any bytes", async () =>
    await fc.assert(
      fc.property(fc.uint8Array({ minLength: 160, maxLength: 160 }), fc.boolean(), (raw, littleEndian) => {
        const view = new DataView(raw.buffer);
        view.setUint32(4, raw.length, littleEndian);
        // Sets of bits are numbers, and two bytes are padding.
        for (const at of [24, 32, 72]) view.setBigUint64(at, view.getBigUint64(at) >> 16n, littleEndian);
        view.setUint16(110, 0);
        expect(encodeAttr(decodeAttr(raw, littleEndian), littleEndian)).toEqual(raw);
      }),
    ));
});

describe("the writer", () => {
  it("infers events and their fields from the samples", async () => {
    const samples: SampleInit[] = [
      { kind: "sample", event: "cycles:u", ip: 1n, pid: 5, time: 1n },
      { kind: "sample", event: "page-faults", ip: 2n, time: 2n, address: 9n, callchain: [2n, 3n] },
    ];
    expect(await readSamples(streamPerfData(samples))).toMatchObject([
      {
        event: { name: "cycles:u", attr: { type: 0, config: 0n } },
        pid: 5,
        tid: 5,
        period: 1n,
        cpuMode: 2,
        callchain: [],
      },
      { event: { name: "page-faults", attr: { type: 1, config: 2n } }, address: 9n, callchain: [2n, 3n] },
    ]);
  });

  it.each<[string, RecordInit]>([
    ["record-too-large", { kind: "sample", userStack: new Uint8Array(70_000) }],
    ["unknown-event", { kind: "sample", event: 3 }],
    ["bad-registers", { kind: "sample", userRegisters: { mask: 3n, values: [1n] } }],
  ])("rejects with %s", (code, record) => {
    expect(() => encodePerfData([record])).toThrow(expect.objectContaining({ code }));
  });
});

describe("recordingOf", () => {
  it("keeps the header of records that have passed through a stage of the user's", async () => {
    const header = { features: { hostname: "far" }, buildIds: [{ id: "aabb", path: "/bin/x" }] };
    const samples = [1n, 2n, 3n].map((time): SampleInit => ({ kind: "sample", time, ip: time }));
    const source = await readPerfData(encodePerfData(samples, { header }));
    async function* stage() {
      for await (const record of source.records()) if (record.time !== 2n) yield { ...record, pid: 9 };
    }
    const recording = await recordingOf(stage());
    expect(recording.header).toMatchObject(header);
    expect(await collectValues(recording.records())).toMatchObject([
      { ip: 1n, pid: 9 },
      { ip: 3n, pid: 9 },
    ]);
  });
});
