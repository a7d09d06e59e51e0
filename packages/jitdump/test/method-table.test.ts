import { ByteWriter, byteSource, byteStore, orError, PerfloomError } from "@perfloom/bytes";
import { JitDump, readJitDump } from "@perfloom/jitdump";
import { JitRecordType } from "@perfloom/records";
import { createDump, encodeDump, load } from "@perfloom/testing/jit-dumps";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";

const METHOD = 0x7000;
const BYTECODE = 0x8000;

/** A class with a 20-byte method `run`, whose rows are unsorted, and a native method. */
function createTable(className: string, time: number, version = 1) {
  const writer = new ByteWriter(true).u64(0n).u64(0n).text("PLIN").u32(1).u32(0).u32(0);
  writer.text("PLMT").u32(version).cString(`L${className};`).cString(`${className}.java`);
  writer.u64(BigInt(METHOD)).u64(BigInt(BYTECODE)).u32(20).u32(3);
  writer.u16(0).u16(10).u16(12).u16(30).u16(5).u16(20).cString("run()V");
  writer.u64(0x9000n).u64(0xa000n).u32(0).u32(0).cString("read()I");
  const type = JitRecordType.CODE_DEBUG_INFO;
  return { kind: "unknown", type, time: BigInt(time), payload: writer.written() } as const;
}

function findLine(dump: JitDump, pointer: number): number | undefined {
  const method = dump.methodTable.findMethod(METHOD, 0);
  const offset = method?.locateBytecode(pointer);
  return method?.listRanges().find(({ start }) => method.fileOffset + start === offset)?.line;
}

describe("method tables", () => {
  const records = [createTable("A", 100), load("Interpreter", 0x1000, 16, 150), createTable("B", 200)];

  test("give the line of a bytecode pointer, and none outside the method", () => {
    const dump = createDump(records);
    const lines = [-1, 0, 4, 5, 11, 12, 19, 20].map((index) => findLine(dump, BYTECODE + index));
    expect(lines).toEqual([undefined, 10, 10, 20, 20, 30, 30, undefined]);
    expect(dump.methodTable.methods[0]).toMatchObject({ name: "LA;run()V", file: "A.java", firstLine: 10 });
    const native = dump.methodTable.findMethod(0x9000, 0)!;
    expect([0, BYTECODE].map((pointer) => native.locateBytecode(pointer))).toEqual([native.fileOffset, undefined]);
  });

  test("give a reused address to the method that had it at the time", () => {
    const { methodTable } = createDump(records);
    const names = [0, 199, 200, undefined].map((time) => methodTable.findMethod(METHOD, time)?.name);
    expect(names).toEqual(["LA;run()V", "LA;run()V", "LB;run()V", undefined]);
  });

  test("are optional, and a later version is ignored", () => {
    for (const dump of [createDump([records[1]!]), createDump([createTable("A", 100, 2), records[1]!])]) {
      expect([dump.methodTable.methods, dump.loadCount, dump.damage]).toEqual([[], 1, []]);
    }
  });

  test("are valid debug records", async () => {
    const reader = await readJitDump(byteSource(encodeDump(records)));
    const kinds = (await Array.fromAsync(reader.records())).map(({ kind }) => kind);
    expect([kinds, reader.damage]).toEqual([["debugInfo", "load", "debugInfo"], []]);
  });

  test("survive mutations, and every location stays inside the file", async () => {
    const original = encodeDump(records);
    const mutation = fc.tuple(fc.nat(original.length - 1), fc.oneof(fc.constantFrom(0, 0xff), fc.nat(0xff)));
    await fc.assert(
      fc.property(fc.array(mutation, { minLength: 1, maxLength: 6 }), fc.nat(40), (mutations, truncatedBytes) => {
        const bytes = original.slice(0, original.length - truncatedBytes);
        for (const [offset, value] of mutations) bytes[offset] = value;
        const dump = orError(() => new JitDump(byteStore(bytes)));
        if (dump instanceof PerfloomError) return;
        findLine(dump, BYTECODE + 7);
        for (const method of dump.methodTable.methods) {
          expect(method.fileOffset + (method.listRanges().at(-1)?.end ?? 0)).toBeLessThanOrEqual(bytes.length);
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
