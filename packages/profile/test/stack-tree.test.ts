import { NONE } from "@perfloom/records";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { StackTree } from "../src/stack-tree.ts";

test("equal paths get one row, and each row leads back to its path", async () => {
  const anyPaths = fc.array(fc.array(fc.nat(2), { minLength: 1, maxLength: 60, size: "max" }), {
    maxLength: 400,
    size: "max",
  });
  await fc.assert(
    fc.property(anyPaths, (paths) => {
      const tree = new StackTree();
      const rows = paths.map((path) => path.reduce((parent, location) => tree.intern(parent, location), NONE));
      const { length, parent, location } = tree.table();
      const pathTo = (row: number): number[] => (row === NONE ? [] : [...pathTo(parent[row]!), location[row]!]);
      expect(rows.map(pathTo)).toEqual(paths);
      expect(length).toBe(
        new Set(paths.flatMap((path) => path.map((_, depth) => path.slice(0, depth + 1).join("")))).size,
      );
    }),
    { numRuns: 10 },
  );
});
