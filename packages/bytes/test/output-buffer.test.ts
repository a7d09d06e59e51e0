import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, OutputBuffer } from "../src/index.ts";

test("numbers and text read as JavaScript formats them", async () => {
  const output = new OutputBuffer();
  const anyWord = fc.tuple(fc.bigInt(0n, 2n ** 64n - 1n), fc.bigInt(0n, 64n)).map(([word, shift]) => word >> shift);
  await fc.assert(
    fc.property(anyWord, fc.maxSafeNat(), fc.string({ unit: "grapheme" }), (word, integer, text) => {
      output.writeHex(Number(BigInt.asIntN(32, word >> 32n)), Number(BigInt.asIntN(32, word)));
      output.writeAscii(" = ");
      output.writeInteger(integer);
      output.writeText(text);
      expect(decodeText(output.take())).toBe(`${word.toString(16)} = ${integer}${text}`);
    }),
  );
});

test("it grows past its first capacity", () => {
  const output = new OutputBuffer();
  const text = "é".repeat(2 ** 20);
  output.writeAscii("a");
  output.writeText(text);
  expect(decodeText(output.take()) === `a${text}`).toBe(true);
});
