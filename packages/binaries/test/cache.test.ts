import { chmodSync, chownSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CacheOptions, clearCache, getCacheUsage } from "@perfloom/binaries";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import * as fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { IndexCache } from "../src/cache/index-cache.ts";
import { findNameAt, ID, mustFind, readDebugStrings } from "./helpers.ts";

const KIB = 1024;

const createOptions = (maxSize?: number) => ({ directory: join(createTemporaryDirectory(), "a/indexes"), maxSize });

function listEntries({ directory }: { directory: string }): string[] {
  return readdirSync(directory)
    .filter((name) => name.endsWith(".index"))
    .map((name) => join(directory, name));
}

describe("IndexCache", () => {
  it("returns the columns that it was given", async () => {
    const cache = IndexCache.open(createOptions());
    const columns = fc.record({ a: fc.uint8Array(), b: fc.float64Array(), c: fc.int32Array() });
    await fc.assert(
      fc.property(columns, fc.string(), (expected, name) => {
        cache.writeColumns(name, expected);
        expect(cache.readColumns(name)).toEqual(expected);
        expect(cache.narrow("other file").readColumns(name)).toBeUndefined();
      }),
      { numRuns: 30 },
    );
  });

  it("has a miss for an entry with any bit flipped, or truncated anywhere", async () => {
    const options = createOptions();
    const cache = IndexCache.open(options);
    cache.writeBytes("entry", new Uint8Array(40 * KIB).fill(7));
    const [path] = listEntries(options) as [string];
    const intact = readFileSync(path);
    const position = fc.oneof(fc.nat(80), fc.nat(intact.length - 1));
    await fc.assert(
      fc.property(position, fc.nat(7), fc.boolean(), (offset, bit, isTruncated) => {
        writeFileSync(
          path,
          isTruncated ? intact.subarray(0, offset) : intact.with(offset, intact[offset]! ^ (1 << bit)),
        );
        expect(cache.readBytes("entry")).toBeUndefined();
      }),
    );
  });

  it("stays within maxSize, and evicts the least recently used entries and abandoned temporary files", () => {
    const options = createOptions(512 * KIB);
    const cache = IndexCache.open(options);
    const payload = new Uint8Array(60 * KIB);
    cache.writeBytes("used", payload);
    const abandoned = `${listEntries(options)[0]}.killed.tmp`;
    writeFileSync(abandoned, "partial");
    utimesSync(abandoned, 1, 1);
    for (let index = 0; index < 30; index++) {
      for (const path of listEntries(options)) utimesSync(path, 1, statSync(path).mtimeMs / 1000 - 3600);
      expect(cache.readBytes("used")).toEqual(payload);
      cache.writeBytes(`${index}`, payload);
      expect(getCacheUsage(options).size).toBeLessThanOrEqual(512 * KIB);
    }
    expect([cache.readBytes("0"), cache.readBytes("29")]).toEqual([undefined, payload]);
    expect(statSync(abandoned, { throwIfNoEntry: false })).toBeUndefined();
    cache.writeBytes("too large", new Uint8Array(512 * KIB));
    expect(cache.readBytes("too large")).toBeUndefined();
  });

  it("is private, and ignores a directory that others can write to", () => {
    const options = createOptions();
    IndexCache.open(options).writeBytes("entry", Uint8Array.of(1));
    for (const path of [options.directory, ...listEntries(options)]) expect(statSync(path).mode & 0o077).toBe(0);
    chmodSync(options.directory, 0o777);
    IndexCache.open(options).writeBytes("other", Uint8Array.of(1));
    expect([IndexCache.open(options).readBytes("entry"), listEntries(options).length]).toEqual([undefined, 1]);
  });

  it.runIf(process.geteuid?.() === 0)("creates nothing in another user's directory", () => {
    const home = createTemporaryDirectory();
    chownSync(home, 12345, 12345);
    IndexCache.open({ directory: join(home, ".cache/indexes") }).writeBytes("entry", Uint8Array.of(1));
    expect(readdirSync(home)).toEqual([]);
  });

  it("clears only its own files", () => {
    const options = { directory: createTemporaryDirectory({ "notes.txt": "", "notes.index": "" }) };
    IndexCache.open(options).writeBytes("entry", Uint8Array.of(1));
    expect(getCacheUsage(options).entryCount).toBe(1);
    clearCache(options);
    expect(readdirSync(options.directory).sort()).toEqual(["notes.index", "notes.txt"]);
  });
});

