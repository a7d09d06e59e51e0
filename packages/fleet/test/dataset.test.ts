import { cpSync, mkdirSync, readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { mergeProfiles, summarize } from "@perfloom/profile";
import { anyStacks, computeReferenceCosts, createProfile, createTemporaryDirectory } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  compactDataset,
  exportProfiles,
  loadDataset,
  loadDatasetRuns,
  queryDataset,
  summarizeDataset,
} from "../src/index.ts";
import { listSegments } from "../src/storage/layout.ts";
import { SegmentWriter } from "../src/storage/segment-writer.ts";

const START = Date.UTC(2027, 0, 5, 12);
const DAY_MS = 86_400_000;

/** Recordings with different `index` are different recordings. */
function createRecording(stacks, index: number, labels = {}, startTime = START + index) {
  return {
    ...createProfile(stacks),
    recordings: [{ hostname: "web-1", timeOrigin: BigInt(index), startTime, duration: 5, labels }],
  };
}

async function createDataset(profiles, name = "dataset") {
  const dataset = join(createTemporaryDirectory(), name);
  for (const profile of profiles) await exportProfiles(dataset, [profile]);
  return dataset;
}

const toCosts = (rows) => new Map(rows.map(({ name, self, total, samples }) => [name, { self, total, samples }]));
const getSelfCosts = async (dataset, options = {}) =>
  Object.fromEntries((await summarizeDataset(dataset, options)).events[0].rows.map(({ name, self }) => [name, self]));
const query = async (dataset, sql, options?) => (await queryDataset(dataset, sql, options)).rows;

const FROM_COSTS = `SELECT name, sum(self) AS self, sum(total) AS total, sum(samples) AS samples
  FROM function_costs JOIN functions ON function_id = id WHERE event = $1 GROUP BY name`;
const FROM_STACKS = `SELECT name, sum(if(function_ids[1] = id, value, 0)) AS self, sum(value) AS total,
  sum(if(function_ids[1] = id, samples, 0)) AS samples
  FROM stacks JOIN functions ON list_contains(function_ids, id) WHERE event = $1 GROUP BY name`;

test("every reader gives the plain sum of the stacks, before and after a compaction", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(anyStacks, { minLength: 1, maxLength: 3 }), fc.boolean(), async (parts, isCompacted) => {
      const dataset = await createDataset(parts.map((stacks, index) => createRecording(stacks, index)));
      if (isCompacted) await compactDataset(dataset);
      for (const { events } of [await summarizeDataset(dataset), summarize(await loadDataset(dataset))]) {
        expect(events).toHaveLength(new Set(parts.flat().map(({ event }) => event)).size);
        for (const { name, rows } of events) expect(toCosts(rows)).toEqual(computeReferenceCosts(parts.flat(), name));
      }
      const parameters = [parts[0][0].event];
      for (const sql of [FROM_COSTS, FROM_STACKS]) {
        expect(toCosts(await query(dataset, sql, { parameters }))).toEqual(
          computeReferenceCosts(parts.flat(), parameters[0]),
        );
      }
    }),
    { numRuns: 8 },
  );
});

test("stacks that differ only in lines or inlining are one row, in however many row groups", async () => {
  const names = Array.from({ length: 100 }, (_, index) => `f${index}`);
  // 3,000 paths of 100 frames, each twice, exceed one row group.
  const paths = Array.from({ length: 3000 }, (_, index) => [
    ...names.slice(0, 98),
    names[index % 100],
    names[Math.floor(index / 100)],
  ]);
  const stacks = paths.flatMap((path, index) =>
    [1, 2].map((line) => ({
      frames: path.map((name, depth) => ({ name, file: "/a.c", line, inlined: line === 2 && depth % 3 === 1 })),
      ...{ weight: line * index, count: 1, thread: `worker-${index % 3}` },
    })),
  );
  const dataset = await createDataset([createRecording(stacks, 0), createRecording("other 1", 1)]);
  await compactDataset(dataset);
  const sql = `SELECT any_value(thread) AS thread, list(name ORDER BY depth DESC) AS path, any_value(samples) AS samples
    FROM (SELECT *, unnest(function_ids) AS id, generate_subscripts(function_ids, 1) AS depth FROM stacks WHERE samples = 2)
    JOIN functions USING (id) GROUP BY value ORDER BY value`;
  expect((await query(dataset, sql)).map(({ thread, path }) => `${thread} ${path}`)).toEqual(
    paths.map((path, index) => `worker-${index % 3} ${path}`),
  );
});

