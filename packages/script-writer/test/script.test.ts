import { join } from "node:path";
import { encodePerfData, type RecordInit } from "@perfloom/perf-format";
import { createProfile, createTemporaryDirectory, withTimeline } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type ScriptOptions, toScriptChunks } from "../src/index.ts";
import { writeScript } from "../src/node/index.ts";

const format = (stacks: Parameters<typeof createProfile>[0], options?: ScriptOptions) =>
  Buffer.concat([...toScriptChunks(withTimeline(createProfile(stacks), 12_999_999_000n), options)]).toString();

async function formatRecords(records: RecordInit[], options: ScriptOptions): Promise<string> {
  const path = join(createTemporaryDirectory({ "perf.data": encodePerfData(records) }), "perf.data");
  let text = "";
  await writeScript(path, (chunk) => (text += Buffer.from(chunk).toString()), options);
  return text;
}

test("a timeline has inline frames and lines, and no frame for a truncated stack's root", () => {
  const stack = "count=2 [cut: depth limit]![cut: depth limit];main@/src/a.c:7;+helper@/src/a.h:3 10";
  const frames = /\t +\w+ helper\n {2}a\.h:3 \(inlined\)\n\t +\w+ main \(\/bin\/app\)\n {2}a\.c:7\n\n/.source;
  expect(format(stack, { fields: "comm,time,ip,sym,dso,srcline" })).toMatch(
    new RegExp(`^app +12.999999: \n${frames}app +13.000000: \n${frames}$`),
  );
  expect(format(stack, { inline: false })).not.toContain("helper");
});

test("control characters in names cannot start a line", () => {
  const text = format([{ frames: [{ name: "root" }, { name: "a\n\x1b[2Jb" }], weight: 1, thread: "x\ny" }]);
  expect(text.trimEnd().split("\n")).toHaveLength(3);
  expect(text).toContain("a\\x0a\\x1b[2Jb");
});

test.each([
  ["comm,bogus", /unknown field "bogus"; choose from comm, pid/],
  ["", /unknown field ""/],
  ["comm,+pid", /mix names/],
])("the fields %j are rejected", (fields, message) => {
  expect(() => format("main", { fields })).toThrow(message);
});

test("a profile without times is rejected", () => {
  expect(() => toScriptChunks(createProfile("main"))).toThrow(/does not hold the times/);
});

test("every time, period and address is exact", async () => {
  const anySample = fc.record({
    offset: fc.nat(2 ** 31 - 1),
    period: fc.maxSafeNat(),
    ip: fc.bigInt({ min: 0n, max: 2n ** 64n - 1n }),
  });
  const anyOrigin = fc.constantFrom(1n, 2n ** 32n - 5n, 1_800_000_000_999_999_999n);
  await fc.assert(
    fc.asyncProperty(anyOrigin, fc.array(anySample, { minLength: 1 }), async (origin, unsorted) => {
      const samples = unsorted
        .toSorted((a, b) => a.offset - b.offset)
        .map(({ offset, period, ip }) => ({ time: origin + BigInt(offset), period: BigInt(period), ip }));
      const records = samples.map((sample) => ({ kind: "sample" as const, pid: 1, tid: 1, ...sample }));
      const text = await formatRecords(records, { fields: "time,period,ip", nanoseconds: true, hideCallGraph: true });
      const expected = samples.flatMap(({ time, period, ip }) => [
        `${time / 10n ** 9n}.${String(time % 10n ** 9n).padStart(9, "0")}:`,
        String(period),
        ip.toString(16),
      ]);
      expect(text.trim().split(/\s+/)).toEqual(expected);
    }),
    { numRuns: 20 },
  );
});

test("samples that pass through the temporary file keep their order", async () => {
  const periods = Array.from({ length: 30_000 }, (_, index) => BigInt(index + 1));
  const records = periods.map((period) => ({ kind: "sample" as const, pid: 1, tid: 1, time: period, period }));
  expect((await formatRecords(records, { fields: "period" })).trim().split(/\s+/).map(BigInt)).toEqual(periods);
});
