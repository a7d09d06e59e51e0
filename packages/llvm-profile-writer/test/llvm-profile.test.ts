import { createProfile } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getBaseDiscriminator, getDuplicationFactor } from "../src/discriminator.ts";
import { toLlvmProfile } from "../src/index.ts";

/** One number in the prefix code that LLVM's DebugInfoMetadata.h describes, and its width in bits. */
function component(value: number): [bits: number, width: number] {
  if (value === 0) return [1, 1];
  return value < 32 ? [value * 2, 7] : [(((value >> 5) << 6) + 32 + (value % 32)) * 2, 14];
}

test("discriminators are unpacked as clang packs them", async () => {
  await fc.assert(
    fc.property(fc.nat(4095), fc.integer({ min: 1, max: 4095 }), (base, factor) => {
      const [low, width] = component(base);
      const packed = low + component(factor)[0] * 2 ** width;
      expect([getBaseDiscriminator(packed), getDuplicationFactor(packed)]).toEqual([base, factor]);
    }),
  );
  expect([getBaseDiscriminator(0), getDuplicationFactor(0)]).toEqual([0, 1]);
});

test("lines count from the declaration, and inlined bodies nest under their calls", () => {
  // These functions are all declared on line 1.
  const profile = createProfile(`
    main@m.c:1 2
    main@m.c:4;+outer@h.h:3;+inner@h.h:2 30
    main@m.c:5;/lib/libc.so!memcpy@s.c:9 500`);
  expect(toLlvmProfile(profile, { binary: "build/app" })).toBe(
    "main:32:2\n 0: 2\n 3: outer:30\n  2: inner:30\n   1: 30\n",
  );
});

test("a name that the format cannot hold is left out, and nothing left is an error", () => {
  const hostile = { frames: [{ name: "f:1:1\nmain", file: "m.c", line: 2 }], weight: 9 };
  expect(toLlvmProfile(createProfile([hostile, "main@m.c:2 1"]), { binary: "app" })).toBe("main:1:1\n 1: 1\n");
  expect(() => toLlvmProfile(createProfile([hostile]), { binary: "app" })).toThrow("there is no profile for app");
});
