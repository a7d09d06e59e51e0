import type { Profile } from "@perfloom/records";
import { anyProfile, createProfile, listStacks, withTimeline } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  compactProfile,
  describeFunction,
  getThreadIdentity,
  mergeProfiles,
  selectSamples,
  shapeProfile,
  summarize,
} from "../src/index.ts";

/** Every sample spelled out, which no renumbering changes. */
function listSamples(profile: Profile) {
  const stacks = listStacks(profile);
  const { time, cpu, weight, sample } = profile.timeline;
  return Array.from(sample, (row, index) => {
    const { frames, thread, event } = stacks[row];
    return { frames, thread, event, time: time[index], cpu: cpu[index], weight: weight[index] };
  });
}

function expectTimelineToAddUp({ samples, timeline }: Profile) {
  const [counts, periods] = [new Float64Array(samples.length), new Float64Array(samples.length)];
  timeline.sample.forEach((row, index) => {
    counts[row]++;
    periods[row] += timeline.weight[index];
  });
  expect([counts, periods]).toEqual([samples.count, samples.period]);
}

describe("compactProfile", () => {
  test("keeps the chosen samples as they were, and no row that they do not use", async () => {
    await fc.assert(
      fc.property(anyProfile, fc.nat(), (profile, bits) => {
        const kept = Uint8Array.from(profile.samples.count, (_, row) => (bits >> row) & 1);
        const compacted = compactProfile(profile, kept);
        const expected = listSamples(profile).filter((_, index) => kept[profile.timeline.sample[index]]);
        expect(listSamples(compacted)).toEqual(expected);
        if (profile.ranges.length > 0) return;
        const names = new Set(expected.flatMap(({ frames }) => frames.map(({ name }) => name)));
        expect(compacted.functions.name.toSorted()).toEqual([...names].sort());
        expect(compacted.threads.length).toBe(new Set(expected.map(({ thread }) => thread)).size);
      }),
    );
  });

  test("drops the source text of files that no sample uses any more", () => {
    const profile = createProfile("public@a.c:1\nsecret@b.c:1");
    const sources = { length: 2, file: Int32Array.of(0, 1), binary: Int32Array.of(0, 0), text: ["A", "B"] };
    const shaped = shapeProfile({ ...profile, sources }, { drop: "public" });
    expect([shaped.files, shaped.sources.text, [...shaped.sources.file]]).toEqual([["b.c"], ["B"], [0]]);
  });
});

test("the timeline adds up to the samples after every transform", async () => {
  await fc.assert(
    fc.property(anyProfile, anyProfile, (profile, other) => {
      const name = profile.functions.name[0];
      for (const options of [{ focus: name }, { hide: name }, { foldInlined: true, splitThreads: true }]) {
        expectTimelineToAddUp(shapeProfile(profile, options));
      }
      const merged = mergeProfiles([profile, other]);
      expectTimelineToAddUp(merged);
      expect(listSamples(merged)).toEqual([...listSamples(profile), ...listSamples(other)]);
    }),
    { numRuns: 40 },
  );
});

describe("selectSamples", () => {
  test("keeps exactly the samples in the ranges, threads and events, on any clock", async () => {
    await fc.assert(
      fc.property(anyProfile, fc.nat(50), fc.nat(200), (profile, first, count) => {
        const origin = profile.recordings[0].timeOrigin;
        const [from, to] = [1000 * first, 1000 * (first + count)];
        const selected = selectSamples(profile, {
          time: [{ from: origin + BigInt(from), to: origin + BigInt(to) }, { to: origin }],
          thread: ({ name }) => name !== "io",
          event: ({ name }) => name === "cpu-clock",
        });
        const expected = listSamples(profile).filter(
          ({ time, thread, event }) =>
            ((time >= from && time <= to) || time === 0) && thread !== "io" && event === "cpu-clock",
        );
        expect(listSamples(selected)).toEqual(expected);
        expectTimelineToAddUp(selected);
      }),
    );
  });

  test("takes each recording's times on its own clock", () => {
    const merged = mergeProfiles([
      withTimeline(createProfile("early 2"), 0n),
      withTimeline(createProfile("late 2"), 5000n),
    ]);
    const { rows } = summarize(selectSamples(merged, { time: [{ from: 1000n, to: 5000n }] })).events[0];
    expect(rows.map(({ name, samples }) => [name, samples])).toEqual([
      ["early", 1],
      ["late", 1],
    ]);
  });

  test("keeps only the losses of the selected event", () => {
    const eventLosses = [{ event: "page-faults", lostSamples: 7, throttledSamples: 0 }];
    const profile = createProfile("main 10\nevent=page-faults main 10", { lostSamples: 7, eventLosses });
    const getLost = (event: string) =>
      selectSamples(profile, { event: ({ name }) => name === event }).diagnostics.lostSamples;
    expect([getLost("cpu-clock"), getLost("page-faults")]).toEqual([0, 7]);
  });

  test("rejects a time range if any merged input had no timeline", () => {
    const merged = mergeProfiles([withTimeline(createProfile("a"), 0n), createProfile("b")]);
    expect(() => selectSamples(merged, { time: [{ from: 0n }] })).toThrow(
      expect.objectContaining({ code: "no-timeline" }),
    );
  });
});

test("a thread keeps its identity when it is renamed, but shares none with another recording's", () => {
  const thread = { pid: 1, tid: 1, name: "a", processName: "a" };
  const others = [{ name: "b" }, { generation: 1 }, { recording: 1 }];
  expect(others.map((more) => getThreadIdentity({ ...thread, ...more }) === getThreadIdentity(thread))).toEqual([
    true,
    false,
    false,
  ]);
});

test("an imported function joins the only function of its name", () => {
  const recorded = createProfile("main@a.c:1 1\n/x.so!init 2\n/y.so!init 4");
  const { rows } = summarize(mergeProfiles([createProfile("[unknown]!main 10\n[unknown]!init 20"), recorded]))
    .events[0];
  expect(rows.map(({ name, self }) => `${name} ${self}`)).toEqual(["init 20", "main 11", "init 4", "init 2"]);
});

describe("options", () => {
  const profile = createProfile("main;Read 1\nmain;read 2\nmain;thread 4");

  test("a RegExp is a pattern, with its flags and without its state", () => {
    expect(summarize(shapeProfile(profile, { focus: /^read$/gi })).events[0].period).toBe(3);
    expect(describeFunction(profile, /^th/).events[0].rows[0].self).toBe(4);
    expect(() => shapeProfile(profile, { drop: /^ead/ })).toThrow("no sampled function matches /^ead/");
  });

  test.each([{ by: "colour" }, { sort: "name" }])("%o is an error", (options) => {
    expect(() => summarize(profile, options)).toThrow(expect.objectContaining({ code: "bad-option" }));
  });
});
