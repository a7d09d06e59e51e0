import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  addressFromBigInt,
  addressToBigInt,
  ByteReader,
  ByteWriter,
  byteSource,
  byteStore,
  checkOption,
  lastAtOrBelow,
  orError,
  printable,
  subStore,
  TripleIndex,
} from "../src/index.ts";

describe("reader and writer", () => {
  test("LEB128 matches the examples in the DWARF standard", () => {
    expect(new ByteWriter().uleb(2).uleb(127).uleb(128).uleb(12857).written().toHex()).toBe("027f8001b964");
    expect(new ByteWriter().sleb(-2).sleb(127).sleb(-127).sleb(-129).written().toHex()).toBe("7eff00817fff7e");
    expect(new ByteReader(Uint8Array.fromHex("feffffffffffffffff7f")).sleb()).toBe(-2);
  });

  test("what is written reads back, in either byte order", async () => {
    const values = fc.tuple(
      fc.nat(0xffff),
      fc.integer(),
      fc.bigInt(0n, 2n ** 64n - 1n),
      fc.maxSafeNat(),
      fc.maxSafeInteger(),
      fc.string({ unit: "grapheme" }),
    );
    await fc.assert(
      fc.property(fc.boolean(), values, (littleEndian, [short, int, long, unsigned, signed, text]) => {
        const writer = new ByteWriter(littleEndian, 1);
        writer.u16(short).u32(int).u64(long).uleb(unsigned).sleb(signed).cString(text);
        const reader = new ByteReader(writer.written(), littleEndian);
        const read = [reader.u16(), reader.i32(), reader.u64(), reader.uleb(), reader.sleb(), reader.cString()];
        expect(read).toEqual([short, int, long, unsigned, signed, text]);
        expect(reader.remaining).toBe(0);
      }),
    );
  });

  test("a piece cannot read its neighbour", () => {
    const reader = new ByteReader(Uint8Array.fromHex("4142430000000000"));
    for (const read of [(piece: ByteReader) => piece.u32(), (piece: ByteReader) => piece.cString()]) {
      expect(orError(() => read(reader.seek(0).take(3)))).toMatchObject({ code: "out-of-bounds" });
    }
    expect(orError(() => reader.skip(-1))).toMatchObject({ code: "out-of-bounds" });
    expect(orError(() => new ByteReader(new Uint8Array(99).fill(0x80)).uleb())).toMatchObject({
      code: "overlong-number",
    });
  });
});

test("user and kernel addresses survive being numbers", () => {
  for (const address of [0x7fff_ffff_f123n, 0xffff_ffff_8100_0001n, 0xffff_8000_0801_0003n]) {
    expect(addressToBigInt(addressFromBigInt(address))).toBe(address);
    expect(new ByteReader(new ByteWriter(false).u64(address).written(), false).address(8)).toBe(
      addressFromBigInt(address),
    );
  }
});

test("sources and stores keep to their bounds", async () => {
  const bytes = Uint8Array.fromHex("0001020304");
  const target = new Uint8Array(4);
  expect(await byteSource(new Blob([bytes])).readInto(target, 3)).toBe(2);
  expect([...target]).toEqual([3, 4, 0, 0]);
  const part = subStore(byteStore(bytes), 1, 2);
  expect([...part.read(1, 1)]).toEqual([2]);
  expect(orError(() => part.read(1, 2))).toMatchObject({ code: "out-of-bounds" });
});

test("TripleIndex numbers triples as a Map would", async () => {
  const member = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.integer());
  await fc.assert(
    fc.property(fc.array(fc.tuple(member, member, member), { maxLength: 2000, size: "max" }), (triples) => {
      const index = new TripleIndex();
      const rows = new Map([...new Set(triples.map(String))].map((key, row) => [key, row]));
      expect(triples.map((triple) => index.intern(...triple))).toEqual(triples.map((t) => rows.get(String(t))));
    }),
    { numRuns: 20 },
  );
});

test("lastAtOrBelow agrees with a scan", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(20)), fc.nat(20), (values, target) => {
      values.sort((a, b) => a - b);
      expect(lastAtOrBelow(values, target)).toBe(values.findLastIndex((value) => value <= target));
    }),
  );
});

test("printable spells out what could drive a terminal, and nothing else", () => {
  expect(printable("a\n\x1b[2J\x9b\u202e é 測")).toBe("a\\x0a\\x1b[2J\\x9b\\u202e é 測");
});

test("an option value outside its choices is an error that lists them", () => {
  expect(() => checkOption("by", "file", ["function", "line"])).toThrow(
    'by is "file"; expected one of "function", "line"',
  );
  expect(orError(() => checkOption("by", "line", ["function", "line"]))).toBeUndefined();
});
