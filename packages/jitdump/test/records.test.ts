import { readFileSync } from "node:fs";
import { byteSource, byteStore, PerfloomError } from "@perfloom/bytes";
import { encodeJitRecord, isJitDump, JitDump, jitTypeName, readJitDump } from "@perfloom/jitdump";
import { indexJitDump, JitDumpWriter, openJitDump } from "@perfloom/jitdump/node";
import type { JitRecord } from "@perfloom/records";
import { createTemporaryDirectory, getSharedPath, isMissingPrerequisite } from "@perfloom/testing";
import { encodeDump, lines, load, move } from "@perfloom/testing/jit-dumps";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";

async function collect(records: AsyncIterable<JitRecord>): Promise<JitRecord[]> {
  const all = [];
  for await (const record of records) all.push(record);
  return all;
}

async function read(bytes: Uint8Array) {
  const reader = await readJitDump(byteSource(bytes, "jit-1.dump"));
  return { header: reader.header, records: await collect(reader.records()), damage: reader.damage };
}

const u32 = fc.nat(2 ** 31 - 1);
const u64 = fc.bigInt(0n, 2n ** 64n - 1n);
const text = fc.string({ unit: "grapheme" });
const bytes = fc.uint8Array({ maxLength: 40 });
const kind = <K extends string>(name: K) => ({ kind: fc.constant(name), time: u64 });
const plain = { noNullPrototype: true };
const anyRecord: fc.Arbitrary<JitRecord> = fc.oneof(
  fc.record(
    { ...kind("load"), pid: u32, tid: u32, vma: u64, address: u64, index: u64, name: text, code: bytes },
    plain,
  ),
  fc.record({ ...kind("move"), pid: u32, tid: u32, vma: u64, from: u64, to: u64, size: u64, index: u64 }, plain),
  fc.array(fc.tuple(fc.nat(9999), text, u32, u32)).map((entries) => lines(0x7f00_0000_1000, entries)),
  fc.record({ ...kind("unwindingInfo"), data: bytes, headerSize: fc.constant(0), mappedSize: u32 }, plain),
  fc.record(kind("close"), plain),
  fc.record({ ...kind("unknown"), type: fc.integer({ min: 5, max: 99 }), payload: bytes }, plain),
);

const inlining = {
  methods: [{ name: "LA;f()V", file: "A.java", line: 3 }],
  ranges: [{ start: 0, end: 8, frames: [{ method: 0, line: 4 }] }],
};
const withTail = { ...lines(0x1000, [[0, "A.java", 4]]), inlining };

test("records survive writing and reading, in either byte order", async () => {
  await fc.assert(
    fc.property(fc.array(anyRecord), fc.boolean(), async (records, littleEndian) => {
      const result = await read(encodeDump(records, { littleEndian }));
      expect(result).toMatchObject({ header: { littleEndian }, damage: [] });
      expect(result.records).toEqual(records);
    }),
  );
});

test("reads a big-endian dump laid out by hand", async () => {
  const header = "4a695444 00000001 00000028 00000015 00000000 00000007 0000000000000005 0000000000000001";
  const record = "00000000 0000003e 0000000000000009 00000007 00000008 0000000000001000 0000000000001000";
  const rest = "0000000000000002 0000000000000003 66 000000 abcd";
  const file = Uint8Array.fromHex([header, record, rest].join("").replaceAll(" ", ""));
  expect(isJitDump(file.subarray(0, 4))).toBe(true);
  expect(await read(file)).toMatchObject({
    header: { littleEndian: false, elfMachine: 21, pid: 7, time: 5n, flags: 1n },
    records: [{ time: 9n, tid: 8, address: 0x1000n, index: 3n, name: "f", code: Uint8Array.of(0xab, 0xcd) }],
  });
});

test("reads records that straddle or exceed a chunk", async () => {
  const records = [700_000, 700_000, 3_000_000, 5].map((size, at) => load(`f${at}`, at * 2 ** 24, size, at));
  const file = encodeDump(records);
  const sizes = (await read(file)).records.map((record) => record.kind === "load" && record.code.length);
  expect(sizes).toEqual([700_000, 700_000, 3_000_000, 5]);
  expect(new JitDump(byteStore(file)).name(3)).toBe("f3");
});

