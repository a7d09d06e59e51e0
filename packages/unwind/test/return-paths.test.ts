import { readFileSync } from "node:fs";
import { ElfFile } from "@perfloom/elf";
import { isMissingPrerequisite, run } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findRulesByReturnPaths } from "../src/return-paths.ts";

/** Its code has the same addresses as file offsets. */
const LIBRARY = "/usr/lib/x86_64-linux-gnu/libc.so.6";
const SAMPLE_COUNT = 1500;

const createCodeReader = (bytes: Uint8Array) => (address: number, length: number) =>
  address < 0 ? new Uint8Array() : bytes.subarray(address, address + length);

test.skipIf(isMissingPrerequisite(LIBRARY, "readelf"))(
  "frame sizes agree with glibc's CFI",
  { timeout: 60_000 },
  () => {
    const code = createCodeReader(readFileSync(LIBRARY));
    const table = run("readelf", ["--debug-dump=frames-interp,no-follow-links", LIBRARY], { maxBuffer: 2 ** 26 });
    const rows = [...table.matchAll(/^(0{10}[\da-f]{6}) rsp\+(\d+) .*c-8 *$/gm)].filter(
      ([, address]) => Number(`0x${address}`) > 0,
    );
    const sampled = rows.filter((_, index) => index % Math.floor(rows.length / SAMPLE_COUNT) === 0);
    const derived = sampled.flatMap(([, address, size]) => {
      const cfa = findRulesByReturnPaths(code, Number(`0x${address}`), false)?.cfa;
      return cfa?.kind === "register" ? [{ address, actual: cfa.offset, expected: Number(size) }] : [];
    });
    expect(derived.length / sampled.length).toBeGreaterThan(0.85);
    // A row after a return may start at alignment padding, which never runs.
    const isPadding = (address: string) =>
      /^(?:90|(?:66|2e)*(?:0f1f|90))/.test(code(Number(`0x${address}`), 8).toHex());
    expect(derived.filter(({ address, actual, expected }) => actual !== expected && !isPadding(address!))).toEqual([]);
  },
);

test("random bytes do not throw", async () => {
  const property = fc.property(fc.uint8Array({ maxLength: 200 }), fc.boolean(), (bytes, isReturn) => {
    expect(() => findRulesByReturnPaths(createCodeReader(bytes), 0, isReturn)).not.toThrow();
  });
  await fc.assert(property, { seed: 17, numRuns: 500 });
});

test.skipIf(isMissingPrerequisite(LIBRARY))("mutated machine code does not throw or hang", async () => {
  const library = readFileSync(LIBRARY);
  const text = new ElfFile(library).section(".text")!;
  const mutations = fc.array(fc.tuple(fc.nat(200), fc.nat(255)), { maxLength: 8 });
  let derivedCount = 0;
  const property = fc.property(fc.nat(999), mutations, fc.boolean(), (position, mutations, isReturn) => {
    const start = text.offset + Math.floor((text.size * position) / 1000);
    const bytes = Uint8Array.from(library.subarray(start, start + 4096));
    for (const [offset, value] of mutations) bytes[offset] = value;
    if (findRulesByReturnPaths(createCodeReader(bytes), 0, isReturn)) derivedCount++;
  });
  await fc.assert(property, { seed: 17, numRuns: 2000 });
  expect(derivedCount).toBeGreaterThan(100);
});
