import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Binaries, isProblem, localBinaries } from "@perfloom/binaries";
import { byteStore, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { ElfFile } from "@perfloom/elf";
import type { Profile } from "@perfloom/records";
import { SymbolizeWorkers, symbolize } from "@perfloom/symbolize";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import { PROGRAMS } from "@perfloom/testing/dwarf-programs";
import { createBinary } from "@perfloom/testing/llvm-reference";
import { beforeAll, describe, expect, it } from "vitest";
import { createProfile } from "./symbolized.ts";

const HEADER = `
extern volatile int sink;
template <class F> inline void repeat(int count, F body) { for (int i = 0; i < count; i++) body(i); }
struct Shared { static int twice(int x) { sink += x; return sink * 2; } };
static inline int helper(int x) { return Shared::twice(x) + sink; }
`;
const UNIT = `#include "shared.h"
namespace { struct Local { __attribute__((noinline)) int run(int x) { return helper(x) * NUMBER; } }; }
int NAME(int count) {
  struct Nested { __attribute__((noinline)) static int step(int x) { return helper(x) + NUMBER; } };
  repeat(count, [](int i) { sink += Local().run(i) + Nested::step(i); });
  return sink;
}
`;
const BUILD = `
build() {
  for n in 1 2 3 4; do g++ -O2 -g $2 -DNAME=unit$n -DNUMBER=$n -c unit.cpp -o $1$n.o; done
  g++ -shared -nostdlib $2 $1[1-4].o -o $1
}
build plain -fPIC; build split '-fPIC -gsplit-dwarf'; build lto '-fPIC -flto'
cp plain dwz; cp plain twin; dwz -m shared.debug dwz twin`;
const MAX_OFFSET_COUNT = 1500;

function createTextProfile(path: string): Profile {
  const { offset, size } = new ElfFile(openRegularFile(path)).section(".text")!;
  const step = Math.ceil(size / MAX_OFFSET_COUNT);
  const offsets = Array.from({ length: Math.floor(size / step) }, (_, index) => offset + index * step);
  return createProfile(createBinary(path), offsets);
}

/** Prefetches interleaved batches of all but some locations, as a replay would. */
async function prefetchBatches(workers: SymbolizeWorkers, binaries: Binaries, profile: Profile): Promise<void> {
  const image = await binaries.image(profile.binaries[0]!);
  if (!isProblem(image)) await Promise.all([image.debugSections(), image.symbols()]);
  for (const remainder of [2, 0]) {
    const offset = profile.locations.offset.filter((_, index) => index % 3 === remainder).reverse();
    workers.prefetch(binaries, { binary: new Int32Array(offset.length), offset }, profile.binaries, 0);
    await setImmediate();
  }
}

it("rejects a worker count that is no natural number", () => {
  for (const count of [-1, 1.5, Number.NaN, 1000])
    expect(() => new SymbolizeWorkers(count)).toThrow("expected an integer");
});

describe.skipIf(isMissingPrerequisite("g++", "dwz", "python3"))("symbolize on workers", () => {
  let directory: string;

  beforeAll(() => {
    directory = createTemporaryDirectory({ "shared.h": HEADER, "unit.cpp": UNIT });
    shell(BUILD, directory);
    const bytes = readFileSync(join(directory, "plain"));
    const { offset, size } = new ElfFile(bytes).section(".debug_info")!;
    writeFileSync(join(directory, "corrupt"), bytes.fill(0xfe, offset + (size >> 1), offset + size - (size >> 2)));
  });

  it.each(["plain", "lto", "dwz", "split", "corrupt", "libc", "libpython"])(
    "gives the main thread's profile for %s",
    async (name) => {
      const addresses = createTextProfile(PROGRAMS[name]?.() ?? join(directory, name));
      const expected = await symbolize(addresses, { binaries: localBinaries(), workers: 0 });
      if (name === "corrupt") expect(expected.diagnostics.binaries).not.toEqual([]);
      // The first of these fills the cache.
      for (const { count, isPrefetched } of [
        { count: 1, isPrefetched: true },
        { count: 3, isPrefetched: false },
      ]) {
        using workers = new SymbolizeWorkers(count);
        const binaries = localBinaries({ cache: true });
        if (isPrefetched) await prefetchBatches(workers, binaries, addresses);
        expect(await symbolize(addresses, { binaries, workers })).toEqual(expected);
        if (["plain", "lto", "dwz"].includes(name)) expect(workers.completedJobCount).toBeGreaterThanOrEqual(count);
      }
    },
  );

  it("uses the sections that a caller's own Binaries supplies", async () => {
    const local = localBinaries();
    const binaries: Binaries = {
      ...local,
      async image(binary) {
        const image = await local.image(binary);
        if (isProblem(image)) return image;
        const sections = (await image.debugSections())!;
        const strings = Buffer.from(readAll(sections.section("str")!)).toString("latin1");
        const renamed = byteStore(Buffer.from(strings.replaceAll("helper", "helpme"), "latin1"));
        const section = (name: string) => (name === "str" ? renamed : sections.section(name));
        return new Proxy(image, {
          get(target, key) {
            if (key === "debugSections") return async () => ({ ...sections, section });
            const value = Reflect.get(target, key);
            return typeof value === "function" ? value.bind(target) : value;
          },
        });
      },
    };
    const { functions } = await symbolize(createTextProfile(join(directory, "plain")), { binaries, workers: 2 });
    expect(functions.name).toContain("helpme");
    expect(functions.name).not.toContain("helper");
  });
});