describe("the inlining tail", () => {
  test("has the documented bytes", () => {
    const tail = "504c494e 01000000 01000000 01000000 4c413b6628295600 412e6a61766100 03000000";
    const range = "00000000 08000000 01000000 00000000 04000000";
    expect(encodeJitRecord(withTail).toHex()).toMatch(new RegExp(`${(tail + range).replaceAll(" ", "")}$`));
  });

  test.each([true, false])("is read back (little-endian: %s)", async (littleEndian) => {
    expect((await read(encodeDump([withTail], { littleEndian }))).records).toEqual([withTail]);
  });

  test.each([
    ["a later version", 4],
    ["a wrong count", 12],
  ])("with %s leaves the plain lines", async (_, field) => {
    const record = encodeJitRecord(withTail);
    record[Buffer.from(record).indexOf("PLIN") + field] = 2;
    expect((await read(encodeDump([record]))).records).toEqual([lines(0x1000, [[0, "A.java", 4]])]);
  });
});

describe("parse errors", () => {
  const first = load("f", 0x1000, 9, 1);
  const records = [withTail, first, move(first, 0x2000, 2), load("g", 0x3000, 3, 3)];
  const file = encodeDump(records);

  test("a dump truncated at any offset gives its whole records and an error", async () => {
    const ends = records.map((_, count) => encodeDump(records.slice(0, count + 1)).length);
    for (let length = 41; length < file.length; length++) {
      const truncated = await read(file.subarray(0, length));
      expect(truncated.records).toEqual(records.slice(0, ends.filter((end) => end <= length).length));
      expect(truncated.damage).toEqual(ends.includes(length) ? [] : [expect.stringContaining("is truncated")]);
      expect(new JitDump(byteStore(file.subarray(0, length)), "jit-1.dump").damage).toEqual(truncated.damage);
    }
  });

  test("a record that does not fit its size is skipped", async () => {
    const corrupt = encodeJitRecord(first);
    corrupt[40] = 0xff;
    const result = await read(encodeDump([corrupt, first]));
    expect(result.records.map((record) => record.kind)).toEqual(["unknown", "load"]);
    expect(result.damage).toEqual(["jit-1.dump: skipped a corrupt record at byte 40"]);
  });

  test.each([
    ["empty", new Uint8Array(0)],
    ["not-jitdump", new Uint8Array(64)],
    ["truncated-header", file.subarray(0, 39)],
    ["unsupported-version", encodeDump([], { version: 9 })],
  ])("%s", (code, start) => expect(read(start)).rejects.toMatchObject({ code }));

  test("no corrupt byte causes anything but a PerfloomError", async () => {
    const mutations = fc.array(fc.tuple(fc.nat(file.length - 1), fc.constantFrom(0, 1, 0x7f, 0xff)), { minLength: 1 });
    const property = fc.property(mutations, async (changes) => {
      const copy = file.slice();
      for (const [at, byte] of changes) copy[at] = byte;
      try {
        await read(copy);
        const dump = new JitDump(byteStore(copy));
        dump.codeAt(0x1000, 5);
        for (let at = 0; at < dump.loadCount; at++) [dump.record(at), dump.lines(at)?.inlining(), dump.unwinding(at)];
      } catch (error) {
        expect(error).toBeInstanceOf(PerfloomError);
      }
    });
    await fc.assert(property, { numRuns: 1000 });
  });
});

test("JitDumpWriter writes this process's dump on the monotonic clock", async () => {
  const mapped: number[] = [];
  const before = process.hrtime.bigint();
  const writer = new JitDumpWriter({
    directory: createTemporaryDirectory(),
    mapMarker: (descriptor) => mapped.push(descriptor),
  });
  const code = new Uint8Array(16);
  const index = writer.load({ name: "f", address: 0x1000n, code, lines: [{ offset: 4, file: "f.x", line: 9 }] });
  writer.move(index, 0x2000n);
  writer.close();

  expect(writer.path).toMatch(new RegExp(`/jit-${process.pid}\\.dump$`));
  expect(mapped).toHaveLength(1);
  const dump = indexJitDump(writer.path);
  expect(dump.codeAt(0x2005n, before)).toBeUndefined();
  expect(dump.codeAt(0x2005n, process.hrtime.bigint())).toEqual({ load: 0, offset: 5 });
  expect(dump.lines(0)?.at(5)).toMatchObject({ file: "f.x", line: 9 });
  expect(() => writer.load({ name: "g", address: 0n, code })).toThrow(/is closed/);
});

