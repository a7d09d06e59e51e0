import { ByteWriter } from "@perfloom/bytes";
import { BranchSample, CallchainContext, RecordType, SampleField, type SampleFilter } from "@perfloom/records";
import { describe, expect, it } from "vitest";
import {
  decodeDataSource,
  describeEvent,
  encodePerfData,
  type RecordInit,
  readPerfData,
  type SampleInit,
  summarize,
} from "../src/index.ts";
import { collectValues, readSamples } from "./support.ts";

const marker = (context: number) => BigInt.asUintN(64, BigInt(context));
const [KERNEL, USER, DEFERRED] = [CallchainContext.KERNEL, CallchainContext.USER, CallchainContext.USER_DEFERRED].map(
  marker,
) as [bigint, bigint, bigint];

describe("group reads", () => {
  const reading = (time: bigint, tid: number, a: bigint, b: bigint): SampleInit => ({
    kind: "sample",
    time,
    tid,
    read: { timeEnabled: 10n * time, timeRunning: 5n * time, values: [{ value: a }, { value: b }] },
  });
  const group = (inherit: boolean, samples: SampleInit[]) =>
    encodePerfData(samples, { header: { events: [{ name: "a", attr: { inherit } }, { name: "b" }] } });
  const costs = async (file: Uint8Array, filter?: SampleFilter) =>
    (await readSamples(file, { filter })).map(({ event, period }) => `${event.name}${period}`).join(" ");
  const file = group(false, [reading(1n, 1, 10n, 3n), reading(2n, 2, 25n, 3n), reading(3n, 1, 26n, 9n)]);

  it("cost each member its delta", async () => {
    expect(await costs(file)).toBe("a10 b3 a15 a1 b6");
    expect((await summarize(await readPerfData(file))).events).toMatchObject([
      { samples: 3, period: 26n },
      { samples: 2, period: 9n },
    ]);
  });

  it("count per thread when inherited", async () => {
    expect(await costs(group(true, [reading(1n, 1, 10n, 3n), reading(2n, 2, 25n, 3n), reading(3n, 1, 26n, 9n)]))).toBe(
      "a10 b3 a25 b3 a16 b6",
    );
  });

  it("do not pass the cost of a dropped sample on", async () => {
    expect(await costs(file, { tid: 1 })).toBe("a10 b3 a1 b6");
    expect(await costs(file, { event: "b" })).toBe("b3 b6");
    const records = await collectValues((await readPerfData(file)).records());
    expect(await costs(encodePerfData(records.filter(({ tid }) => tid === 1)))).toBe("a10 b3 a1 b6");
  });

  it("show their times to the cursor", async () => {
    const times: number[][] = [];
    for await (const cursor of (await readPerfData(file)).cursors())
      while (cursor.next()) times.push([cursor.timeEnabled, cursor.timeRunning]);
    expect(times).toEqual([
      [10, 5],
      [20, 10],
      [30, 15],
    ]);
  });
});

describe.each([true, false])("deferred callchains, little-endian: %s", (littleEndian) => {
  const file = encodePerfData(
    [
      { kind: "sample", time: 1n, tid: 1, callchain: [KERNEL, 10n, DEFERRED, 77n], weight: 4n },
      { kind: "sample", time: 2n, tid: 2, callchain: [KERNEL, 20n, DEFERRED, 77n] },
      { kind: "sample", time: 3n, tid: 1, callchain: [KERNEL, 30n, DEFERRED, 77n] },
      { kind: "callchain-deferred", time: 4n, tid: 1, cookie: 77n, callchain: [1n, 2n] },
      { kind: "sample", time: 5n, tid: 1, callchain: [USER, 3n] },
    ],
    { littleEndian },
  );

  it("are joined by thread and cookie, and a sample that gets none is kept", async () => {
    expect(await collectValues((await readPerfData(file)).records())).toMatchObject([
      { time: 1n, callchain: [KERNEL, 10n, USER, 1n, 2n], weight: 4n },
      { time: 3n, callchain: [KERNEL, 30n, USER, 1n, 2n] },
      { time: 5n, callchain: [USER, 3n] },
      { time: 2n, callchain: [KERNEL, 20n] },
    ]);
  });

  it("are left apart on request", async () => {
    const records = await collectValues((await readPerfData(file)).records({ joinCallchains: false }));
    expect(records.map((record) => "callchain" in record && record.callchain.at(-1))).toEqual([77n, 77n, 77n, 2n, 3n]);
  });
});

