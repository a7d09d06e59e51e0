import { encodePerfData, type RecordInit, readPerfData } from "@perfloom/perf-format";
import { BranchSample, CpuMode, SampleField } from "@perfloom/records";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { replay } from "../src/index.ts";
import { KERNEL, lines, map, noBinaries, replayed, sample, USER } from "./support.ts";

const TEXT = 0xffff_ffff_8100_0000n;
const SET_UP: RecordInit[] = [
  { kind: "mmap", pid: -1, cpuMode: CpuMode.KERNEL, path: "[kernel.kallsyms]_text", start: TEXT, fileOffset: TEXT },
  { kind: "comm", pid: 1, tid: 1, comm: "t" },
  map(1, "/a", 0x1000, 0x1000),
];
const getStacks = async (...args: Parameters<typeof replayed>) =>
  lines(await replayed([...SET_UP, ...args[0]], args[1], args[2])).map((line) =>
    line.replaceAll("[kernel.kallsyms]", "k"),
  );
const inKernel = (callchain: bigint[]) => sample(1, TEXT + 5n, { cpuMode: CpuMode.KERNEL, callchain });

describe("callchains", () => {
  test("kernel frames join on top, and return addresses step back into their calls", async () => {
    const chain = [KERNEL, TEXT + 5n, TEXT + 0x20n, USER, 0x1100n, 0x1200n];
    expect(await getStacks([inKernel(chain)])).toEqual(["t;/a+1ff;/a+100;k+1f;k+5 1"]);
  });

  test("the sample's own address replaces a differing first entry, or stands alone", async () => {
    const samples = [
      sample(1, 0x1001, { callchain: [USER, 0x1009n, 0x1200n] }),
      sample(1, 0x1002, { callchain: [KERNEL, TEXT, USER, 0x1009n, 0x1200n] }),
      sample(1, 0x1003, { callchain: [] }),
      inKernel([USER, 0x1100n]),
    ];
    expect(await getStacks(samples)).toEqual(["t;/a+1ff;/a+1 1", "t;/a+1ff;/a+2 1", "t;/a+3 1", "t;/a+100;k+5 1"]);
  });

  test("a chain that reaches the limit is rooted at a marker", async () => {
    const chains = [[0x1001n], [0x1001n, 0x1011n]].map((chain) => sample(1, 0x1001, { callchain: [USER, ...chain] }));
    const header = { events: [{ attr: { sampleMaxStack: 2 } }] };
    expect(await getStacks(chains, header)).toEqual(["t;/a+1 1", "t;[cut: depth limit]+0;/a+10;/a+1 1"]);
  });

  test("branch records in call-stack mode give the callers", async () => {
    const { IP, TID, TIME, PERIOD, BRANCH_STACK } = SampleField;
    const attr = { sampleType: IP | TID | TIME | PERIOD | BRANCH_STACK, branchSampleType: BranchSample.CALL_STACK };
    const branches = [
      { from: 0x1200n, to: 0x1100n },
      { from: 0x1300n, to: 0x11f0n },
    ];
    expect(await getStacks([sample(1, 0x1108, { branches })], { events: [{ attr }] })).toEqual([
      "t;/a+300;/a+200;/a+108 1",
    ]);
  });

  test("any chains of any threads sum as a plain count does, in either byte order", async () => {
    const anySample = fc.record({
      tid: fc.constantFrom(1, 2, 65),
      chain: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 40 }),
      period: fc.integer({ min: 1, max: 99 }),
    });
    await fc.assert(
      fc.property(fc.array(anySample, { minLength: 1, maxLength: 40 }), fc.boolean(), async (all, littleEndian) => {
        const sums = new Map<string, number>();
        const records = all.map(({ tid, chain, period }) => {
          const frames = chain.map((offset, depth) => `/a+${depth === 0 ? offset : offset - 1}`).reverse();
          const key = [tid === 1 ? "t" : `:${tid}`, ...frames].join(";");
          sums.set(key, (sums.get(key) ?? 0) + period);
          const callchain = chain.map((offset) => BigInt(0x1000 + offset));
          return sample(1, callchain[0]!, { tid, period: BigInt(period), callchain: [USER, ...callchain] });
        });
        expect(await getStacks(records, { littleEndian })).toEqual([...sums].map(([key, sum]) => `${key} ${sum}`));
      }),
      { numRuns: 40 },
    );
  });
});

describe("events", () => {
  const header = { events: [{ name: "dummy" }, { name: "cpu-clock" }, { name: "page-faults" }] };
  const read = (clock: bigint, faults: bigint) => ({
    values: [
      { event: "cpu-clock", value: clock },
      { event: "page-faults", value: faults },
    ],
  });

  test("each member of a group gets its own growth, and events with no samples are left out", async () => {
    const samples = [read(100n, 7n), read(250n, 7n)].map((one) => sample(1, 0x1000, { event: "cpu-clock", read: one }));
    const { events, samples: table } = await replayed([...SET_UP, ...samples], header);
    expect(events).toEqual([
      { name: "cpu-clock", unit: "nanoseconds" },
      { name: "page-faults", unit: "count" },
    ]);
    expect([[...table.event], [...table.count], [...table.period]]).toEqual([
      [0, 1],
      [2, 1],
      [250, 7],
    ]);
  });

  test("filters keep the state that earlier records built", async () => {
    const samples = [10n, 20n, 30n].map((time) => sample(1, 0x1000, { time, period: time }));
    expect(await getStacks(samples, undefined, { comm: "t", time: { from: 15n, to: 20n } })).toEqual(["t;/a+0 20"]);
  });
});

test("a stream of a recording's records keeps its build ids", async () => {
  const header = { buildIds: [{ path: "/a", id: "cd".repeat(20) }] };
  const recording = await readPerfData(encodePerfData([...SET_UP, sample(1, 0x1001), sample(1, 0x1002)], { header }));
  async function* withoutFirst() {
    for await (const record of recording.records()) if (record.kind !== "sample" || record.ip !== 0x1001n) yield record;
  }
  const profile = await replay(withoutFirst(), { binaries: noBinaries });
  expect([lines(profile), profile.binaries[0]!.buildId]).toEqual([["t;/a+2 1"], "cd".repeat(20)]);
});
