import { ByteWriter, byteStore } from "@perfloom/bytes";
import { describe, expect, it } from "vitest";
import { CallFrames, type FrameState } from "../src/frames/index.ts";

const SECTION = 0x9000;
const START = 0x1000;
const SIZE = 0x100;
const DEF_CFA_RSP_8 = [0x0c, 7, 8];

/** An `.eh_frame` with a function of `SIZE` bytes for each program, from `START` on. */
function createEhFrame(programs: number[][], { augmentation = "zR", version = 1 } = {}): Uint8Array {
  const writer = new ByteWriter();
  const entry = (write: () => void) => {
    const at = writer.length;
    writer.u32(0);
    write();
    writer.align(4).setU32(at, writer.length - at - 4);
  };
  entry(() => {
    writer.u32(0).u8(version).cString(augmentation).uleb(1).sleb(-8).u8(16).uleb(1).u8(0x1b);
    writer.bytes(Uint8Array.from([...DEF_CFA_RSP_8, 0x90, 1]));
  });
  programs.forEach((program, index) => {
    entry(() => {
      writer.u32(writer.length);
      writer.u32(START + index * SIZE - (SECTION + writer.length));
      writer.u32(SIZE).uleb(0).bytes(Uint8Array.from(program));
    });
  });
  return writer.u32(0).written();
}

function getFrames(bytes: Uint8Array, header?: number[]): CallFrames {
  return new CallFrames({
    littleEndian: true,
    addressSize: 8,
    ehFrame: { address: SECTION, bytes: byteStore(bytes) },
    ehFrameHeader: header && { address: 0x8000, bytes: byteStore(Uint8Array.from(header)) },
  });
}

describe("call-frame instructions", () => {
  it.each([
    ["offset_extended", [0x05, 3, 2], { kind: "at-offset", offset: -16 }],
    ["offset_extended_sf", [0x11, 3, 0x7e], { kind: "at-offset", offset: 16 }],
    ["GNU_negative_offset_extended", [0x2f, 3, 2], { kind: "at-offset", offset: 16 }],
    ["val_offset", [0x14, 3, 0], { kind: "is-offset", offset: 0 }],
    ["val_offset_sf", [0x15, 3, 0x7f], { kind: "is-offset", offset: 8 }],
    ["register", [0x09, 3, 12], { kind: "in-register", register: 12 }],
    ["same_value", [0x83, 2, 0x08, 3], { kind: "same" }],
    ["restore_extended", [0x83, 2, 0x06, 3], undefined],
    ["GNU_args_size", [0x2e, 0x83, 2], undefined],
  ])("%s", (_, program, rule) => {
    expect(getFrames(createEhFrame([program])).rulesAt(START)!.registers[3]).toEqual(rule);
  });

  it("remembers the frame address with the registers", () => {
    const frames = getFrames(createEhFrame([[0x13, 0x7c, 0x41, 0x0a, 0x12, 6, 0x7e, 0x02, 9, 0x0b]]));
    expect([0, 1, 10].map((step) => frames.rulesAt(START + step))).toMatchObject([
      { start: START, end: START + 1, cfa: { register: 7, offset: 32 } },
      { start: START + 1, end: START + 10, cfa: { register: 6, offset: 16 } },
      { start: START + 10, end: START + SIZE, cfa: { register: 7, offset: 32 } },
    ]);
  });

  it("has nothing for addresses around the functions", () => {
    const frames = getFrames(createEhFrame([[], []], { augmentation: "zRS" }));
    const starts = [START - 1, START + SIZE - 1, START + SIZE, START + 2 * SIZE].map((at) => frames.functionStart(at));
    expect(starts).toEqual([undefined, START, START + SIZE, undefined]);
    expect(frames.rulesAt(START)!.isSignalFrame).toBe(true);
  });
});

describe("corrupt call frames", () => {
  it.each([
    [[0x3f, 0], "instruction 0x3f is unknown"],
    [[0x0b], "restores a state that it did not remember"],
    [Array(2000).fill(0x0a), "remembers too many states"],
    [[0x0f, 100], "100 bytes are needed"],
  ])("cost one function: %#", (program, cause) => {
    const frames = getFrames(createEhFrame([program, []]));
    expect(frames.rulesAt(START)).toBeUndefined();
    expect(frames.rulesAt(START + SIZE)).toBeDefined();
    expect(frames.problems).toEqual([expect.stringContaining(cause)]);
  });

  it.each([
    [{ version: 9 }, "version 9 is unknown"],
    [{ augmentation: "zQR" }, "unknown augmentation"],
  ])("rejects a common entry with %o", (options, cause) => {
    const frames = getFrames(createEhFrame([[]], options));
    expect(frames.rulesAt(START)).toBeUndefined();
    expect(frames.problems).toEqual([expect.stringContaining(cause)]);
  });

  it("does without an index that claims too many rows", () => {
    const frames = getFrames(createEhFrame([[]]), [1, 0x1b, 0x03, 0x3b, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0x7f]);
    expect(frames.functionStart(START)).toBe(START);
    expect(frames.problems).toHaveLength(1);
  });
});

describe("expressions", () => {
  const RSP = 0x7ffc_1234_5678;
  const state: FrameState = {
    register: (register) => ({ 7: RSP, 16: 0x102b })[register] ?? Number.NaN,
    memory: (address, size) => (address === RSP + 8 ? 100 + size : Number.NaN),
  };
  function evaluate(operations: number[]): number {
    const { cfa } = getFrames(createEhFrame([[0x0f, operations.length, ...operations]])).rulesAt(START)!;
    if (cfa.kind !== "expression") throw new Error("not an expression");
    return cfa.expression.evaluate(state);
  }

  it.each([
    ["a PLT stub's", [0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22], RSP + 16],
    ["aligning an address", [0x77, 0, 0x09, 0xe0, 0x1a], 0x7ffc_1234_5660],
    ["deref, plus_uconst", [0x92, 7, 8, 0x06, 0x23, 2], 110],
    ["deref_size", [0x77, 8, 0x94, 2], 102],
    ["constants", [0x0a, 0, 1, 0x0d, 0xff, 0xff, 0xff, 0xff, 0x22, 0x11, 0x7e, 0x1e], -510],
    ["swap, minus", [0x31, 0x35, 0x16, 0x1c], 4],
    ["rot", [0x31, 0x32, 0x33, 0x17, 0x3a, 0x1e, 0x22, 0x3a, 0x1e, 0x22], 213],
    ["pick, over, drop", [0x37, 0x32, 0x15, 1, 0x14, 0x13], 7],
    ["neg, abs, not", [0x35, 0x1f, 0x19, 0x20], -6],
    ["div, mod", [0x11, 0x79, 0x32, 0x1b, 0x39, 0x34, 0x1d, 0x22], -2],
    ["or, xor, shr", [0x3c, 0x33, 0x21, 0x35, 0x27, 0x31, 0x25], 5],
    ["a loop that counts down", [0x35, 0x31, 0x1c, 0x12, 0x28, 0xfa, 0xff], 0],
    ["an endless loop", [0x2f, 0xfd, 0xff], Number.NaN],
    ["a jump out", [0x31, 0x2f, 0xf0, 0xff], Number.NaN],
    ["a missing operand", [0x31, 0x22], Number.NaN],
    ["an unknown register", [0x70, 0, 0x30, 0x1a], Number.NaN],
    ["division by zero", [0x31, 0x30, 0x1b], Number.NaN],
    ["an unknown operation", [0x31, 0x31, 0xf3], Number.NaN],
  ])("%s", (_, operations, result) => {
    expect(evaluate(operations)).toBe(result);
  });
});
