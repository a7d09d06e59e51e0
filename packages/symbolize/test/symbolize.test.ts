import { readFileSync, writeFileSync } from "node:fs";
import { type Binaries, localBinaries } from "@perfloom/binaries";
import { ElfFile } from "@perfloom/elf";
import { ProfileBuilder } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { prefetch, symbolize } from "@perfloom/symbolize";
import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import { SAMPLE, SAMPLE_SOURCES } from "@perfloom/testing/dwarf-sample";
import { createBinary } from "@perfloom/testing/llvm-reference";
import { describe, expect, test } from "vitest";
import { createProfile, getFileOffsets, getLocationFrames, symbolizeAddresses } from "./symbolized.ts";

function build(files: Record<string, string>, script: string): string {
  const directory = createTemporaryDirectory(files);
  shell(script, directory);
  return `${directory}/app`;
}

/** The address of every byte in each sized function. */
function getFunctionBytes(path: string): Map<string, number[]> {
  const bytes = new Map<string, number[]>();
  for (const [, start, size, name] of run("nm", ["-S", path]).matchAll(/^(\w+) (\w+) [tTwW] (.*)$/gm)) {
    const own = Array.from({ length: Number(`0x${size}`) }, (_, index) => Number(`0x${start}`) + index);
    bytes.set(name!, [...(bytes.get(name!) ?? []), ...own]);
  }
  return bytes;
}

function symbolizeAll(path: string): Promise<Profile> {
  return symbolizeAddresses(path, [...new Set([...getFunctionBytes(path).values()].flat())]);
}

