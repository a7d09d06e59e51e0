import { alignUp } from "@perfloom/bytes";
import { addressIn, type ElfFile, FileType, SegmentFlag, SegmentType } from "@perfloom/elf";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { matchLayout } from "../src/image/layout.ts";

const LOAD_BIAS = 0x7f00_0000_0000;

/** An ELF file's program headers, and the mappings that a loader makes once its contents have moved by `shift`. */
const linkedFile = fc
  .record({
    pageSize: fc.constantFrom(4096, 16384, 65536),
    isPie: fc.boolean(),
    shiftPages: fc.nat(3),
    parts: fc.array(fc.record({ size: fc.integer({ min: 1, max: 300_000 }), padding: fc.nat(4000) }), {
      minLength: 1,
      maxLength: 3,
    }),
  })
  .map(({ pageSize, isPie, shiftPages, parts }) => {
    const base = isPie ? 0 : 0x400000;
    const shift = shiftPages * pageSize;
    let end = pageSize;
    const segments = parts.map(({ size, padding }) => {
      const offset = end + padding;
      end = alignUp(offset + size, pageSize);
      const sizes = { fileSize: size, memorySize: size, alignment: pageSize };
      return { type: SegmentType.Load, flags: SegmentFlag.Execute, offset, address: base + offset, ...sizes };
    });
    const mappings = segments.map(({ offset, address, fileSize }) => ({
      start: (isPie ? LOAD_BIAS : 0) + address - (address % pageSize),
      length: alignUp((address % pageSize) + fileSize, pageSize),
      fileOffset: shift + offset - (offset % pageSize),
    }));
    const elf = { type: isPie ? FileType.Shared : FileType.Executable, segments, sections: [] } as unknown as ElfFile;
    return { elf, mappings, shift };
  });

it("translates a recorded offset to the address that ran, however far the code has moved in the file", async () => {
  await fc.assert(
    fc.property(linkedFile, ({ elf, mappings, shift }) => {
      const layout = matchLayout(elf, { kind: "elf", path: "/app", mappedAt: 1, mappings })!;
      expect(layout.isShifted).toBe(shift > 0);
      for (const { offset, address, fileSize } of elf.segments) {
        expect(addressIn(layout.segments, shift + offset)).toBe(address);
        expect(addressIn(layout.segments, shift + offset + fileSize - 1)).toBe(address + fileSize - 1);
      }
    }),
    { numRuns: 500 },
  );
});

it("accepts a part of a segment from /proc, but not from a loader", () => {
  const sizes = { fileSize: 0x8000, memorySize: 0x8000, alignment: 0x1000 };
  const segments = [{ type: SegmentType.Load, flags: SegmentFlag.Execute, offset: 0x1000, address: 0x1000, ...sizes }];
  const elf = { type: FileType.Shared, segments, sections: [] } as unknown as ElfFile;
  const mappings = [{ start: LOAD_BIAS + 0x3000, length: 0x2000, fileOffset: 0x3000 }];
  expect(matchLayout(elf, { kind: "elf", path: "/app", mappedAt: 0, mappings })).toEqual({
    segments,
    isShifted: false,
  });
  expect(matchLayout(elf, { kind: "elf", path: "/app", mappedAt: 1, mappings })).toBeUndefined();
});
