import { localBinaries } from "@perfloom/binaries";
import { isMissingPrerequisite, run } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { disassemble } from "../src/node/disassemble/index.ts";
import { readMachineCode } from "../src/node/index.ts";
import { createBinary } from "./sampled-profile.ts";

const LIBRARIES = [
  { architecture: "x86-64", objdump: "objdump", path: "/lib/x86_64-linux-gnu/libc.so.6" },
  { architecture: "aarch64", objdump: "aarch64-linux-gnu-objdump", path: "/usr/aarch64-linux-gnu/lib/libc.so.6" },
] as const;
const DIRECT_BRANCH = /^(?:j\w+|call|xbegin|loop\w*|b|bl|b\.\w+|[ct]bn?z)\s[^*]*?\b([0-9a-f]+) </;

describe.each(LIBRARIES)("$architecture", ({ architecture, objdump, path }) => {
  test.skipIf(isMissingPrerequisite(objdump, path, "readelf"))(
    "has objdump's addresses and targets in glibc",
    async () => {
      const texts = new Map<number, string>();
      for (const [, address, text] of run(objdump, ["-dz", "--no-show-raw-insn", path]).matchAll(
        /^ +([0-9a-f]+):\t(.*)/gm,
      )) {
        texts.set(Number.parseInt(address!, 16), text!);
      }
      const symbols = run("readelf", ["-W", "--dyn-syms", path]).matchAll(/: ([0-9a-f]+) +([1-9]\d*) I?FUNC/g);
      const sizes = new Map(Array.from(symbols, ([, start, size]) => [Number.parseInt(start!, 16), Number(size)]));
      expect(sizes.size).toBeGreaterThan(1000);

      const [binary, binaries] = [createBinary(path), localBinaries()];
      for (const [start, size] of sizes) {
        const code = await readMachineCode(binary, start, size, binaries);
        if ("problem" in code) throw new Error(code.problem);
        expect(code.architecture).toBe(architecture);
        const decoded = await disassemble(code.bytes, code.address, architecture);
        const actual = decoded.map(({ offset, target }) => `${(start + offset).toString(16)} ${target?.toString(16)}`);
        const expected = [];
        for (let address = start; address < start + size; address++) {
          const text = texts.get(address);
          if (text === undefined) continue;
          expected.push(`${address.toString(16)} ${DIRECT_BRANCH.exec(text)?.[1]}`);
        }
        expect(actual.join("\n")).toBe(expected.join("\n"));
      }
    },
  );
});

test.each(["x86-64", "x86", "aarch64"] as const)(
  "any bytes decode to %s rows with no gap or overlap",
  async (architecture) => {
    const anyAddress = fc.constantFrom(0n, 0x401000n, 0xffffffff81000000n);
    await fc.assert(
      fc.asyncProperty(fc.uint8Array({ maxLength: 200, size: "max" }), anyAddress, async (bytes, address) => {
        let end = 0;
        for (const { offset, size, text } of await disassemble(bytes, address, architecture)) {
          expect([offset, text !== ""]).toEqual([end, true]);
          end += size;
        }
        expect(end).toBe(bytes.length);
      }),
    );
  },
);

test("decodes AMX, AVX-VNNI and the x87 instructions that begin with a wait, as binutils does", async () => {
  const decoded = await disassemble(
    Uint8Array.fromHex("c4e27b49c0" + "c4e27550c2" + "9bd93c24" + "9b" + "c3"),
    0n,
    "x86-64",
  );
  expect(decoded.map(({ offset, text }) => [offset, text.split(" ")[0]])).toEqual([
    [0, "tilezero"],
    [5, "vpdpbusd"],
    [10, "fstcw"],
    [14, "fwait"],
    [15, "ret"],
  ]);
});
