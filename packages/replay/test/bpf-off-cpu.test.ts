// The layouts are those of perf's `off_cpu_write`, `off_cpu_dump` and `__set_offcpu_sample`.
import { encodePerfData, type RecordInit, readPerfData, summarize } from "@perfloom/perf-format";
import { CpuMode, EventType, SampleField } from "@perfloom/records";
import { expect, test } from "vitest";
import { replay } from "../src/index.ts";
import { lines, map, noBinaries, USER } from "./support.ts";

const { IDENTIFIER, IP, TID, TIME, CPU, PERIOD, CALLCHAIN, RAW } = SampleField;
const PLACEHOLDER_TIME = 0xffffffffn << 32n;

const SETUP: RecordInit[] = [
  { kind: "comm", pid: 7, tid: 7, comm: "main", time: 1n },
  { ...map(7, "/app", 0x1000, 0x1000), time: 2n },
  { kind: "fork", pid: 7, tid: 8, parentPid: 7, parentTid: 7, time: 3n },
  { kind: "comm", pid: 7, tid: 8, comm: "worker", time: 4n },
  { kind: "sample", event: 0, pid: 7, tid: 7, ip: 0x1001n, period: 5n, time: 1000n },
  { kind: "sample", event: 0, pid: 7, tid: 7, ip: 0x1001n, period: 5n, time: 3000n },
];

function openRecording(stackField: number, samples: RecordInit[]) {
  const sampleType = IDENTIFIER | IP | TID | TIME | CPU | PERIOD;
  const events = [
    { name: "cpu-clock", attr: { sampleType } },
    { name: "offcpu-time", attr: { type: EventType.SOFTWARE, config: 10n, sampleType: sampleType | stackField } },
  ];
  const features = { sampleTime: { first: 1000n, last: PLACEHOLDER_TIME } };
  return readPerfData(encodePerfData([...SETUP, ...samples], { header: { events, features } }));
}

/** The ids, the period, the callchain, the cgroup and the padding. */
function createRaw(lowId: bigint, highId: bigint, period: bigint, chain: bigint[]): Uint8Array {
  const words = BigUint64Array.of((highId << 32n) | lowId, period, BigInt(chain.length + 1), USER, ...chain, 0n, 0n);
  return new Uint8Array(words.buffer).subarray(0, -4);
}

test("the older layout has durations, and its placeholder times are no part of the recording's span", async () => {
  const callchain = [USER, 0x1010n, 0x1021n];
  const recording = await openRecording(CALLCHAIN, [
    { kind: "sample", event: 1, pid: 7, tid: 8, ip: 0x1010n, callchain, period: 400n, time: PLACEHOLDER_TIME },
  ]);
  const profile = await replay(recording, { binaries: noBinaries });
  expect(lines(profile)).toEqual(["main;/app+1 10", "worker;/app+20;/app+10 400"]);
  expect(profile.events[1]).toEqual({ name: "offcpu-time", unit: "nanoseconds" });
  expect(profile.recordings[0]!.duration).toBe(2000);
  expect((await summarize(recording)).time).toEqual({ first: 1000n, last: 3000n });
  expect(recording.header.features.sampleTime).toBeUndefined();
});

test("the current layout has its thread, duration and stack in the raw data, with the ids in either order", async () => {
  const direct = { kind: "sample", event: 1, pid: 0, tid: 0, cpuMode: CpuMode.KERNEL, period: 0n } as const;
  const recording = await openRecording(RAW, [
    { ...direct, time: 3100n, raw: createRaw(8n, 7n, 600n, [0x1010n, 0x1021n]) },
    { ...direct, time: 3200n, raw: createRaw(7n, 8n, 70n, [0x1010n, 0x1021n]) },
    { ...direct, time: 3300n, raw: createRaw(7n, 7n, 1n, [0x1030n]).subarray(0, 28) },
    { ...direct, time: PLACEHOLDER_TIME, raw: createRaw(7n, 7n, 9n, [0x1030n]) },
    { ...direct, time: PLACEHOLDER_TIME + 1n, raw: createRaw(7n, 7n, 2n, []) },
  ]);
  const profile = await replay(recording, { binaries: noBinaries, event: "off-cpu" });
  expect(lines(profile)).toEqual(["worker;/app+20;/app+10 670", "main;/app+30 9", "main;[unknown]+0 2"]);
  expect(profile.diagnostics.parseErrors).toMatchObject([{ code: "bad-sample" }]);
  const selected = await Array.fromAsync(recording.samples({ filter: { tid: 8 } }));
  expect(selected).toMatchObject([600n, 70n].map((period) => ({ pid: 7, tid: 8, period, ip: 0x1010n })));
});