test("a dataset from the first release takes new recordings, and is compacted with them", async () => {
  const dataset = createTemporaryDirectory();
  cpSync(join(import.meta.dirname, "fixtures/version-1"), dataset, { recursive: true });
  await exportProfiles(dataset, [createRecording("other 4", 1)]);
  for (const step of [() => {}, () => compactDataset(dataset, { gracePeriod: -1000 })]) {
    await step();
    const sql = "SELECT len(function_ids) AS depth, value FROM stacks ORDER BY value";
    expect((await query(dataset, sql)).map(({ depth, value }) => `${depth}:${value}`)).toEqual([
      "1:1",
      "3:2",
      "3:3",
      "1:4",
    ]);
  }
  expect(listSegments(dataset)).toHaveLength(1);
});

test("empty lists and maps are stored as such", async () => {
  const dataset = await createDataset([createRecording("main 1", 0)]);
  {
    using writer = new SegmentWriter(dataset, "date=2027-01-05");
    const lists = [[], [1n, -2n], [], [], [3n]];
    const id = "0".repeat(32);
    writer.add("recordings", [{ id, start: new Date(START), duration: 0, labels: {}, units: { e: "count" } }]);
    const row = { recording: id, event: "e", thread: "", samples: 1 };
    writer.add(
      "stacks",
      lists.map((function_ids, value) => ({ ...row, function_ids, value })),
    );
    writer.publish();
  }
  const sql = `SELECT function_ids AS ids, cardinality(labels) AS size FROM stacks JOIN recordings ON id = recording
    WHERE event = 'e' ORDER BY value`;
  expect(await query(dataset, sql)).toEqual([[], [1, -2], [], [], [3]].map((ids) => ({ ids, size: 0 })));
});

describe("exporting a recording again", () => {
  const [first, second] = [createRecording("main;a 3", 1), createRecording("main;b 4", 2)];

  test("adds nothing, whatever its labels, date or company", async () => {
    const dataset = await createDataset([first]);
    const relabelled = createRecording("main;a 3", 1, { version: "2" }, START + DAY_MS);
    expect(await exportProfiles(dataset, [relabelled, mergeProfiles([first, second]), second])).toEqual({
      addedCount: 1,
      skippedCount: 3,
    });
    await compactDataset(dataset, { gracePeriod: -1000 });
    expect(await exportProfiles(dataset, [first, second])).toEqual({ addedCount: 0, skippedCount: 2 });
    expect(await getSelfCosts(dataset)).toEqual({ b: 4, a: 3, main: 0 });
  });

  test("in a race of two writers counts it once", async () => {
    const dataset = await createDataset([first]);
    const other = join(createTemporaryDirectory(), "other");
    await exportProfiles(other, [first, second]);
    await exportProfiles(other, [createRecording("main;c 5", 3), createRecording("main;d 6", 4)]);
    await exportProfiles(dataset, [createRecording("main;c 5", 3), createRecording("main;e 7", 5)]);
    cpSync(join(other, "v1"), join(dataset, "v1"), { recursive: true });
    expect(await getSelfCosts(dataset)).toEqual({ e: 7, d: 6, c: 5, b: 4, a: 3, main: 0 });
    const sums = "SELECT (SELECT count(*) FROM recordings) AS count, (SELECT sum(value) FROM stacks) AS cost";
    expect(await query(dataset, sums)).toEqual([{ count: 5, cost: 25 }]);
  });
});

test("a compaction keeps replaced segments for its grace period, and no reader sees a change", async () => {
  const dataset = await createDataset([0, 1, 2].map((index) => createRecording("main 1", index)));
  await exportProfiles(dataset, [createRecording("main 1", 3, {}, START + DAY_MS)]);
  let isCompacting = true;
  const results = Promise.all([compactDataset(dataset), compactDataset(dataset)]).finally(() => (isCompacting = false));
  do expect(await getSelfCosts(dataset)).toEqual({ main: 4 });
  while (isCompacting);
  expect((await results)[0]).toEqual({ replacedCount: 3, writtenCount: 1, deletedCount: 0 });
  expect(listSegments(dataset)).toHaveLength(5);

  expect(await compactDataset(dataset, { gracePeriod: -1000 })).toEqual({
    replacedCount: 0,
    writtenCount: 0,
    deletedCount: 3,
  });
  expect([listSegments(dataset).length, await getSelfCosts(dataset)]).toEqual([2, { main: 4 }]);
});

describe("the labels time and date", () => {
  const exportAt = (labels) => createDataset([{ ...createProfile("main 1"), recordings: [{ labels }] }]);

  test.each([
    [{ time: "2027-01-05T14:00" }, "14:00"],
    [{ time: "2027-01-05 14:00:00+0130" }, "12:30"],
    [{ time: "2027-01-05T14:00:00,000000000-01:00" }, "15:00"],
    [{ time: "2027-01-05 14:00 UTC" }, "14:00"],
    [{ date: "2027-01-05" }, "00:00"],
  ])("%j start a recording at %s UTC, in any local zone", async (labels, time) => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { recordings } = await loadDataset(await exportAt(labels));
    expect(new Date(recordings[0].startTime).toISOString()).toBe(`2027-01-05T${time}:00.000Z`);
  });

  test.each(["01/02/2027", "2027-02-30", "2027-13-01", "1", ""])("reject %j", async (time) => {
    await expect(exportAt({ time })).rejects.toThrow(`the time ${time} is no date`);
  });
});

