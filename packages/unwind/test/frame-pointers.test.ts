import { ByteWriter } from "@perfloom/bytes";
import { describe, expect, it } from "vitest";
import { CodeRules, type StackSample, Unwinder } from "../src/index.ts";
import { createCodeMap } from "./snapshots.ts";

const CODE = 0x55_0000_0000;
const STACK = 0x7f_0000_1000;
const JIT = { start: CODE, end: CODE + 0x1000, bias: 0, rules: undefined, isMissing: false };
/** The frame pointer, stack pointer and program counter, which come in this order on both. */
const MASKS = { x86_64: 0b111n << 6n, aarch64: 0b1101n << 29n };

interface Setting extends Partial<StackSample> {
  architecture?: keyof typeof MASKS;
  leaf?: number;
  code?: Parameters<typeof createCodeMap>[0][number];
}

/** Unwinds a stack of these words, with the frame pointer at the first. */
function unwind(
  words: (number | bigint)[],
  { architecture = "x86_64", leaf = CODE, code = JIT, ...rest }: Setting = {},
) {
  const writer = new ByteWriter(rest.littleEndian);
  for (const word of [STACK, STACK, leaf, ...words]) writer.u64(word);
  const sample = {
    view: new DataView(writer.written().buffer),
    littleEndian: true,
    registersOffset: 0,
    registerMask: MASKS[architecture],
    is32Bit: false,
    stackOffset: 24,
    stackSize: 8 * words.length,
    ...rest,
  };
  const unwinder = Unwinder.for(architecture)!;
  const end = unwinder.unwind(sample, createCodeMap([code]));
  return [...unwinder.addresses.subarray(0, unwinder.depth).map((address) => address - CODE), end];
}

const CHAIN = [STACK + 16, CODE + 0x11, STACK + 32, CODE + 0x21];

describe("code without a file", () => {
  it.each([true, false])("is unwound by frame pointers (little-endian: %s)", (littleEndian) => {
    expect(unwind(CHAIN, { architecture: "aarch64", littleEndian })).toEqual([0, 0x10, 0x20, "stack-copy-short"]);
  });

  it.each([
    ["a loop", [STACK, CODE + 0x11]],
    ["a misaligned frame pointer", [STACK + 20, CODE + 0x11, 0, 0, 0, 0]],
    ["a frame pointer into other memory", [STACK + 2 ** 24, CODE + 0x11]],
    ["a return address that is not code", [STACK + 16, CODE + 0x11, STACK + 32, STACK]],
    ["a return address with stray top bits", [STACK + 16, CODE + 0x11, STACK + 32, (1n << 60n) + BigInt(CODE + 1)]],
    ["zeros, which prove no root", [STACK + 16, CODE + 0x11, 0, 0]],
  ])("is truncated at %s", (_, words) => {
    expect(unwind(words)).toEqual([0, 0x10, "no-rules"]);
  });

  it.each([39n, 48n])("may sign addresses of %i bits", (width) => {
    const signed = (address: number) => BigInt(address) | (0x5bn << width);
    const words = [STACK + 16, signed(CODE + 0x11), STACK + 32, signed(CODE + 0x21)];
    expect(unwind(words, { architecture: "aarch64" })).toEqual([0, 0x10, 0x20, "stack-copy-short"]);
  });
});

describe("what cannot be unwound", () => {
  it("is another architecture, a 32-bit Arm process, or a sample without the registers", () => {
    expect(Unwinder.for("riscv64")).toBeUndefined();
    expect(unwind(CHAIN, { architecture: "aarch64", is32Bit: true })).toEqual([0, "no-rules"]);
    expect(unwind(CHAIN, { registerMask: 0b11n })).toEqual(["no-rules"]);
    expect(unwind(CHAIN, { registerMask: 0b1_0000_0011n })).toEqual([0, "no-rules"]);
  });

  it("is a binary that is missing, or of which only the debug file is there", () => {
    const rules = new CodeRules({ littleEndian: true, addressSize: 8 }, () => new Uint8Array());
    expect(unwind(CHAIN, { code: { ...JIT, isMissing: true } })).toEqual([0, "binary-missing"]);
    expect(unwind(CHAIN, { code: { ...JIT, rules } })).toEqual([0, "binary-missing"]);
  });

  it("is not the program that an exec has replaced, which has no frames left", () => {
    expect(unwind([], { leaf: CODE - 1 })).toEqual(["root"]);
  });
});
