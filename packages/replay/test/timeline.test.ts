import { utimesSync } from "node:fs";
import { join } from "node:path";
import { encodePerfData } from "@perfloom/perf-format";
import { openPerfData } from "@perfloom/perf-format/node";
import { SampleField } from "@perfloom/records";
import { createTemporaryDirectory } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { replay } from "../src/index.ts";
import { noBinaries, replayed, sample } from "./support.ts";

test("the timeline has each sample's exact time, in order, and changes no other table", async () => {
  const taken = fc.record({ offset: fc.nat(2 ** 31 - 1), cpu: fc.nat(7), period: fc.nat(99), pid: fc.nat(2) });
  const clock = fc.constantFrom(1n, 2n ** 32n - 5n, 2n ** 62n + 1n);
  await fc.assert(
    fc.asyncProperty(clock, fc.array(taken, { minLength: 1 }), async (start, unsorted) => {
      const records = unsorted.map(({ offset, cpu, period, pid }) =>
        sample(pid, 0, { time: start + BigInt(offset), cpu, period: BigInt(period) }),
      );
      // An array is replayed in the order given.
      const { timeline, ...profile } = await replay(records, { binaries: noBinaries, timeline: true });
      const sorted = unsorted.toSorted((a, b) => a.offset - b.offset);
      const first = sorted[0]!.offset;
      const rows = Array.from(timeline!.sample, (sampleRow, row) => ({
        offset: first + timeline!.time[row]!,
        cpu: timeline!.cpu[row],
        period: timeline!.weight[row],
        pid: profile.threads[profile.samples.thread[sampleRow]!]!.pid,
      }));
      expect(rows).toEqual(sorted);
      expect(profile.recordings).toMatchObject([
        { timeOrigin: start + BigInt(first), duration: sorted.at(-1)!.offset - first },
      ]);
      expect(await replay(records, { binaries: noBinaries })).toEqual(profile);
    }),
    { numRuns: 30 },
  );
});

test("samples without times give no timeline", async () => {
  const events = [{ attr: { sampleType: SampleField.IP | SampleField.TID } }];
  const { timeline, recordings } = await replayed([sample(1, 0)], { events }, { timeline: true });
  expect([timeline, recordings]).toEqual([undefined, [{ format: "perf.data", labels: {} }]]);
});

test("the start time comes from CLOCK_DATA, or else from the file's modification time", async () => {
  const records = [sample(1, 0, { time: 5_000_000_000n }), sample(1, 0, { time: 7_000_000_000n })];
  const clockData = { version: 1, clockid: 1, wallClockNs: 100_000_000_000n, clockNs: 4_000_000_000n };
  const { recordings } = await replayed(records, { features: { clockData, hostname: "host", cmdline: ["perf"] } });
  expect(recordings).toMatchObject([{ startTime: 101_000, hostname: "host", commandLine: ["perf"] }]);

  const path = join(createTemporaryDirectory({ "perf.data": encodePerfData(records) }), "perf.data");
  utimesSync(path, 200, 200);
  expect((await replay(await openPerfData(path), { binaries: noBinaries })).recordings[0]!.startTime).toBe(198_000);
});

test("an aborted signal ends the replay with its reason", async () => {
  const controller = new AbortController();
  const onProgress = () => controller.abort(new Error("stopped"));
  await expect(replayed([sample(1, 0)], {}, { signal: controller.signal, onProgress })).rejects.toThrow("stopped");
});

test("a parse error keeps its code", async () => {
  const pipe = encodePerfData([sample(1, 0), sample(1, 0)], { layout: "pipe" });
  const path = join(createTemporaryDirectory({ "perf.data": pipe.subarray(0, -8) }), "perf.data");
  const { diagnostics } = await replay(await openPerfData(path), { binaries: noBinaries });
  expect(diagnostics.parseErrors).toMatchObject([{ code: "cut-short" }]);
});