test("an export that fails leaves nothing", async () => {
  const dataset = await createDataset([createRecording("main 1", 0)]);
  const badTime = createRecording("main 1", 2, { time: "Tuesday" });
  await expect(exportProfiles(dataset, [createRecording("main 1", 1), badTime])).rejects.toThrow(
    "the time Tuesday is no date",
  );
  expect([await getSelfCosts(dataset), readdirSync(join(dataset, ".staging"))]).toEqual([{ main: 1 }, []]);
});

describe("selections", () => {
  const hostile = "1'); DROP VIEW stacks; --";
  const profiles = [
    createRecording("main;old 1", 0, { version: hostile }),
    createRecording("thread=io main;new 2", 1, { version: "2", constructor: "x" }, START + DAY_MS),
    createRecording("main;new 4", 2, {}, START + 2 * DAY_MS),
  ];
  const dataset = createDataset(profiles, "it's [a] *set?");

  test.each([
    [{ where: { version: hostile } }, 1],
    [{ where: { version: [hostile, "2"], host: "web-1" } }, 3],
    [{ where: { date: "2027-01-07" } }, 4],
    [{ since: new Date(START + DAY_MS), until: new Date(START + 2 * DAY_MS) }, 2],
  ])("%j", async (selection, cost) => {
    expect((await summarizeDataset(await dataset, selection)).events[0].period).toBe(cost);
    expect(summarize(await loadDataset(await dataset, selection)).events[0].period).toBe(cost);
    expect(await query(await dataset, "SELECT sum(self) AS cost FROM function_costs", selection)).toEqual([{ cost }]);
  });

  test.each([["label:version"], [["label:version", "function"]], ["function"]])(
    "by %s equal those of the stacks",
    async (by) => {
      const expected = summarize(await loadDataset(await dataset, { labelKeys: ["version"] }), { by });
      expect(await summarizeDataset(await dataset, { by })).toEqual(expected);
      expect(expected.events[0].rows[0].self).toBe(by === "function" ? 6 : 4);
    },
  );

  test("keep the labels that their recordings share", async () => {
    expect((await loadDataset(await dataset)).recordings.map(({ labels }) => labels)).toEqual([{ host: "web-1" }]);
    expect((await loadDataset(await dataset, { where: { version: "2" } })).recordings[0].labels.version).toBe("2");
  });

  test("by thread name, and into runs", async () => {
    expect(summarize(await loadDataset(await dataset, { comm: "io" })).events[0].period).toBe(2);
    const runs = await loadDatasetRuns(await dataset, 2);
    expect(runs.map((run) => summarize(run).events[0].period)).toEqual([3, 4]);
  });

  test("that are empty name what there is", async () => {
    await expect(loadDataset(await dataset, { where: { version: "3" } })).rejects.toThrow(
      /has version=3; among its values are .*2/,
    );
    await expect(loadDataset(await dataset, { where: { versoin: "2" } })).rejects.toThrow(
      /has the label versoin; .* version/,
    );
  });

  test("labels, times and ids come back from SQL as data", async () => {
    const sql = "SELECT labels, start, 9007199254740993 AS id FROM recordings WHERE labels['version'] = $1";
    const labels = { host: "web-1", date: "2027-01-05", time: "2027-01-05T12:00:00.000Z", version: hostile };
    expect(await query(await dataset, sql, { parameters: [hostile] })).toEqual([
      { labels, start: new Date(START), id: 2n ** 53n + 1n },
    ]);
    await expect(query(await dataset, "SELECT nothing\nFROM stacks")).rejects.toThrow(/^cannot query .*nothing[^\n]*$/);
  });
});

test("a directory that is no dataset, a newer dataset and a truncated file each get their own error", async () => {
  await expect(loadDataset(createTemporaryDirectory())).rejects.toMatchObject({ code: "not-a-dataset" });
  const dataset = await createDataset([createRecording("main 1", 0)]);
  const path = join(listSegments(dataset)[0].path, "stacks.parquet");
  truncateSync(path, 100);
  await expect(loadDataset(dataset)).rejects.toMatchObject({
    code: "corrupt-dataset",
    message: expect.stringContaining(path),
  });
  mkdirSync(join(dataset, "v2"));
  await expect(exportProfiles(dataset, [])).rejects.toMatchObject({ code: "newer-dataset" });
});
