import { expect, test } from "vitest";
import { FunctionPaths } from "../src/write/function-paths.ts";

test("distinct paths stay distinct, though they are too many for distinct 32-bit hashes", () => {
  const functionCount = 80;
  // Every path of up to 3 functions: 500,000 hashes hold about 30 collisions.
  const length = functionCount + functionCount ** 2 + functionCount ** 3;
  const stacks = {
    length,
    parent: Int32Array.from({ length }, (_, stack) => Math.floor(stack / functionCount) - 1),
    location: Int32Array.from({ length }, (_, stack) => stack % functionCount),
  };
  const first = Int32Array.from({ length: functionCount + 1 }, (_, index) => index);
  // Sparse keys, as consecutive ones collide less than random hashes do.
  const key = first.map((index) => index ** 5);
  const paths = new FunctionPaths(stacks, { count: 2 ** 31, first, key }, new BigInt64Array(0));
  expect(stacks.parent.findIndex((_, stack) => paths.getCanonicalStack(stack) !== stack)).toBe(-1);
});
