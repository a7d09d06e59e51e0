import { type Profile, ThreadState } from "@perfloom/records";
import { createProfile, listStacks } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  analyzeTimeline,
  createTable,
  maskSamples,
  selectSamples,
  splitByTime,
  TimelineBuilder,
} from "../src/index.ts";

const MS = 1e6;
const ORIGIN = 5_000_000_000n;
const STEADY = ["main;parse;burn", "main;render;burn", "main;render;layout"];
type Row = [time: number, stack: string, weight?: number];

/** Times and weights are in milliseconds. */
function createTimeline(rows: Row[], event = "cpu-clock"): Profile {
  const groups = Map.groupBy(rows, ([, stack]) => stack);
  const lines = Array.from(groups, ([stack, own]) => {
    const period = own.reduce((sum, [, , weight = 1]) => sum + weight * MS, 0);
    return `count=${own.length} ${stack} ${period}`;
  });
  const sampleRows = new Map(groups.keys().map((stack, row) => [stack, row]));
  const timeline = new TimelineBuilder();
  for (const [time, stack, weight = 1] of rows.toSorted(([a], [b]) => a - b)) {
    timeline.add(time * MS, -1, weight * MS, sampleRows.get(stack)!);
  }
  return {
    ...createProfile(lines),
    events: [{ name: event, unit: "nanoseconds" }],
    recordings: [{ labels: {}, timeOrigin: ORIGIN }],
    timeline: timeline.finish(),
  };
}

/** Calls `getStack` every `step` ms for 10 s. It returns undefined for no sample. */
function sampleRun(getStack: (time: number) => string | undefined, step = 1): Row[] {
  return Array.from({ length: 10_000 / step }, (_, index): Row[] => {
    const stack = getStack(index * step);
    return stack ? [[index * step, stack, step]] : [];
  }).flat();
}

function createRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const pickSteady = (fraction: number) => STEADY[Math.floor(fraction * STEADY.length)]!;
const isWithin = (time: number, start: number, length = 300) => time >= start && time < start + length;
const listIntervals = (rows: Row[], event?: string) =>
  analyzeTimeline(createTimeline(rows, event)).intervals.map((interval) => [
    interval.function,
    Math.round(interval.start / MS / 100) * 100,
    Math.round(interval.end / MS / 100) * 100,
  ]);

describe("intervals", () => {
  test("a spike is found at any time, rate and CPU contention, and a steady run has none", async () => {
    const anyRun = fc.tuple(
      fc.integer(),
      fc.integer({ min: 1200, max: 8500 }),
      fc.constantFrom([1, 1], [1, 0.3], [10, 1]),
    );
    await fc.assert(
      fc.property(anyRun, ([seed, start, [step, cpuFraction]]) => {
        const random = createRandom(seed);
        const steady = sampleRun(() => (random() < cpuFraction! ? pickSteady(random()) : undefined), step);
        expect(listIntervals(steady)).toEqual([]);
        const spiky = steady.map(
          ([time, stack, weight]): Row => [time, isWithin(time, start) ? "main;rebuild@app.c:9;burn" : stack, weight],
        );
        const { intervals } = analyzeTimeline(createTimeline(spiky));
        expect(intervals).toMatchObject([{ function: "rebuild", line: 9, callers: ["main"], leaf: "burn" }]);
        expect(Math.abs(intervals[0]!.start / MS - start)).toBeLessThan(40);
        expect(Math.abs(intervals[0]!.end / MS - start - 300)).toBeLessThan(40);
      }),
      { numRuns: 12 },
    );
  });

  test.each([7, 50, 200, 330])("a cycle of phases of %d ms is steady", (length) => {
    expect(listIntervals(sampleRun((time) => `main;phase${Math.floor(time / length) % 5}`))).toEqual([]);
  });

  test("a spike is found in a program that gets a time slice of 4 ms in every 50", () => {
    const getStack = (time: number) => (isWithin(time, 3000) ? "main;rebuild" : pickSteady((time % 7) / 7));
    expect(listIntervals(sampleRun((time) => (time % 50 < 4 ? getStack(time) : undefined)))).toEqual([
      ["rebuild", 3000, 3300],
    ]);
  });

  test("start-up and exit are not listed", () => {
    expect(
      listIntervals(sampleRun((time) => (time < 200 ? "main;load" : time > 9800 ? "main;exit" : "main;run"))),
    ).toEqual([]);
  });

  test("recurring stalls are listed, the longest first", () => {
    const isStalled = (time: number) => isWithin(time, 2000, 200) || isWithin(time, 5000, 400) || isWithin(time, 8000);
    expect(listIntervals(sampleRun((time) => (isStalled(time) ? "main;collect" : "main;run")))).toEqual([
      ["collect", 5000, 5400],
      ["collect", 8000, 8300],
      ["collect", 2000, 2200],
    ]);
  });

  test("a function that always runs can be a spike", () => {
    const rows = sampleRun((time) => (isWithin(time, 4000) || time % 2 ? "main;parse" : "main;render"));
    expect(listIntervals(rows)).toEqual([["parse", 4000, 4300]]);
  });

  test("so can a third of the run", () => {
    expect(listIntervals(sampleRun((time) => (isWithin(time, 3000, 3500) ? "main;retry" : "main;run")))).toEqual([
      ["retry", 3000, 6500],
    ]);
  });

  test("so can a burst of the usual stacks in an idle program", () => {
    const rows = sampleRun((time) => (isWithin(time, 6000) || time % 50 === 0 ? "main;serve" : undefined));
    expect(listIntervals(rows)).toEqual([["serve", 6000, 6300]]);
  });

  test("so can one thread of eight", () => {
    const rows = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((thread) =>
      sampleRun((time) => `thread=t${thread} start;${thread === 3 && isWithin(time, 7000) ? "compact" : "work"}`, 2),
    );
    expect(analyzeTimeline(createTimeline(rows)).intervals).toMatchObject([
      { function: "compact", thread: { name: "t3" } },
    ]);
  });

  test("a stall among idle threads is named by its caller in the program, and is no activity", () => {
    const rows: Row[] = [
      ...sampleRun((time) => (isWithin(time, 5000) ? undefined : "main;run")),
      [5000, "main;flush;/lib/libc.so.6!fsync;[kernel.kallsyms]!schedule;[blocked]![blocked]", 300],
      ...[1, 2, 3, 4, 5].map((thread): Row => [0, `thread=pool${thread} idle;[blocked]![blocked]`, 10_000]),
    ];
    expect(listIntervals(rows, "wall")).toEqual([["flush", 5000, 5300]]);
    const { threads } = analyzeTimeline(createTimeline(rows, "wall"), { bucketCount: 4 });
    expect(threads[0]!.activity).toEqual([2500, 2500, 2200, 2500].map((time) => time * MS));
    expect(threads.slice(1).map(({ total }) => total)).toEqual([0, 0, 0, 0, 0]);
  });

  test("a single sample has none", () => {
    expect(listIntervals([[0, "main"]])).toEqual([]);
  });
});

