import { encodePerfData, type HeaderInit, type RecordInit, readPerfData } from "@perfloom/perf-format";
import { NONE, type Profile, ThreadState } from "@perfloom/records";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type ReplayOptions, replay } from "../src/index.ts";
import { map, noBinaries } from "./support.ts";

const HEADER: HeaderInit = {
  features: { cmdline: ["perf", "record", "-p", "10"] },
  events: [
    { name: "cpu-clock", attr: { contextSwitch: true, freq: false, samplePeriod: 1000n } },
    { name: "context-switches" },
  ],
};
const PID = 10;

const getIds = (tid: number, time: number) => ({ pid: PID, tid, time: BigInt(time) });
const switchIn = (tid: number, time: number): RecordInit => ({ kind: "switch", ...getIds(tid, time) });
const switchOut = (tid: number, time: number, preempted = false): RecordInit => ({
  kind: "switch",
  out: true,
  preempted,
  ...getIds(tid, time),
});
const createSample = (event: number, tid: number, time: number, ip: number): RecordInit => ({
  kind: "sample",
  event,
  ip: BigInt(ip),
  period: 1n,
  ...getIds(tid, time),
});
const createTaskRecord = (kind: "fork" | "exit", tid: number, time: number): RecordInit => ({
  kind,
  parentPid: PID,
  parentTid: PID,
  ...getIds(tid, time),
});

async function replayRecords(records: RecordInit[], options: Partial<ReplayOptions> = {}, header = HEADER) {
  const ascending = records.toSorted((a, b) => Number(a.time! - b.time!));
  const file = encodePerfData([{ ...map(PID, "/app", 0, 0x1000), time: 0n }, ...ascending], { header });
  return replay(await readPerfData(file), { binaries: noBinaries, ...options });
}