describe("branch stacks", () => {
  const attr = { sampleType: SampleField.BRANCH_STACK | SampleField.WEIGHT, branchSampleType: BranchSample.HW_INDEX };
  const readSample = async (words: (number | bigint)[], littleEndian = true) => {
    const writer = new ByteWriter(littleEndian)
      .u32(RecordType.SAMPLE)
      .u16(2)
      .u16(8 + 8 * words.length);
    for (const word of words) writer.u64(word);
    return (await readSamples(encodePerfData([writer.written()], { header: { littleEndian, events: [{ attr }] } })))[0];
  };

  it("may lack the index when empty", async () => {
    expect(await readSample([0, 42])).toMatchObject({ branches: [], weight: 42n });
  });

  it("may have counters that another member of the group asked for", async () => {
    expect(await readSample([1, 3, 10, 20, 0, 6, 42])).toMatchObject({
      branches: [{ to: 20n, counters: 6n }],
      branchIndex: 3n,
      weight: 42n,
    });
  });

  it("fill their flags from the top when big-endian", async () => {
    const flags = (1n << 63n) | (300n << 44n) | (5n << 40n) | (6n << 31n);
    const { branches } = (await readSample([1, 0, 10, 20, flags, 0], false))!;
    expect(branches).toMatchObject([{ mispredicted: true, predicted: false, cycles: 300, type: 5, privilege: 6 }]);
  });
});

describe("filters", () => {
  const records: RecordInit[] = [
    { kind: "comm", time: 1n, pid: 1, comm: "shell" },
    { kind: "fork", time: 2n, pid: 2, parentPid: 1, parentTid: 1 },
    { kind: "sample", time: 3n, pid: 2, event: "cycles:u" },
    { kind: "comm", time: 4n, pid: 2, comm: "a-very-long-pro", exec: true },
    { kind: "sample", time: 5n, pid: 2, tid: 2, event: "cpu_core/instructions/" },
    { kind: "sample", time: 6n, pid: 1, tid: 9, event: "cycles:u" },
    { kind: "sample", time: 7n, pid: 0, event: "cycles:u" },
  ];
  const timesWith = async (filter: SampleFilter, filterAllRecords = false) => {
    const read = await collectValues(
      (await readPerfData(encodePerfData(records))).records({ filter, filterAllRecords }),
    );
    return read.map(({ time }) => time).join("");
  };

  it.each<[SampleFilter, string]>([
    [{ pid: [] }, "1234567"],
    [{ pid: 2 }, "12345"],
    [{ pid: [0, 1], tid: 9 }, "1246"],
    [{ comm: "shell" }, "1234"],
    [{ comm: ["a-very-long-program", "swapper"] }, "12457"],
    [{ time: { from: 5n, to: 6n } }, "12456"],
    [{ time: { to: 0n } }, "124"],
    [{ time: [{ from: 7n }, { to: 3n }, { from: 3n, to: 5n }] }, "123457"],
    [{ time: [] }, "1234567"],
    [{ event: ["instructions", "cycles"] }, "1234567"],
    [{ event: "cycles" }, "123467"],
    [{ event: "instructions" }, "1245"],
  ])("drop samples only: %o", async (filter, times) => {
    expect(await timesWith(filter)).toBe(times);
  });

  it("drop other threads' records on request", async () => {
    expect(await timesWith({ pid: 2 }, true)).toBe("2345");
  });

  it("list the events when a name fits none", async () => {
    await expect(timesWith({ event: "cycle" })).rejects.toThrow(
      'no event "cycle"; choose from cycles:u, cpu_core/instructions/',
    );
  });
});

it("takes a data source apart", () => {
  // perf prints this as |OP LOAD|LVL L1 or L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK N/A.
  expect(decodeDataSource(0x10268100142n)).toEqual({
    operation: ["load"],
    level: ["hit", "L1"],
    remote: false,
    snoop: ["none"],
    locked: false,
    tlb: ["hit", "L1", "L2"],
    blocked: [],
    hops: 0,
  });
});

it("puts an event's settings in words", async () => {
  const events = [
    {
      name: "cycles",
      attr: {
        freq: true,
        samplePeriod: 99n,
        pinned: true,
        excludeKernel: true,
        excludeHv: true,
        useClockid: true,
        clockid: 1,
      },
    },
    { name: "instructions", attr: { samplePeriod: 0n } },
  ];
  const { header } = await readPerfData(
    encodePerfData([], { header: { events, features: { groups: [{ name: "", leader: 0, size: 2 }] } } }),
  );
  expect(header.events.map((event) => describeEvent(event, header))).toEqual([
    [
      "99 samples a second",
      "leads a group of 2",
      "pinned",
      "excludes the kernel and the hypervisor",
      "timed by CLOCK_MONOTONIC",
    ],
    ["counted, not sampled", "in the group of cycles", "timed by perf's own clock"],
  ]);
});