describe("time ranges", () => {
  const sumPeriods = ({ samples }: Profile) => samples.period.reduce((sum, period) => sum + period, 0) / MS;

  test("intervals and thread states are clipped to the union of the ranges", async () => {
    const anyRange = fc.tuple(fc.nat(60), fc.nat(20));
    await fc.assert(
      fc.property(fc.array(anyRange, { minLength: 1, maxLength: 4 }), (ranges) => {
        const threadStates = createTable("threadStates", 1, {
          thread: Int32Array.of(0),
          end: Float64Array.of(50 * MS),
          state: Int32Array.of(ThreadState.BLOCKED),
        });
        const rows: Row[] = [
          [0, "a", 10],
          [0, "thread=b b", 50],
          [10, "c", 40],
        ];
        const profile = { ...createTimeline(rows, "wall"), threadStates };
        const time = ranges.map(([start, length]) => ({
          from: { offset: BigInt(start * MS) },
          to: ORIGIN + BigInt((start + length) * MS),
        }));
        const covered = Array.from({ length: 50 }).filter((_, ms) =>
          ranges.some((range) => isWithin(ms, ...range)),
        ).length;
        const selected = selectSamples(profile, { time });
        expect([sumPeriods(selected), sumPeriods(maskSamples(profile, { time }))]).toEqual([2 * covered, 2 * covered]);
        expect(selected.timeline!.time).toEqual(selected.timeline!.time.toSorted());
        const { start, end } = selected.threadStates!;
        expect(end.reduce((sum, value, row) => sum + value - start[row]!, 0)).toBe(covered * MS);
      }),
    );
  });

  test("adjacent percentages share no sample and miss none", () => {
    const profile = createTimeline(Array.from({ length: 101 }, (_, time) => [time, "main"]));
    const slices = [0, 0.25, 0.5, 0.75].map((from) => ({ from: { fraction: from }, to: { fraction: from + 0.25 } }));
    expect(slices.map((slice) => sumPeriods(selectSamples(profile, { time: [slice] })))).toEqual([25, 25, 25, 26]);
    expect(() => selectSamples(profile, { time: [{ from: { fraction: 2 } }] })).toThrow(/from 0 to 1/);
  });

  test("a split gives each sample to one side, and the ratio of their durations", () => {
    const profile = createTimeline(sampleRun((time) => (isWithin(time, 1000, 2000) ? "inside" : "outside")));
    const { interval, rest, scale } = splitByTime(profile, [
      { from: { offset: 1_000_000_000n }, to: { offset: 2_999_000_000n } },
    ]);
    expect(listStacks(interval)).toMatchObject([{ frames: [{ name: "inside" }], count: 2000 }]);
    expect(listStacks(rest)).toMatchObject([{ frames: [{ name: "outside" }], count: 8000 }]);
    expect(scale).toBeCloseTo(0.25);
    expect(() => splitByTime(profile, [{}])).toThrow(/covers every sample/);
    expect(() => splitByTime(profile, [{ to: 1n }])).toThrow(/has no samples/);
  });
});