describe.skipIf(isMissingPrerequisite(getSharedPath("corpus")))("public dumps", () => {
  test("have the reference's records and names", async () => {
    const entries = JSON.parse(readFileSync(getSharedPath("corpus/expected.json"), "utf8"));
    const dumps = entries.filter(({ kind }: { kind: string }) => kind === "jitdump");
    expect(dumps.length).toBeGreaterThan(0);
    for (const expected of dumps) {
      const path = getSharedPath("corpus", expected.file);
      const reader = await openJitDump(path);
      const records: Record<string, number> = {};
      for await (const record of reader.records())
        records[jitTypeName(record)] = (records[jitTypeName(record)] ?? 0) + 1;
      const dump = indexJitDump(path);
      const { version, elfMachine, pid } = reader.header;
      const names = { firstFunction: dump.name(0), lastFunction: dump.name(dump.loadCount - 1) };
      expect(expected).toMatchObject({ version, elfMachine, pid, ...names });
      expect([records, reader.damage]).toEqual([expected.records, []]);
    }
  });

  test.each(["ddprof/jit-simple-julia.dump", "parca-testdata/jitlink.dump"])("%s has LLVM's line shift", (file) => {
    expect(indexJitDump(getSharedPath("corpus", file)).lines(0)?.at(0)?.line).toBeGreaterThan(0);
  });
});

describe("a buffer that a forked child flushed too", () => {
  const START_TIME = 6e11;
  /** As CPython writes them. */
  const records = Array.from({ length: 6 }, (_, index): JitRecord[] => {
    const time = START_TIME + 1000 * index;
    const data = Uint8Array.from({ length: 80 }, (_, offset) => (offset % 8 === 0 ? 0x1c : 0));
    return [
      { kind: "unwindingInfo", time: BigInt(time), data, headerSize: 20, mappedSize: 80 },
      load(`py::f${index}:/app.py`, 0x7fad1eb72000 + 0x60 * index, 11, time + 400, { index: BigInt(index) }),
    ];
  });
  const closeTime = BigInt(START_TIME + 9000);
  const file = encodeDump([...records.flat(), { kind: "close", time: closeTime }]);
  const getEndOffset = (functionCount: number) => encodeDump(records.slice(0, functionCount).flat()).length;
  const describeLoads = (dump: JitDump) =>
    Array.from({ length: dump.loadCount }, (_, index) => [
      dump.function(index).name,
      dump.unwinding(index)?.ehFrame.length,
    ]);
  const expected = records.map((_, index) => [`py::f${index}`, 60]);

  test.each([[[4]], [[4, 4, 5]], [[6]]])(
    "loses nothing, wherever it starts, with forks after %j functions",
    async (forks) => {
      for (let start = getEndOffset(1); start < getEndOffset(forks[0]!); start++) {
        const copies = forks.map((count) => file.subarray(start, getEndOffset(count)));
        const bytes = Buffer.concat([file.subarray(0, start), ...copies, file.subarray(start)]);
        const dump = new JitDump(byteStore(bytes));
        expect([describeLoads(dump), dump.damage], `from byte ${start}`).toEqual([expected, []]);
        const streamed = await read(bytes);
        expect([streamed.records.at(-1)?.time, streamed.damage]).toEqual([closeTime, []]);
      }
    },
  );

  test("loses at most the record that it interrupts, if the parent flushed first", () => {
    const start = getEndOffset(1) + 7;
    for (let split = getEndOffset(3); split < getEndOffset(4); split++) {
      const bytes = Buffer.concat([
        file.subarray(0, split),
        file.subarray(start, getEndOffset(3)),
        file.subarray(split),
      ]);
      const names = describeLoads(new JitDump(byteStore(bytes))).map(([name]) => name);
      expect(
        names.filter((name) => name !== "py::f3"),
        `at byte ${split}`,
      ).toEqual([0, 1, 2, 4, 5].map((index) => `py::f${index}`));
    }
  });
});