/** By `tid;frame;…`, where a frame is a label or an address. */
function sumCosts({ samples, stacks, locations, binaries, threads, events }: Profile, event: string) {
  const costs: Record<string, number> = {};
  for (let row = 0; row < samples.length; row++) {
    if (events[samples.event[row]!]!.name !== event) continue;
    const frames = [];
    for (let stack = samples.stack[row]!; stack !== NONE; stack = stacks.parent[stack]!) {
      const location = stacks.location[stack]!;
      const { kind, path } = binaries[locations.binary[location]!]!;
      frames.unshift(kind === "elf" ? locations.offset[location] : path);
    }
    const key = [threads[samples.thread[row]!]!.tid, ...frames].join(";");
    costs[key] = (costs[key] ?? 0) + samples.period[row]!;
  }
  return costs;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const STEP = fc.record({
  run: fc.integer({ min: 4, max: 3000 }),
  isSampled: fc.boolean(),
  wait: fc.integer({ min: 1, max: 1e9 }),
  isPreempted: fc.boolean(),
  ip: fc.integer({ min: 1, max: 3 }),
});
const SCHEDULES = fc.array(fc.record({ start: fc.integer({ min: 1, max: 1e6 }), steps: fc.array(STEP) }), {
  minLength: 1,
  maxLength: 4,
});

/** The records of threads that are forked, run and wait in turn, and exit; and what they did. */
function simulate(schedules: typeof SCHEDULES extends fc.Arbitrary<infer Value> ? Value : never) {
  const records: RecordInit[] = [];
  const waits: { key: string; start: number; end: number }[] = [];
  const lifetimes = schedules.map(({ start, steps }, index) => {
    const tid = PID + 1 + index;
    let time = start + 5;
    records.push(createTaskRecord("fork", tid, start), switchIn(tid, time));
    waits.push({ key: `${tid};[unknown];[runnable]`, start, end: time });
    for (const { run, isSampled, wait, isPreempted, ip } of steps) {
      if (isSampled) records.push(createSample(0, tid, time + 1, 9));
      time += run;
      records.push(createSample(1, tid, time - 1, ip), switchOut(tid, time, isPreempted), switchIn(tid, time + wait));
      waits.push({ key: `${tid};${ip};${isPreempted ? "[preempted]" : "[blocked]"}`, start: time, end: time + wait });
      time += wait;
    }
    records.push(createTaskRecord("exit", tid, time + 7));
    return { key: String(tid), start, end: time + 7 };
  });
  return { records, waits, lifetimes };
}

function sumOverlaps(intervals: { key: string; start: number; end: number }[], from = 0, to = Number.MAX_VALUE) {
  const sums: Record<string, number> = {};
  for (const { key, start, end } of intervals) {
    const overlap = Math.min(end, to) - Math.max(start, from);
    if (overlap > 0) sums[key] = (sums[key] ?? 0) + overlap;
  }
  return sums;
}

function sumByThread(profile: Profile): Record<string, number> {
  const groups = Object.groupBy(Object.entries(sumCosts(profile, "wall")), ([key]) => key.split(";")[0]!);
  return Object.fromEntries(Object.entries(groups).map(([tid, rows]) => [tid, sum(rows!.map(([, cost]) => cost))]));
}

test("each wait has its stack and duration, and wall is each thread's lifetime, within any time range", async () => {
  await fc.assert(
    fc.asyncProperty(SCHEDULES, fc.option(fc.tuple(fc.nat(2e9), fc.nat(2e9))), async (schedules, bounds) => {
      const { records, waits, lifetimes } = simulate(schedules);
      const [from, to] = bounds ? [bounds[0], bounds[0] + bounds[1]] : [];
      // The same range twice is one range.
      const time = bounds ? [0, 1].map(() => ({ from: BigInt(from!), to: BigInt(to!) })) : undefined;
      const profile = await replayRecords(records, { time });
      expect(sumCosts(profile, "off-cpu")).toEqual(sumOverlaps(waits, from, to));
      expect(sumByThread(profile)).toEqual(sumOverlaps(lifetimes, from, to));
    }),
    { numRuns: 60 },
  );
});

test("wall is each thread's lifetime whichever switches and samples are lost", async () => {
  await fc.assert(
    fc.asyncProperty(SCHEDULES, fc.array(fc.boolean(), { minLength: 1 }), async (schedules, isKept) => {
      const { records, lifetimes } = simulate(schedules);
      const kept = records.filter(
        ({ kind }, index) => kind === "fork" || kind === "exit" || isKept[index % isKept.length],
      );
      expect(sumByThread(await replayRecords(kept))).toEqual(sumOverlaps(lifetimes));
    }),
    { numRuns: 60 },
  );
});

test("the timeline's wall rows and the thread states both tile each lifetime", async () => {
  await fc.assert(
    fc.asyncProperty(SCHEDULES, async (schedules) => {
      const { records, lifetimes, waits } = simulate(schedules);
      const { timeline, threadStates, samples, threads, recordings } = await replayRecords(records, { timeline: true });
      const origin = Number(recordings[0]!.timeOrigin);
      expect([...timeline!.time]).toEqual([...timeline!.time.toSorted()]);
      const costs = Array.from(timeline!.sample, (sample, row) => ({
        event: samples.event[sample],
        thread: samples.thread[sample]!,
        start: timeline!.time[row]!,
        end: timeline!.time[row]! + timeline!.weight[row]!,
      })).filter(({ event }) => event === 0);
      const { start, end, state } = threadStates!;
      const states = Array.from(threadStates!.thread, (thread, row) => ({
        thread,
        start: start[row]!,
        end: end[row]!,
      }));
      for (const lifetime of lifetimes) {
        for (const intervals of [costs, states]) {
          const own = intervals.filter(({ thread }) => String(threads[thread]!.tid) === lifetime.key);
          const starts = own.map((interval) => origin + interval.start);
          expect([...starts, lifetime.end]).toEqual([lifetime.start, ...own.map((interval) => origin + interval.end)]);
        }
      }
      expect(sum(Array.from(state, (kind, row) => (kind === ThreadState.BLOCKED ? end[row]! - start[row]! : 0)))).toBe(
        sum(waits.filter(({ key }) => key.endsWith("[blocked]")).map((wait) => wait.end - wait.start)),
      );
    }),
    { numRuns: 30 },
  );
});

test("time next to a lost switch is charged to no function", async () => {
  const profile = await replayRecords([
    createSample(1, PID, 100, 1),
    switchOut(PID, 110),
    // The switch in is lost.
    createSample(1, PID, 500, 2),
    switchOut(PID, 510),
    switchIn(PID, 600),
    createSample(0, PID, 650, 3),
    // The switch out is lost.
    switchIn(PID, 900),
    // Its sample is lost.
    switchOut(PID, 910),
    switchIn(PID, 1000),
  ]);
  expect(sumCosts(profile, "wall")).toEqual({
    "10;[unknown];[lost switch]": 390 + 250,
    "10;2;[blocked]": 90,
    "10;3": 10 + 10 + 50,
    "10;[unknown];[blocked]": 90,
    "10;[unknown];[running]": 10,
  });
});

test("waits that span the start or the end of the recording count up to it", async () => {
  const names = [11, 12, 13].map((tid): RecordInit => ({ kind: "comm", comm: `thread-${tid}`, ...getIds(tid, 0) }));
  const records = [...names, createSample(1, 11, 100, 1), switchOut(11, 110), switchIn(12, 400), switchOut(12, 1000)];
  expect(sumCosts(await replayRecords(records), "off-cpu")).toEqual({
    "11;1;[blocked]": 890,
    "12;[unknown];[already waiting]": 300,
    "13;[unknown];[already waiting]": 900,
  });
  const selected = await replayRecords(records, { comm: "thread-11", event: "off-cpu" });
  expect([selected.events.map(({ name }) => name), selected.threads.length]).toEqual([["off-cpu"], 1]);
  expect(sumCosts(selected, "off-cpu")).toEqual({ "11;1;[blocked]": 890 });
});

test("a CPU sample next to a switch is no lost switch, but one in the middle of a wait is", async () => {
  const [out, back] = [switchOut(PID, 10), switchIn(PID, 1_000_010)];
  const getCosts = async (...times: number[]) =>
    sumCosts(await replayRecords([out, back, ...times.map((time) => createSample(0, PID, time, 1))]), "wall");
  expect(await getCosts(1500, 999_000)).toEqual({ "10;[unknown];[blocked]": 1e6 });
  expect(await getCosts(500_000)).toEqual({ "10;[unknown];[lost switch]": 1e6 });
});

test("a recording whose switches were stripped has no wall time", async () => {
  const records = [createSample(0, PID, 5, 1), createSample(0, PID, 900, 1)];
  const { events, timeline } = await replayRecords(records, { timeline: true }, { events: HEADER.events });
  expect([events.map(({ name }) => name), timeline!.length]).toEqual([["cpu-clock"], 2]);
});

test("a CPU sample stands for a few periods at most", async () => {
  const records = [switchIn(PID, 1), createSample(0, PID, 100_001, 1)];
  expect(sumCosts(await replayRecords(records), "wall")).toEqual({ "10;1": 8000, "10;[unknown];[running]": 92_000 });
});

test("wall comes first, and the recorded events are as without it", async () => {
  const records = [createSample(0, PID, 5, 1), createSample(1, PID, 9, 2), switchOut(PID, 10), switchIn(PID, 50)];
  const [profile, plain] = await Promise.all([replayRecords(records), replayRecords(records, { wallTime: false })]);
  expect(profile.events.map(({ name }) => name)).toEqual(["wall", "off-cpu", "cpu-clock", "context-switches"]);
  expect(profile.events.slice(2)).toEqual(plain.events);
  for (const { name } of plain.events) expect(sumCosts(profile, name)).toEqual(sumCosts(plain, name));
});
