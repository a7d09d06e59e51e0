import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { PerfloomError } from "@perfloom/bytes";
import {
  compactProfile,
  findings,
  mergeProfiles,
  ProfileBuilder,
  selectSamples,
  shapeProfile,
  summarize,
  summarizeBranches,
} from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { anyProfile, createProfile, withTimeline } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORMAT_VERSION, readPerfloom, readProfile, toPerfloom } from "../src/index.ts";
import { decodeContainer, encodeContainer } from "../src/saved/container.ts";
import { upgradeProfile } from "../src/saved/upgrade.ts";
import { createFixtureProfile } from "./fixture-profile.ts";

const toSection = (bytes: Uint8Array) => ({ read: () => bytes });
const saveAndLoad = (profile: Profile) => readPerfloom(toPerfloom(profile));
const sample = withTimeline(
  createProfile("count=3 main@a.c:1;+f@a.h:2;/lib/x.so!g 30\nthread=io count=2 main@a.c:3 8"),
  5n,
);
const saved = toPerfloom(sample);

function getErrorCode(bytes: Uint8Array) {
  try {
    readPerfloom(bytes, { name: "run.perfloom" });
  } catch (error) {
    expect(error).toBeInstanceOf(PerfloomError);
    expect(error.message).toMatch(/^run\.perfloom .*; /);
    return error.code;
  }
}

test("any profile survives saving and loading unchanged", async () => {
  await fc.assert(fc.property(anyProfile, (profile) => void expect(saveAndLoad(profile)).toEqual(profile)));
});

test.each<[string, (profile: Profile) => Profile]>([
  ["focus", (profile) => shapeProfile(profile, { focus: profile.functions.name[0] })],
  ["drop", (profile) => shapeProfile(profile, { drop: profile.functions.name.at(-1) })],
  ["hide", (profile) => shapeProfile(profile, { hide: profile.functions.name[0] })],
  ["foldInlined", (profile) => shapeProfile(profile, { foldInlined: true })],
  ["splitThreads", (profile) => shapeProfile(profile, { splitThreads: true })],
  ["shortNames", (profile) => shapeProfile(profile, { shortNames: true })],
  ["a selection of threads", (profile) => selectSamples(profile, { thread: ({ name }) => name !== "io" })],
  [
    "a selection of times",
    (profile) => selectSamples(profile, { time: [{ to: profile.recordings[0].timeOrigin + 9000n }] }),
  ],
  ["compaction", (profile) => compactProfile(profile)],
  ["merging", (profile) => mergeProfiles([profile, sample])],
])("%s commutes with saving and loading", async (_, transform) => {
  await fc.assert(
    fc.property(anyProfile, (profile) => {
      expect(transform(saveAndLoad(profile))).toEqual(saveAndLoad(transform(profile)));
    }),
    { numRuns: 25 },
  );
});

test("the timeline can be left out, and the file gzipped", () => {
  expect(readPerfloom(saved, { timeline: false })).toEqual({ ...sample, timeline: undefined });
  expect(readProfile(gzipSync(saved))).toEqual(sample);
});

test("a profile of addresses is not saved", () => {
  const builder = new ProfileBuilder();
  builder.location(0, 16);
  expect(() => toPerfloom(builder.finish())).toThrow(expect.objectContaining({ code: "not-symbolized" }));
});

describe("a bad file", () => {
  const getSections = () =>
    decodeContainer(saved, "", FORMAT_VERSION).sections.map((section) => section.read().slice());

  test("is truncated wherever it ends", () => {
    for (let length = 5; length < saved.length; length++) {
      expect(getErrorCode(saved.subarray(0, length))).toBe("truncated-profile");
    }
  });

  test("is rejected whichever byte has changed", () => {
    for (let offset = 0; offset < saved.length; offset++) {
      const code = getErrorCode(saved.with(offset, saved[offset] ^ (1 << (offset % 8))));
      expect(offset < 8 ? ["unknown-format"] : ["corrupt-profile", "truncated-profile"]).toContain(code);
    }
    expect(getErrorCode(Uint8Array.of(...saved, 0))).toBe("corrupt-profile");
  });

  test("of a newer version names both versions", () => {
    const newer = encodeContainer(FORMAT_VERSION + 1, getSections().map(toSection));
    expect(getErrorCode(newer)).toBe("newer-profile");
    expect(() => readPerfloom(newer)).toThrow(`version ${FORMAT_VERSION + 1}, and this perfloom reads up to version`);
  });

  test("with valid checksums gives an error, or a profile that every query can take", async () => {
    const anyEdit = fc.tuple(
      fc.oneof(fc.constant(0), fc.nat()),
      fc.nat(),
      fc.oneof(fc.nat(255), fc.integer({ min: 45, max: 57 })),
    );
    const outcomes = new Set();
    await fc.assert(
      fc.property(fc.array(anyEdit, { minLength: 1, maxLength: 2 }), (edits) => {
        const sections = getSections();
        const filled = sections.filter(({ length }) => length > 0);
        for (const [index, offset, value] of edits) {
          const section = filled[index % filled.length];
          section[offset % section.length] = value;
        }
        const bytes = encodeContainer(FORMAT_VERSION, sections.map(toSection));
        const code = getErrorCode(bytes);
        outcomes.add(code);
        if (code) return;
        const profile = readPerfloom(bytes);
        for (const by of ["function", "line", "dso", "thread"] as const) summarize(profile, { by });
        findings(profile);
        summarizeBranches(profile);
        selectSamples(mergeProfiles([profile, sample]), { time: [{ from: 1000n }] });
      }),
      { numRuns: 400 },
    );
    expect(outcomes).toEqual(new Set([undefined, "corrupt-profile"]));
  });
});

describe("stored versions", () => {
  test("pass through the upgraders that follow them, in order", () => {
    const upgraders = ["1to2", "2to3"].map((step) => (stored) => ({
      ...stored,
      metadata: { steps: [...stored.metadata.steps, step] },
    }));
    const getSteps = (version: number) =>
      upgradeProfile({ metadata: { steps: [] }, tables: {} }, version, upgraders).metadata.steps;
    expect([1, 2, 3].map(getSteps)).toEqual([["1to2", "2to3"], ["2to3"], []]);
  });

  test.each(Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1))("version %i opens whole", (version) => {
    const bytes = readFileSync(new URL(`fixtures/version-${version}.perfloom`, import.meta.url));
    expect(bytes.readUInt32LE(8)).toBe(version);
    expect(readPerfloom(bytes)).toEqual(createFixtureProfile());
  });
});