describe.skipIf(isMissingPrerequisite("gcc", "objcopy", "objdump"))("localBinaries with a cache", () => {
  /** Enough symbols and strings to be cached. Every build has the same size and build id. */
  const build = (prefix: string) => `
    for n in $(seq 1000 1600); do echo "void ${prefix}_function_with_a_long_name_$n(void) {}"; done >${prefix}.c
    gcc -g -shared -nostdlib -fvisibility=hidden -Wl,--build-id=0x${ID} ${prefix}.c -o ${prefix}.so
    objcopy --compress-debug-sections ${prefix}.so`;
  const NAME = "function_with_a_long_name_1300";
  let directory: string;
  let offset: number;

  beforeAll(() => {
    directory = createTemporaryDirectory();
    const listing = shell(`${build("old")}; ${build("new")}; objdump -F --disassemble=old_${NAME} old.so`, directory);
    offset = Number(/_1300> \(File Offset: (\w+)\)/.exec(listing)![1]);
  });

  async function readNames(name: string, cache: CacheOptions | undefined) {
    const image = await mustFind({ path: join(directory, name), buildId: ID }, { cache });
    const dwarfName = new RegExp(`\\w+_${NAME}`).exec(await readDebugStrings(image))?.[0];
    return [await findNameAt(image, offset), dwarfName, ...image.problems];
  }
  const OLD_NAMES = [`old_${NAME}`, `old_${NAME}`];

  it("is off by default", async () => {
    expect(await readNames("old.so", undefined)).toEqual(OLD_NAMES);
    expect(getCacheUsage().entryCount).toBe(0);
  });

  it("reuses its entries, and replaces corrupt ones", async () => {
    const options = createOptions();
    expect(await readNames("old.so", options)).toEqual(OLD_NAMES);
    const getInodes = () => listEntries(options).map((path) => statSync(path).ino);
    const inodes = getInodes();
    expect(inodes.length).toBeGreaterThanOrEqual(2);
    expect(await readNames("old.so", options)).toEqual(OLD_NAMES);
    expect(getInodes()).toEqual(inodes);

    const readEntries = () => listEntries(options).map((path) => readFileSync(path));
    const intact = readEntries();
    for (const path of listEntries(options)) writeFileSync(path, readFileSync(path).fill(0xaa, 8 * KIB));
    expect(await readNames("old.so", options)).toEqual(OLD_NAMES);
    expect(readEntries().filter((entry, index) => entry.equals(intact[index]!)).length).toBeGreaterThanOrEqual(2);
  });

  it("survives the removal of an entry that is in use", async () => {
    const cache = createOptions();
    await readNames("old.so", cache);
    const image = await mustFind({ path: join(directory, "old.so") }, { cache });
    await image.debugSections();
    clearCache(cache);
    expect(await readDebugStrings(image)).toContain(`old_${NAME}`);
  });

  it("works without a writable directory", async () => {
    expect(await readNames("old.so", { directory: join(directory, "old.c/indexes") })).toEqual(OLD_NAMES);
  });

  it("notices a file that is overwritten with the same build id and modification time", async () => {
    const options = createOptions();
    shell("cp -p old.so app.so; touch -r old.so new.so", directory);
    expect(await readNames("app.so", options)).toEqual(OLD_NAMES);
    shell("cp -p new.so app.so", directory);
    expect(await readNames("app.so", options)).toEqual([`new_${NAME}`, `new_${NAME}`]);
  });

  it("uses debug data that appears later", async () => {
    const options = createOptions();
    shell("objcopy --strip-all old.so late.so", directory);
    expect(await readNames("late.so", options)).toEqual([undefined, undefined]);
    shell("objcopy --only-keep-debug old.so late.so.debug", directory);
    expect(await readNames("late.so", options)).toEqual(OLD_NAMES);
  });
});
