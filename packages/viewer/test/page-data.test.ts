import { createTable, shapeProfile } from "@perfloom/profile";
import { createProfile } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { decodeColumns, encodeColumns } from "../src/data/columns.ts";
import { createComparisonPage, createPage } from "../src/index.ts";
import { createCodeSource } from "../src/node/index.ts";

it("encodes columns of any numbers", async () => {
  const anyInteger = fc.oneof(fc.integer({ min: -70, max: 70 }), fc.integer({ min: -(2 ** 50), max: 2 ** 50 }));
  const anyColumn = fc.oneof(
    fc.int32Array(),
    fc.constantFrom(Int32Array.of(-1, -1, -1), Float64Array.of(0.5, 0.5)),
    fc.array(anyInteger).map((values) => Float64Array.from(values)),
    fc.array(anyInteger).map((values) => Float64Array.from(values).sort()),
    fc.float64Array({ min: 0, noNaN: true }),
  );
  await fc.assert(
    fc.property(fc.array(anyColumn), async (columns) => {
      const decoded = columns.map((column) => column.slice().fill(7));
      await decodeColumns(await encodeColumns(columns), decoded);
      expect(decoded).toEqual(columns);
    }),
  );
});

it("allows its own script and style, and no request", async () => {
  const html = await createPage(createProfile("main"));
  expect(html).toMatch(
    /^<!doctype html>.*content="default-src 'none'; script-src 'sha256-[^']+'; style-src 'sha256-[^']+';/s,
  );
  expect(html.includes("connect-src")).toBe(false);
});

it("leaves out the host, the command line and the directories of binaries", async () => {
  const profile = createProfile("/home/someone/app!main 5000");
  const binaries = profile.binaries.map((binary) => ({ ...binary, origin: { hostname: "build-7" } }));
  const recordings = [{ hostname: "build-7", commandLine: ["someone"], labels: {} }];
  expect(/someone|build-7/.test(await createPage({ ...profile, binaries, recordings }))).toBe(false);
});

it("holds no name that a transform removed", async () => {
  const profile = createProfile(
    "thread=secret main;/secret.so!secret1@secret.c:1\nmain;+secret2@secret.h:1;+work 5000",
  );
  const transforms = { drop: "secret1", hide: "secret2" };
  expect((await createPage(shapeProfile(profile, transforms), { untransformed: profile })).includes("secret")).toBe(
    false,
  );
  expect((await createComparisonPage(profile, profile, transforms)).includes("secret")).toBe(false);
});

it("holds source text only on request", async () => {
  const sources = createTable("sources", 1, {
    file: Int32Array.of(0),
    binary: Int32Array.of(0),
    text: ["int confidential;"],
  });
  const profile = { ...createProfile("main@/src/main.c:1"), sources };
  expect((await createPage(profile)).includes("confidential")).toBe(false);
  expect((await createPage(profile, { code: createCodeSource(profile) })).includes("confidential")).toBe(true);
});

it("rejects a page past its size limit", async () => {
  const profile = createProfile(Array.from({ length: 300 }, (_, index) => `f${index}`).join(";"));
  const longName = "x".repeat(2 ** 20);
  const functions = { ...profile.functions, name: profile.functions.name.map((name) => name + longName) };
  await expect(createPage({ ...profile, functions })).rejects.toMatchObject({ code: "too-large" });
});
