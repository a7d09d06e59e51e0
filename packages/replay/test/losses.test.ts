// What a machine without hardware counters, or a test that leaves its settings alone, cannot provoke.
import type { RecordInit } from "@perfloom/perf-format";
import { findings } from "@perfloom/profile";
import { CpuMode, Misc, ReadFormat, type SampleFilter } from "@perfloom/records";
import { symbolize } from "@perfloom/symbolize";
import { describe, expect, test } from "vitest";
import { noBinaries, replayed, sample } from "./support.ts";

const MILLISECOND = 1_000_000n;
const header = { events: [{ attr: { freq: true, samplePeriod: 4000n } }] };
const times = <T>(count: number, make: (index: bigint) => T) =>
  Array.from({ length: count }, (_, i) => make(BigInt(i)));
const samples = times(300, () => sample(1, 0));

async function diagnose(records: RecordInit[]) {
  const profile = await symbolize(await replayed(records, header), { binaries: noBinaries });
  return findings(profile).filter(({ code }) => code !== "mappings-missing");
}

test("lost samples count once, though perf repeats them at the end", async () => {
  const lost: RecordInit[] = [
    { kind: "lost", lost: 100n },
    { kind: "lost-samples", lost: 100n, time: 0n },
  ];
  expect(await diagnose([...samples, ...lost])).toMatchObject([{ code: "lost-samples", share: 0.25 }]);
});

test("throttling costs the samples that would have fallen in the pauses", async () => {
  const pauses = times(20, (index): RecordInit[] => [
    { kind: "throttle", ownTime: 10n * index * MILLISECOND },
    { kind: "unthrottle", ownTime: (10n * index + 1n) * MILLISECOND },
  ]);
  const found = await diagnose([...samples, ...pauses.flat()]);
  expect(found).toMatchObject([{ code: "throttled", share: 0.25, advice: expect.stringContaining("-F 1000") }]);
  expect(await diagnose(samples)).toEqual([]);
});

test("counters that ran for part of the time are multiplexed", async () => {
  const running = (percent: bigint) =>
    times(300, (index) => {
      const read = {
        timeEnabled: 100n * (index + 1n),
        timeRunning: percent * (index + 1n),
        values: [{ value: index + 1n }],
      };
      return sample(1, 0, { read });
    });
  const summary = expect.stringContaining("40%");
  expect(await diagnose(running(40n))).toMatchObject([{ code: "multiplexed", share: 1, summary }]);
  expect(await diagnose(running(100n))).toEqual([]);
});

test("kernel samples with no kernel mapping mean that its addresses were hidden", async () => {
  const inKernel = times(100, () => sample(1, 0xffff_ffff_8100_0000n, { cpuMode: CpuMode.KERNEL }));
  expect(await diagnose([...samples, ...inKernel])).toMatchObject([{ code: "kernel-hidden", share: 0.25 }]);
});

describe("losses by event", () => {
  const events = ["cpu-clock", "page-faults", "dummy"].map((name, index) => ({ name, ids: [BigInt(index + 1)] }));
  const recorded = [1, 1, 1, 2].flatMap((pid) => [sample(pid, 0), sample(pid, 0, { event: 1 })]);
  const closing = (event: number, lost: bigint): RecordInit => ({ kind: "lost-samples", event, lost, time: 0n });

  async function getLosses(records: RecordInit[], filter?: SampleFilter) {
    const { diagnostics } = await replayed([...recorded, ...records], { events }, filter);
    const byEvent = diagnostics.eventLosses!.map(({ event, lostSamples }) => `${event} ${lostSamples}`);
    return [diagnostics.lostSamples, ...byEvent];
  }

  test("follow perf's closing counts, whichever event's record reported the full buffer", async () => {
    const records: RecordInit[] = [{ kind: "lost", eventId: 1n, lost: 40n }, closing(1, 40n)];
    expect(await getLosses(records)).toEqual([40, "page-faults 40"]);
    expect(await getLosses(records, { event: "page-faults" })).toEqual([40, "page-faults 40"]);
    expect(await getLosses(records, { event: "cpu-clock" })).toEqual([0]);
  });

  test("follow the LOST records where perf wrote no closing counts", async () => {
    const records = [1n, 2n, 3n].map((eventId): RecordInit => ({ kind: "lost", eventId, lost: 10n ** eventId }));
    expect(await getLosses(records)).toEqual([1110, "cpu-clock 1010", "page-faults 100"]);
  });

  test("exclude what a BPF filter dropped, and the dummy event's side-band records", async () => {
    const records = [{ ...closing(0, 500n), misc: Misc.LOST_SAMPLES_BPF }, closing(2, 7n)];
    const { diagnostics } = await replayed([...recorded, ...records], { events });
    expect(diagnostics).toMatchObject({ lostSamples: 0, eventLosses: [], lostSideBandRecords: 7 });
  });

  test("count only the selected times and threads", async () => {
    const lostAt = (time: bigint, lost: bigint): RecordInit => ({ kind: "lost", eventId: 1n, time, lost });
    const records = [lostAt(100n, 10n), lostAt(200n, 30n), closing(0, 40n)];
    expect(await getLosses(records, { time: { to: 50n } })).toEqual([0]);
    expect(await getLosses(records, { time: { to: 150n } })).toEqual([10, "cpu-clock 10"]);
    expect(await getLosses(records, { pid: 1 })).toEqual([30, "cpu-clock 30"]);
  });

  test("of a group's leader are also its members'", async () => {
    const readFormat = ReadFormat.GROUP | ReadFormat.ID;
    const group = [events[0]!, { ...events[1]!, attr: { samplePeriod: 0n, readFormat } }];
    const { diagnostics } = await replayed([closing(0, 9n)], { events: group }, { event: "page-faults" });
    expect(diagnostics.eventLosses).toMatchObject([{ event: "page-faults", lostSamples: 9 }]);
  });
});
