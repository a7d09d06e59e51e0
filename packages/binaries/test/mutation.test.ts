import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isProblem } from "@perfloom/binaries";
import { readAll } from "@perfloom/bytes";
import { ElfFile } from "@perfloom/elf";
import { createTemporaryDirectory, isMissingPrerequisite } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { buildApp, find } from "./helpers.ts";

const RUNS = Number(process.env.MUTATIONS ?? 150);
const SMALL = "-Wl,-z,noseparate-code,--build-id -rdynamic";
const CROSS = "aarch64-linux-gnu-gcc";

/** Where the structure is: the headers, and the start of each section and segment. */
function landmarks(bytes: Uint8Array): number[] {
  const { sections, segments } = new ElfFile(bytes);
  const headers = Array.from({ length: sections.length }, (_, index) => bytes.length - 64 * (index + 1));
  return [0, 64, 128, 256, ...headers, ...[...sections, ...segments].map(({ offset }) => offset)];
}

describe.skipIf(isMissingPrerequisite("gcc", "llvm-objcopy", "xz", CROSS))(
  "a corrupt file never throws or hangs",
  () => {
    it.each([
      ["plain", "objcopy --add-gnu-debuglink=app.c app", "elf"],
      ["zlib", "objcopy --compress-debug-sections=zlib app", "elf"],
      ["zstd", "objcopy --compress-debug-sections=zstd app", "elf"],
      ["no section headers", "llvm-objcopy --strip-sections app", "elf"],
      ["debug file", "objcopy --only-keep-debug app", "elf"],
      ["MiniDebugInfo", "xz -k app; strip app; objcopy --add-section .gnu_debugdata=app.xz app", "elf"],
      ["AArch64", `${CROSS} -g -Wl,-z,max-page-size=4096 app.c -o app`, "elf"],
      ["32 bits", "gcc -m32 -g -shared -fPIC -nostdlib app.c -o app", "elf"],
      ["module", "gcc -g -r app.c -o app", "module"],
    ] as const)("%s", async (_, script, kind) => {
      const original = readFileSync(buildApp(script, SMALL).path);
      const path = join(createTemporaryDirectory(), "mutant");
      const change = fc.tuple(
        fc.constantFrom(...landmarks(original)),
        fc.nat(95),
        fc.constantFrom(1, 1, 2, 8),
        fc.oneof(fc.constantFrom(0, 1, 0x7f, 0xff), fc.nat(255)),
      );
      const truncatedLength = fc.option(fc.nat(original.length), { freq: 2, nil: undefined });
      let found = 0;
      await fc.assert(
        fc.property(
          fc.array(change, { minLength: 1, maxLength: 12 }),
          truncatedLength,
          fc.nat(4),
          async (changes, length, dice) => {
            const bytes = Uint8Array.from(original);
            for (const [landmark, distance, width, value] of changes)
              bytes.fill(value, landmark + distance, landmark + distance + width);
            writeFileSync(path, bytes.subarray(0, dice === 0 ? length : undefined));
            const image = await find({ kind, path });
            if (isProblem(image)) return;
            found++;
            const [symbols, debug, frames] = await Promise.all([
              image.symbols(),
              image.debugSections(),
              image.frameSections(),
            ]);
            for (let offset = 0; offset < 4500; offset += 15) {
              const address = image.addressOf(offset) ?? offset;
              symbols.at(address);
              if (offset % 600 === 0) image.code(address, 16);
            }
            const stores = [
              debug?.section("info"),
              debug?.section("line"),
              frames.ehFrame?.bytes,
              frames.ehFrameHeader?.bytes,
            ];
            for (const store of stores) if (store) readAll(store);
          },
        ),
        { numRuns: RUNS },
      );
      expect(found).toBeGreaterThan(RUNS / 4);
    });
  },
);
