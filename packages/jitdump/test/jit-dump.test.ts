import { byteSource, createView } from "@perfloom/bytes";
import { encodeJitRecord, PerfMap, parseCodeName, readJitDump } from "@perfloom/jitdump";
import { type JitLoad, type JitRecord, NONE } from "@perfloom/records";
import { createDump, encodeDump, type Line, lines, load, move, V8_HEADER } from "@perfloom/testing/jit-dumps";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { rank } from "../src/rank.ts";

describe("code at an address and time", () => {
  const MEMORY = 48;
  const step = fc.record({ address: fc.nat(MEMORY - 12), size: fc.nat(12), moves: fc.option(fc.nat(), { freq: 2 }) });

  test("agrees with a memory that is written byte by byte", async () => {
    await fc.assert(
      fc.property(fc.array(step, { maxLength: 25 }), (steps) => {
        const loads: JitLoad[] = [];
        const records: JitRecord[] = [];
        let memory = new Array<{ load: number; offset: number } | undefined>(MEMORY).fill(undefined);
        const history = steps.map(({ address, size, moves }, time) => {
          const isMove = moves !== null && loads.length > 0;
          const index = isMove ? moves % loads.length : loads.length;
          if (!isMove) loads.push(load("f", address, size, time, { index: BigInt(index) }));
          records.push(isMove ? move(loads[index]!, address, time) : loads[index]!);
          memory = memory.map((byte) => (byte?.load === index ? undefined : byte));
          for (const offset of loads[index]!.code.keys()) memory[address + offset] = { load: index, offset };
          return memory;
        });
        const dump = createDump(records);
        expect(history.map((bytes, time) => bytes.map((_, address) => dump.codeAt(address, time)))).toEqual(history);
      }),
    );
  });

  test("goes by time, not by file order", () => {
    const dump = createDump([load("later", 0x100, 8, 20), load("earlier", 0x100, 8, 10)]);
    expect([5, 10, 19, 20].map((time) => dump.codeAt(0x104n, time)?.load)).toEqual([undefined, 1, 1, 0]);
  });

  test("keeps apart what a child wrote to its parent's dump", () => {
    const dump = createDump([load("parent", 0x100, 8, 1), load("child", 0x100, 8, 2, { pid: 78 })]);
    expect(dump.codeAt(0x100, 9)?.load).toBe(0);
    expect(dump.childTimeline(78)?.at(0x100, 9).load).toBe(1);
  });
});

test("addresses of any size are ranked as a sort would", async () => {
  const address = fc.oneof(fc.nat(9), fc.nat(), fc.maxSafeNat());
  await fc.assert(
    fc.property(fc.array(address), (values) => {
      const { distinct, ranks } = rank(Float64Array.from(values));
      expect([...distinct]).toEqual([...new Set(values)].sort((a, b) => a - b));
      expect(Array.from(ranks, (at) => distinct[at])).toEqual(values);
    }),
  );
});

test("a file offset leads back to its load", () => {
  const dump = createDump([load("f", 0x100, 8, 1), load("g", 0x200, 4, 2)]);
  const start = 40 + 56 + 2;
  expect([start - 1, start, start + 7, start + 8].map((at) => dump.loadAtFileOffset(at))).toEqual([NONE, 0, 0, NONE]);
});

describe("lines", () => {
  const table = (...offsets: number[]) =>
    lines(
      0x1000,
      offsets.map((offset, at): Line => [offset, "a.js", at + 1]),
    );

  test.each([
    ["as written by default", [0, 0x50], {}],
    ["from V8 are shifted back", [0x41, 0x90], V8_HEADER],
    ["from LLVM are shifted back", [0x40, 0x90], {}],
    ["from a V8 that no longer shifts stay", [0, 0x50], V8_HEADER],
  ])("%s", (_, offsets, header) => {
    const found = createDump([table(...offsets), load("f", 0x1000, 0x100, 1)], header).lines(0)!;
    expect([found.at(0x4f)?.line, found.at(0x50)?.line]).toEqual([1, 2]);
  });

  test("go to the load at their address, and to no later one there", () => {
    const dump = createDump([table(0), load("other", 0x2000, 8, 1), load("f", 0x1000, 8, 2), load("g", 0x1000, 8, 3)]);
    expect([0, 1, 2].map((at) => dump.lines(at)?.length)).toEqual([undefined, 1, undefined]);
  });

  test("0xff stands for the previous file", () => {
    const record = encodeJitRecord(
      lines(0x1000, [
        [0, "a.js", 1],
        [4, "?", 2],
      ]),
    );
    record[record.length - 2] = 0xff;
    expect(
      createDump([record, load("f", 0x1000, 8, 1)])
        .lines(0)
        ?.at(4),
    ).toMatchObject({ file: "a.js", line: 2 });
  });

  test("survive file names of any garbage", async () => {
    const garbage = fc.uint8Array({ minLength: 1, maxLength: 60, max: 3 });
    await fc.assert(
      fc.property(garbage, fc.integer({ min: 1, max: 12 }), (name, count) => {
        const placeholder = "x".repeat(name.length);
        const entries = Array.from({ length: count }, (_, at): Line => [0x40 + at, placeholder, 100 + at]);
        const record = Buffer.from(encodeJitRecord(lines(0x7f12_3456_7000, entries)));
        for (let at = 0; at < count; at++) record.set(name, 48 + at * (17 + name.length));
        const padded = Buffer.concat([record], Math.ceil(record.length / 8) * 8);
        padded.writeUInt32LE(padded.length, 4);
        const found = createDump([padded, load("f", 0x7f12_3456_7000, 64, 1)], V8_HEADER).lines(0)!;
        expect(entries.map((_, at) => found.at(at)?.line)).toEqual(entries.map((entry) => entry[2]));
      }),
      { numRuns: 500 },
    );
  });
});

