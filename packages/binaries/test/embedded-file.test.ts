import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isProblem } from "@perfloom/binaries";
import { isMissingPrerequisite } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { buildApp, createMappedBinary, find, findNameAt } from "./helpers.ts";

const PAGE_SIZE = 4096;
const ENTRY_OFFSET = 3 * PAGE_SIZE;
/** The ELF header and the program headers. */
const HEADER_BYTES = 800;
const SECTION_HEADER_BYTES = 2400;

test.skipIf(isMissingPrerequisite("gcc", "objdump"))("a mutated archive never throws or hangs", async () => {
  const { directory, path: libraryPath, offset } = buildApp();
  const original = Buffer.concat([Buffer.alloc(ENTRY_OFFSET, "PK\x03\x04"), readFileSync(libraryPath)]);
  const path = join(directory, "app.apk");
  const functionOffset = ENTRY_OFFSET + offset;
  const codeOffset = functionOffset - (functionOffset % PAGE_SIZE);

  async function findName(bytes: Uint8Array, fileOffset: number): Promise<string | undefined> {
    writeFileSync(path, bytes);
    const mappings = [{ start: 2 ** 40, length: PAGE_SIZE, fileOffset }];
    // With the path in a root of the user's, no timestamp has to prove the file.
    const image = await find({ ...createMappedBinary(path), mappings }, { symfs: "/" });
    return isProblem(image) ? undefined : findNameAt(image, functionOffset);
  }
  expect(await findName(original, codeOffset)).toBe("work");

  const position = fc.oneof(
    fc.nat(HEADER_BYTES).map((distance) => ENTRY_OFFSET + distance),
    fc.nat(SECTION_HEADER_BYTES).map((distance) => original.length - 1 - distance),
  );
  const mutation = fc.tuple(position, fc.constantFrom(1, 2, 8), fc.oneof(fc.constantFrom(0, 0x7f, 0xff), fc.nat(255)));
  const length = fc.oneof({ arbitrary: fc.constant(original.length), weight: 4 }, fc.nat(original.length));
  const fileOffset = fc.oneof(
    { arbitrary: fc.constant(codeOffset), weight: 4 },
    fc.constantFrom(0, 1, ENTRY_OFFSET, original.length - 1, 2 ** 20, 2 ** 52),
  );
  let namedCount = 0;
  const property = fc.property(fc.array(mutation), length, fileOffset, async (mutations, length, fileOffset) => {
    const bytes = Uint8Array.from(original);
    for (const [start, width, value] of mutations) bytes.fill(value, start, start + width);
    if (await findName(bytes.subarray(0, length), fileOffset)) namedCount++;
  });
  await fc.assert(property, { seed: 17, numRuns: 300 });
  expect(namedCount).toBeGreaterThan(30);
});
