import { posix } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { resolvePath } from "../src/paths.ts";
import { RangeIndex } from "../src/range-index.ts";

test("an index of ranges agrees with a plain search", async () => {
  const anyRanges = fc.array(fc.record({ start: fc.nat(20), size: fc.integer({ min: 1, max: 12 }) }), {
    maxLength: 20,
  });
  await fc.assert(
    fc.property(anyRanges, fc.nat(33), (ranges, address) => {
      const built = new RangeIndex();
      for (const [value, { start, size }] of ranges.entries()) built.add(start, start + size, value);
      const covering = [...ranges.keys()].filter(
        (value) => ranges[value]!.start <= address && address < ranges[value]!.start + ranges[value]!.size,
      );
      const compareStarts = (a: number, b: number) => ranges[a]!.start - ranges[b]!.start;
      for (const index of [built, new RangeIndex(built.toColumn())]) {
        expect(index.findAll(address)).toEqual(covering.toSorted(compareStarts));
        expect(index.find(address)).toBe(covering.toSorted(compareStarts).at(-1));
        expect(index.findFirst(address)).toBe(covering.toSorted((a, b) => compareStarts(b, a))[0]);
      }
    }),
    { numRuns: 1000 },
  );
});

test("paths resolve as Node's do", async () => {
  const anyPath = fc.array(fc.constantFrom("a", "b.c", "..", ".", "", "..d")).map((parts) => [...parts, "z"].join("/"));
  await fc.assert(
    fc.property(anyPath, anyPath, (directory, path) => {
      expect(resolvePath(directory, path)).toBe(
        path.startsWith("/") ? posix.normalize(path) : posix.join(directory, path),
      );
    }),
  );
});