test("V8's debug records may claim a wrong size, and lose nothing by it", async () => {
  const NOW = 5e12;
  const code = fc.record({ excess: fc.integer({ min: -40, max: 90 }), nameLength: fc.integer({ min: 1, max: 30 }) });
  const property = fc.property(fc.array(code, { minLength: 1 }), async (codes) => {
    const files = codes.map(({ nameLength }) => `/${"a".repeat(nameLength)}`);
    const records = codes.flatMap(({ excess }, at) => {
      const entries = [0x40, 0x41, 0x42].map((offset): Line => [offset, files[at]!, at + 1, 2]);
      const debug = encodeJitRecord({ ...lines(0x100 * at, entries), time: BigInt(NOW) });
      createView(debug).setUint32(4, debug.length + excess, true);
      return [debug, load(`f${at}`, 0x100 * at, 64, NOW + 1)];
    });
    const dump = createDump(records, V8_HEADER);
    expect(dump.damage).toEqual([]);
    expect(codes.map((_, at) => dump.lines(at)?.at(2))).toMatchObject(
      files.map((file, at) => ({ file, line: at + 1 })),
    );

    const reader = await readJitDump(byteSource(encodeDump(records, V8_HEADER)));
    const kinds = await Array.fromAsync(reader.records(), ({ kind }) => kind);
    expect(kinds).toEqual(codes.flatMap(() => ["debugInfo", "load"]));
    expect(reader.damage).toEqual([]);
  });
  await fc.assert(property);
});

test("unwind data is split, and placed after the code", () => {
  const unwinding = (size: number): JitRecord => {
    return { kind: "unwindingInfo", time: 0n, data: Uint8Array.from(Array(size).keys()), headerSize: 2, mappedSize: 0 };
  };
  const dump = createDump([unwinding(5), load("f", 0, 9, 1), load("g", 16, 9, 1), unwinding(2), load("h", 32, 9, 1)]);
  expect([0, 1, 2].map((at) => dump.unwinding(at))).toEqual([
    { offset: 16, ehFrame: Uint8Array.of(0, 1, 2), ehFrameHeader: Uint8Array.of(3, 4) },
    undefined,
    undefined,
  ]);
});

test.each([
  ["JS:*parse /app/a b.js:12:15", { name: "parse", file: "/app/a b.js", line: 12, column: 15, optimized: true }],
  ["JS:^get size file:///app/a%20b.mjs?v=1:3:9", { name: "get size", file: "/app/a b.mjs", optimized: false }],
  ["JS:+'get size vm.js:3:9", { name: "get size", file: "vm.js", optimized: true }],
  ["JS:~get vm.js:3:9", { name: "get", file: "vm.js" }],
  ["JS:~ node:fs:1:1", { name: "", file: "node:fs" }],
  ["JS:*anonymous :1:20", { name: "anonymous", file: "" }],
  ["LazyCompile:*fib /app/main.js:1", { name: "fib", line: 1, column: 0 }],
  ["JS:add-3-liftoff", { name: "add", id: "add-3" }],
  ["py::Parser.parse:/app/a:b.py", { runtime: "cpython", name: "py::Parser.parse", file: "/app/a:b.py" }],
  ["RegExp:^a /b:1", { runtime: undefined, name: "RegExp /^a /b:1/" }],
])("the name %s", (name, parts) => expect(parseCodeName(name)).toMatchObject(parts));

describe("perf maps", () => {
  const nameAt = (map: PerfMap, address: number | bigint) => {
    const func = map.functionAt(address);
    return typeof func === "string" ? func : func.name;
  };

  test("read the same however they were saved", () => {
    const clean = new PerfMap("1000 10 int f(a, b)\nffffffffc0000000 8 g\n");
    const messy = new PerfMap("\ufeff0x1000 0x10 int f(a, b)  \r\n\r\n  0XFFFFFFFFC0000000\t8  g\r\n12");
    expect(messy.entries).toEqual(clean.entries);
    expect([clean.skippedLines, messy.skippedLines]).toEqual([0, 1]);
    const names = [0xfff, 0x100f, 0x1010, 0xffffffffc0000007n].map((address) => nameAt(messy, address));
    expect(names).toEqual(["none", "int f(a, b)", "none", "g"]);
  });

  test("name overlapping entries only where they agree", () => {
    const map = new PerfMap("10 10 a\n18 10 b\n40 8 JS:^f /a.js:1:2\n40 8 JS:*f /a.js:1:2\n");
    expect([0x17, 0x18, 0x20, 0x40].map((address) => nameAt(map, address))).toEqual(["a", "ambiguous", "b", "f"]);
  });
});
