import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { createTable, TimelineBuilder } from "@perfloom/profile";
import { type Profile, ThreadState } from "@perfloom/records";
import { anyProfile, createProfile, listStacks, withTimeline } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getLibraries, toFirefoxChunks } from "../src/index.ts";
import { toFirefoxGzip } from "../src/node/index.ts";

const write = (profile: Profile) => JSON.parse([...toFirefoxChunks(profile)].join(""));
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** The functions and lines of a row of the stack table, outermost first. */
function readStack({ shared }: ReturnType<typeof write>, leaf: number | null): string[] {
  const { stackTable, frameTable, funcTable, stringArray } = shared;
  const frames: string[] = [];
  for (let stack = leaf; stack !== null; stack = stackTable.prefix[stack]) {
    const frame = stackTable.frame[stack];
    const name = stringArray[funcTable.name[frameTable.func[frame]]];
    frames.unshift(`${frameTable.inlineDepth[frame] > 0 ? "+" : ""}${name}:${frameTable.line[frame] ?? 0}`);
  }
  return frames;
}

test("every stack keeps its weight, lines and inline frames, with or without a timeline", async () => {
  await fc.assert(
    fc.property(anyProfile, fc.boolean(), (full, hasTimeline) => {
      const profile = hasTimeline ? full : { ...full, timeline: undefined };
      const expected = new Map<string, number>();
      for (const { frames, weight, thread, event } of listStacks(profile)) {
        const track = event === profile.events[0]!.name ? thread : `${thread} (${event})`;
        const key = [track, ...frames.map(({ inlined, name, line }) => `${inlined ? "+" : ""}${name}:${line}`)].join();
        expected.set(key, (expected.get(key) ?? 0) + weight);
      }
      const file = write(profile);
      const actual = new Map<string, number>();
      for (const { name, samples } of file.threads) {
        expect(samples.time).toEqual(samples.time.toSorted((a: number, b: number) => a - b));
        expect([samples.stack.length, samples.time.length]).toEqual([samples.length, samples.length]);
        for (const [row, weight] of samples.weight.entries()) {
          const key = [name, ...readStack(file, samples.stack[row])].join();
          actual.set(
            key,
            (actual.get(key) ?? 0) + Math.round(weight * (samples.weightType === "tracing-ms" ? 1e6 : 1)),
          );
        }
      }
      expect(actual).toEqual(expected);
      expect(new Set(file.threads.map(({ tid }: { tid: unknown }) => tid)).size).toBe(file.threads.length);
    }),
    { numRuns: 40 },
  );
});

test("a wait is spread over its duration, uses no CPU, and has a category and a marker", () => {
  const stacks = createProfile(
    "event=wall count=1 main;work 1000000\nevent=wall count=1 main;[blocked]![blocked] 9000000000",
  );
  const timeline = new TimelineBuilder();
  timeline.add(0, -1, 1e6, 0);
  timeline.add(1e6, -1, 9e9, 1);
  const file = write({
    ...stacks,
    events: [{ name: "wall", unit: "nanoseconds" }],
    recordings: [{ labels: {}, duration: 9001e6 }],
    timeline: timeline.finish(),
    threadStates: createTable("threadStates", 2, {
      thread: Int32Array.of(0, 0),
      start: Float64Array.of(0, 1e6),
      end: Float64Array.of(1e6, 9001e6),
      state: Int32Array.of(ThreadState.RUNNING, ThreadState.BLOCKED),
    }),
  });
  const [{ samples, markers }] = file.threads;
  expect(sum(samples.weight)).toBeCloseTo(9001);
  expect(sum(samples.weight.filter((_: number, row: number) => samples.time[row] <= 3000)) / 3000).toBeCloseTo(1, 1);
  expect(sum(samples.threadCPUDelta)).toBe(1e6);
  const category = file.shared.frameTable.category[file.shared.stackTable.frame[samples.stack.at(-1)]];
  expect(file.meta.categories[category].name).toBe("Blocked");
  expect(markers).toMatchObject({ length: 1, startTime: [1], endTime: [9001], phase: [1], category: [category] });
});

test("a tracepoint is a marker with its stack, and a counter with modifiers is not", () => {
  const file = write(withTimeline(createProfile("event=sched:sched_waking main;wake 2\nevent=cycles:u main 3"), 0n));
  const [{ samples, markers }, ...others] = file.threads;
  expect([others, samples.length, markers.length]).toEqual([[], 3, 2]);
  expect(file.shared.stringArray[markers.name[0]]).toBe("sched:sched_waking");
  expect(readStack(file, markers.data[0].cause.stack)).toEqual(["main:0", "wake:0"]);
});

test("a library has its build id as a GUID, and addresses from its first segment", () => {
  const profile = createProfile("main");
  const binaries = [{ ...profile.binaries[0]!, buildId: "000102030405060708090a0b0c0d0e0f10111213" }];
  const locations = { ...profile.locations, address: profile.locations.offset.map((offset) => offset + 0x400000) };
  expect(getLibraries({ ...profile, binaries, locations })).toEqual([
    { debugName: "app", breakpadId: "030201000504070608090A0B0C0D0E0F0", addressBase: 0x400000 },
  ]);
});

test("a file of many chunks is the same when gzipped, and keeps any text", async () => {
  const name = '"\\\n</script>-1 é😀';
  const profile = withTimeline(createProfile([{ frames: [{ name }], weight: 50_000 }]), 0n);
  const file = JSON.parse(gunzipSync(await buffer(toFirefoxGzip(profile))).toString());
  expect(file).toEqual(write(profile));
  expect(file.threads[0].samples.time).toHaveLength(50_000);
  expect(readStack(file, 0)).toEqual([`${name}:0`]);
});
