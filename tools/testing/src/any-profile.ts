import { createTable, TimelineBuilder } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import * as fc from "fast-check";
import { anyStacks, createProfile } from "./profiles.ts";

/** Any UTF-16, lone surrogates included, and the keys that are special to objects. */
const anyText = fc.oneof(
  fc.string({ unit: fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)) }),
  fc.constantFrom("__proto__", "constructor"),
);

/** Gives each sample a time. They are 1 µs apart, in an order that `stride` shuffles. */
export function withTimeline(profile: Profile, timeOrigin: bigint, stride = 1): Profile {
  const { samples } = profile;
  const entries = Array.from(samples.count).flatMap((count, sample) => {
    const weight = Math.floor(samples.period[sample]! / count);
    // The first sample takes the remainder, so that the weights add up to the period.
    const remainder = samples.period[sample]! - weight * count;
    return Array.from({ length: count }, (_, index) => ({ sample, weight: weight + (index === 0 ? remainder : 0) }));
  });
  const order = entries.map((entry, index) => ({ ...entry, rank: (index * stride) % 101 }));
  const timeline = new TimelineBuilder();
  for (const [index, { sample, weight }] of order.sort((a, b) => a.rank - b.rank).entries()) {
    timeline.add(1000 * index, index % 3, weight, sample);
  }
  const recordings = profile.recordings.map((recording) => ({ ...recording, timeOrigin }));
  return { ...profile, recordings, timeline: timeline.finish() };
}

/** Symbolized profiles that use every table and list. */
export const anyProfile: fc.Arbitrary<Profile> = fc
  .record({
    stacks: anyStacks,
    timeOrigin: fc.bigInt({ min: 0n, max: 2n ** 64n - 1n }),
    stride: fc.integer({ min: 1, max: 100 }),
    labels: fc.array(fc.tuple(anyText, anyText), { maxLength: 3 }),
    text: anyText,
    code: fc.uint8Array(),
    start: fc.maxSafeNat(),
    hasBranches: fc.boolean(),
    lostSamples: fc.nat(),
  })
  .map(({ stacks, timeOrigin, stride, labels, text, code, start, hasBranches, lostSamples }) => {
    const problems = [{ binary: 0, code: "stripped" as const, detail: text }];
    const profile = withTimeline(createProfile(stacks, { lostSamples, binaries: problems }), timeOrigin, stride);
    const { locations, files } = profile;
    const [zero, number] = [Int32Array.of(0), Float64Array.of(start)];
    const branchCount = Number(hasBranches);
    const [end, count] = [zero.slice(0, branchCount), number.slice(0, branchCount)];
    return {
      ...profile,
      recordings: [
        { ...profile.recordings[0]!, hostname: text, commandLine: [text], labels: Object.fromEntries(labels) },
      ],
      nativeSymbols: createTable("nativeSymbols", 1, {
        binary: zero,
        start: number,
        size: Float64Array.of(code.length),
      }),
      locations: { ...locations, nativeSymbol: locations.binary.map((binary) => (binary === 0 ? 0 : -1)) },
      branches: createTable("branches", branchCount, { from: end, to: end, count }),
      ranges: createTable("ranges", branchCount, { first: end, last: end, count }),
      threadStates: createTable("threadStates", 1, { thread: zero, end: number }),
      machineCode: createTable("machineCode", 1, { nativeSymbol: zero, bytes: [code] }),
      ...(files.length > 0 && { sources: createTable("sources", 1, { file: zero, binary: zero, text: [text] }) }),
    };
  });
