// The package as a tool author meets it.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createTemporaryDirectory } from "@perfloom/testing";
import { describe, expect, it } from "vitest";
import {
  encodePerfData,
  type HeaderInit,
  isPerfData,
  PerfloomError,
  type PerfRecord,
  type RecordInit,
  readPerfData,
  recordingOf,
  SampleField,
} from "../src/index.ts";
import { openPerfData, writePerfData } from "../src/node/index.ts";
import { collectValues, readSamples } from "./support.ts";

const header = {
  events: [{ name: "cycles" }, { name: "cycles" }],
  buildIds: [{ id: "ab".repeat(20), path: "/app" }],
  features: { hostname: "builder" },
} satisfies HeaderInit;
const records = [1, 2].flatMap((pid): RecordInit[] => [
  { kind: "mmap2", pid, time: BigInt(10 * pid), path: "/app" },
  { kind: "sample", pid, time: BigInt(10 * pid + 1), event: 1 },
  { kind: "sample", pid, time: BigInt(10 * pid + 2), event: 1 },
]);
const bytes = encodePerfData(records, { header });

describe("the header passes a stage that", () => {
  it.each<[string, (records: PerfRecord[]) => PerfRecord[]]>([
    ["copies each record", (all) => all.map((record) => structuredClone(record))],
    ["copies one process's records", (all) => structuredClone(all.filter(({ pid }) => pid === 2))],
    ["copies the samples", (all) => structuredClone(all.filter(({ kind }) => kind === "sample"))],
    ["keeps the last record", (all) => all.slice(-1)],
  ])("%s", async (_, stage) => {
    const path = join(createTemporaryDirectory({ "perf.data": bytes }), "perf.data");
    await using original = await openPerfData(path);
    const staged = stage(await collectValues(original.records()));
    const rebuilt = await recordingOf(staged);
    expect(rebuilt.file?.path).toBe(path);
    for (const copy of [rebuilt, await readPerfData(encodePerfData(staged))]) {
      expect(new Set((await collectValues(copy.samples())).map(({ event }) => event.index))).toEqual(new Set([1]));
      expect(copy.header).toMatchObject(header);
    }
  });

  it("copies a truncated recording, and so does the parse error", async () => {
    const original = await readPerfData(bytes.subarray(0, bytes.length - 8));
    const rebuilt = await recordingOf(structuredClone(await collectValues(original.records())));
    expect(rebuilt.damage).toEqual(original.damage);
    expect(rebuilt.damage).toHaveLength(1);
  });
});

it("takes a URL or a stream, and `await using` closes the recording", async () => {
  const url = pathToFileURL(join(createTemporaryDirectory(), "a b#.data"));
  await writePerfData(url, records, { header });
  const recording = await openPerfData(url);
  {
    await using disposed = recording;
    expect(await collectValues(disposed.samples())).toHaveLength(4);
  }
  await expect(collectValues(recording.samples())).rejects.toMatchObject({ code: "closed" });
  await using streamed = await openPerfData(createReadStream(url), { name: "the stream" });
  expect([streamed.name, (await collectValues(streamed.samples())).length]).toEqual(["the stream", 4]);
  await expect(openPerfData(new URL("data:,"))).rejects.toBeInstanceOf(PerfloomError);
});

it("detects a recording in either byte order", () => {
  const heads = [bytes, encodePerfData([], { littleEndian: false }), bytes.subarray(0, 7), new Uint8Array(8)];
  expect(heads.map(isPerfData)).toEqual([true, true, false, false]);
});

it.each([
  { order: "timestamp" },
  { joinCallchains: "no" },
  { filter: { pid: "1" } },
  { filter: { comm: /app/ } },
  { filter: { time: [1n, 2n] } },
  { filter: { time: { start: 1n } } },
])("rejects the read option %o", async (options) => {
  await expect(readSamples(bytes, options as object)).rejects.toMatchObject({ code: "bad-option" });
});

it.each([{ layout: "directory" }, { compress: "zstd" }])("rejects the write option %o", (options) => {
  expect(() => encodePerfData(records, options as object)).toThrow(/the option \w+ cannot be "\w+"; expected/);
});

it("matches a thread name that the kernel truncated to 15 bytes", async () => {
  const named = encodePerfData([
    { kind: "comm", pid: 1, time: 1n, comm: "ééééééé-" },
    { kind: "sample", pid: 1, time: 2n },
  ]);
  expect(await readSamples(named, { filter: { comm: "ééééééé-pool" } })).toHaveLength(1);
});

it.each([
  ["cpu-clock", { freq: true, samplePeriod: 1000n }, 1_000_000n],
  ["task-clock", { freq: true, samplePeriod: 250n }, 4_000_000n],
  ["cycles", { freq: true, samplePeriod: 1000n }, 1n],
  ["cycles", { samplePeriod: 1000n }, 1000n],
])("a sample of %s with %o and no PERIOD field has the period %i", async (name, attr, period) => {
  const events = [{ name, attr: { ...attr, sampleType: SampleField.IP } }];
  expect(await readSamples(encodePerfData([{ kind: "sample" }], { header: { events } }))).toMatchObject([{ period }]);
});