function findFunctions({ functions, files }: Profile, pattern: RegExp) {
  return functions.name.flatMap((name, row) =>
    pattern.test(name) ? [{ name, file: files[functions.file[row]!]?.replace(/.*\//, ""), row }] : [],
  );
}

const findNames = (profile: Profile, pattern: RegExp) => findFunctions(profile, pattern).map(({ name }) => name);

/** Whether a function has both inlined and compiled copies. */
function isInlinedAndCompiled({ frames }: Profile, func: number): boolean {
  const kinds = [...frames.function].flatMap((owner, row) => (owner === func ? [frames.inlinedAt[row] === NONE] : []));
  return new Set(kinds).size === 2;
}

const PIECES = `
volatile int sink;
__attribute__((cold, noinline)) void fail(int code) { sink = code; }
struct big { int used, unused[9]; };
static __attribute__((noinline)) int trimmed(struct big* b, int n) { sink = n; return b->used * n; }
static __attribute__((noinline)) int fixed(int n, int step) { for (int i = 0; i < n; i += step) sink = i; return sink; }
__attribute__((noinline)) int split(int n) { if (n == 5) { fail(1); fail(2); fail(3); } return sink = n; }
int main(int n, char** v) { return trimmed((struct big*)v, n) + fixed(n, 3) + fixed(sink, 3) + split(n); }
`;

describe.skipIf(isMissingPrerequisite("gcc", "g++", "clang++", "ld.lld", "nm", "strip"))("native code", () => {
  test.each(["-g", "-g0"])("the pieces of a function are one function, with %s", async (debug) => {
    const app = build({ "app.c": PIECES }, `gcc -O2 ${debug} app.c -o app`);
    expect([...getFunctionBytes(app).keys()]).toEqual(
      expect.arrayContaining(["split.cold", "trimmed.isra.0", "fixed.constprop.0"]),
    );
    const profile = await symbolizeAll(app);
    expect(profile.functions.linkageName.toSorted()).toEqual(["_start", "fail", "fixed", "main", "split", "trimmed"]);
    expect(profile.diagnostics.binaries).toEqual([]);
  });

  test.each([
    "gcc -g",
    "gcc -g -flto -flto-partition=max",
    "clang -g -flto=thin -fuse-ld=lld",
    "clang -gline-tables-only",
    "gcc -g0",
    "clang -g0 -fuse-ld=lld",
  ])("statics of one name in two files are two functions: %s", async (compile) => {
    const unit = (name: string, step: number) => `extern volatile int sink;
        static __attribute__((noinline)) int helper(int n) { return sink = n * ${step}; }
        int ${name}(int n) { return helper(n) + helper(sink); }`;
    const main = "volatile int sink; int one(int), two(int); int main() { return one(sink) + two(sink); }";
    const files = { "one.c": unit("one", 3), "two.c": unit("two", 11), "main.c": main };
    const profile = await symbolizeAll(build(files, `${compile} -O2 *.c -o app`));
    const helpers = findFunctions(profile, /helper/).map(({ name, file }) => `${name} ${file}`);
    expect(helpers.sort()).toEqual(["helper one.c", "helper two.c"]);
  });

  test.each([
    ["g++ -g", "g++ -g"],
    ["clang++ -g", "g++ -g"],
    ["g++ -g0", "clang++ -g"],
    ["g++ -g -gsplit-dwarf", "g++ -g -gsplit-dwarf"],
  ])("a function compiled by %s and inlined by %s is one function", async (compiler, inliner) => {
    const files = {
      "shared.h": `extern volatile int sink;
        namespace util { static inline int hidden(int n) { return sink = n * 3; } }
        struct Base { int n; Base(int m) : n(m) { sink = m; } };`,
      "compiled.cpp": `#include "shared.h"
        struct Derived : virtual Base { Derived(int m) : Base(m) { sink = 2; } };
        struct Most : Derived { Most() : Base(1), Derived(2) {} };
        int compiled(int n) { Most most; return util::hidden(n) + Derived(n).n; }`,
      "main.cpp": `#include "shared.h"
        volatile int sink; int compiled(int);
        int main() { return util::hidden(sink) + Base(sink).n + compiled(1); }`,
    };
    const script = `${compiler} -O0 -c compiled.cpp && ${inliner} -O2 -c main.cpp && g++ *.o -o app`;
    const profile = await symbolizeAll(build(files, script));
    expect(findNames(profile, /^Derived/)).toEqual(["Derived::Derived(int)"]);
    for (const [pattern, name] of [
      [/hidden/, "util::hidden(int)"],
      [/^Base/, "Base::Base(int)"],
    ] as const) {
      expect(findNames(profile, pattern)).toEqual([name]);
      expect(isInlinedAndCompiled(profile, findFunctions(profile, pattern)[0]!.row)).toBe(true);
    }
  });

  test("overloads and lambdas that gcc gives no linkage names stay apart", async () => {
    const source = `volatile int sink;
      static void put(int n) { sink = n; }
      static void put(double n) { sink = n * 3; }
      int main() {
        auto first = [] { sink = 1; };
        auto second = [] { sink = 2; };
        first(); second(); put(sink); put(sink * 1.5);
      }`;
    const profile = await symbolizeAll(build({ "app.cpp": source }, "g++ -O2 -g app.cpp -o app"));
    expect(findNames(profile, /put|lambda/).sort()).toEqual([
      "main::{lambda}::operator() [line 5]",
      "main::{lambda}::operator() [line 6]",
      "put [line 2]",
      "put [line 3]",
    ]);
  });

  test("a name that cannot be demangled comes from DWARF", async () => {
    const source =
      'namespace n { int odd() asm("_ZN1n3oddQQ"); int odd() { return 1; } } int main() { return n::odd(); }';
    const { functions } = await symbolizeAll(build({ "app.cpp": source }, "g++ -g app.cpp -o app"));
    expect(functions.name[functions.linkageName.indexOf("_ZN1n3oddQQ")]).toBe("n::odd");
  });

  test("a public alias names a function, and an ifunc's variants keep their own names", async () => {
    const source = `volatile int sink;
      __attribute__((noinline)) int __impl_work(int n) { return sink = n; }
      int work(int) __attribute__((weak, alias("__impl_work")));
      static int copy_fast(int n) { return sink = n + 1; }
      static void* choose_copy(void) { return copy_fast; }
      int copy(int) __attribute__((ifunc("choose_copy")));
      int main(int n, char** v) { return work(n) + copy(n); }`;
    const profile = await symbolizeAll(build({ "app.c": source }, "gcc -O2 -g app.c -o app"));
    expect(findNames(profile, /work|copy/).sort()).toEqual(["choose_copy", "copy_fast", "work"]);
  });

  test("assembly has its symbol's name and its lines", async () => {
    const source = ".text\n.globl main\nmain:\n  nop\n  ret\n.section .note.GNU-stack\n";
    const app = build({ "app.s": source }, "gcc -g app.s -o app");
    const main = Number(`0x${/(\w+) T main/.exec(run("nm", [app]))![1]}`);
    const profile = await symbolizeAddresses(app, [main + 1]);
    expect(getLocationFrames(profile, 0)).toMatchObject([{ name: "main", line: 5 }]);
    expect(findFunctions(profile, /main/)).toMatchObject([{ file: "app.s" }]);
  });

  test("paths are absolute and tidy, and addresses are the ELF file's", async () => {
    const app = build(SAMPLE, `clang++ -O2 -g -fuse-ld=lld ${SAMPLE_SOURCES} -o app`);
    const addresses = getFunctionBytes(app).get("_Z5otheri")!;
    const profile = await symbolizeAddresses(app, addresses);
    expect(profile.files.toSorted()).toEqual(
      ["include/shared.h", "lib/other.cpp"].map((file) => app.replace(/app$/, file)),
    );
    expect([...profile.locations.address]).toEqual(addresses);
    expect([...profile.locations.offset]).not.toEqual(addresses);
  });

  test("each function of a stripped binary is one unnamed function", async () => {
    const app = build({ "app.c": PIECES }, "clang -O2 -fuse-ld=lld app.c -o app");
    const bytes = getFunctionBytes(app);
    const [main, split] = [bytes.get("main")!, bytes.get("split")!];
    run("strip", [app]);
    const profile = await symbolizeAddresses(app, [...main, ...split]);
    const labels = getFileOffsets(app, [main[0]!, split[0]!]).map((offset) => `app+0x${offset.toString(16)}`);
    expect(profile.functions.name.toSorted()).toEqual(labels.sort());
    expect(profile.functions.linkageName).toEqual(["", ""]);
    expect(profile.diagnostics.binaries).toMatchObject([{ binary: 0, code: "stripped" }]);
  });

  test("corrupt DWARF leaves the symbols' names, and is reported", async () => {
    const app = build({ "app.c": PIECES }, "gcc -O2 -g app.c -o app");
    const bytes = readFileSync(app);
    const { offset, size } = new ElfFile(bytes).section(".debug_abbrev")!;
    writeFileSync(app, bytes.fill(0, offset, offset + size));
    const profile = await symbolizeAddresses(app, getFunctionBytes(app).get("split")!);
    expect(profile.functions.name).toEqual(["split"]);
    expect(profile.diagnostics.binaries).toMatchObject([{ binary: 0, code: "spoiled" }]);
  });

  test("a rebuilt binary names nothing, and a second pass repeats no problem", async () => {
    const app = build({ "app.c": PIECES }, "gcc -O2 -g app.c -o app");
    const recorded = createProfile({ ...createBinary(app), buildId: "ab".repeat(20) }, [0x1100]);
    const profile = await symbolize(recorded, { binaries: localBinaries() });
    expect(getLocationFrames(profile, 0)).toMatchObject([{ name: "app+0x1100", linkageName: "" }]);
    expect(profile.diagnostics.binaries).toMatchObject([{ binary: 0, code: "changed" }]);
    expect(await symbolize(profile, { binaries: localBinaries() })).toEqual(profile);
  });
});

function stubBinaries(image: Binaries["image"]): Binaries {
  return { ...localBinaries(), image };
}

test("only binaries with locations are opened, a few at a time, and the input stays as it was", async () => {
  const builder = new ProfileBuilder();
  for (let index = 0; index < 30; index++) {
    builder.binaries.push({ kind: "elf", path: `/lib/${index}.so` });
    if (index % 2 === 0) builder.addSamples(0, 0, builder.stack(NONE, builder.location(index, 0x10)), 1, 1);
  }
  const input = builder.finish();
  const before = structuredClone(input);
  const opened: string[] = [];
  const progress: number[] = [];
  let maxAhead = 0;
  const binaries = stubBinaries(async ({ path }) => {
    maxAhead = Math.max(maxAhead, opened.push(path) - progress.length);
    return { problem: "missing", detail: "it is gone" };
  });

  const profile = await symbolize(input, { binaries, onProgress: (done, total) => progress.push(done / total) });
  expect(opened).toEqual(input.binaries.filter((_, index) => index % 2 === 0).map(({ path }) => path));
  expect(maxAhead).toBe(4);
  expect(progress.at(-1)).toBe(1);
  expect(profile.diagnostics.binaries).toHaveLength(15);
  expect(profile.stacks).toBe(input.stacks);
  expect(input).toEqual(before);
});

test.each([
  [{ kind: "unknown", path: "" }, "[unknown]", ""],
  [{ kind: "marker", path: "[cut stack]" }, "[cut stack]", "[cut stack]"],
  [{ kind: "ksymbol", path: "bpf_prog_1_filter" }, "bpf_prog_1_filter", "bpf_prog_1_filter"],
] as const)("%o needs no file", async (binary, name, linkageName) => {
  const binaries = stubBinaries(() => Promise.reject(new Error("opened")));
  const profile = await symbolize(createProfile(binary, [0, 8]), { binaries });
  expect(profile.functions).toMatchObject({ name: [name], linkageName: [linkageName] });
});

test("a failure of the store rejects symbolize, and never prefetch", async () => {
  const binaries = stubBinaries(() => Promise.reject(new Error("the store is down")));
  const binary = { kind: "elf", path: "/bin/app" } as const;
  prefetch(binaries, binary);
  await expect(symbolize(createProfile(binary, [0]), { binaries })).rejects.toThrow("the store is down");
});
