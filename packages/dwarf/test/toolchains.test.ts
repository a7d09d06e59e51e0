import { DebugInfo } from "@perfloom/dwarf";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import { SAMPLE, SAMPLE_SOURCES } from "@perfloom/testing/dwarf-sample";
import {
  differences,
  getActualFrames,
  getLlvmFrames,
  listCodeAddresses,
  loadDebugInfo,
  loadImage,
  stripSymbols,
} from "@perfloom/testing/llvm-reference";
import { describe, expect, test } from "vitest";

const TOOLS = [
  "g++",
  "clang++",
  "ld.lld",
  "ld.gold",
  "llvm-symbolizer",
  "llvm-objcopy",
  "llvm-dwp",
  "dwp",
  "dwz",
  "go",
  "rustc",
];
const BARE = "-fuse-ld=lld -nostdlib -static -Wl,-e,main -Wl,--build-id";
const COLLECT = "-DLONG -ffunction-sections -Wl,--gc-sections";

/** Compiles the sample, takes LLVM's answers, runs `rework` on the files, and expects the same answers from us. */
async function expectLlvmAnswers(compile: string, rework = "true"): Promise<void> {
  const directory = createTemporaryDirectory(SAMPLE);
  const app = `${directory}/app`;
  shell(`${compile} -O2 ${SAMPLE_SOURCES} -o app`, directory);
  const addresses = [...new Set(await listCodeAddresses(app, 2000))];
  const expected = getLlvmFrames(stripSymbols(app), addresses);
  expect(Math.max(...expected.map((frames) => frames.length))).toBeGreaterThan(3);

  shell(rework, directory);
  const info = await loadDebugInfo(app);
  expect(differences(addresses, await getActualFrames(info, addresses), expected).slice(0, 2)).toEqual([]);
  expect(info.problems).toEqual([]);
}

describe.skipIf(isMissingPrerequisite(...TOOLS))("frames equal llvm-symbolizer's", () => {
  test.each([
    "g++ -gdwarf-2",
    "g++ -gdwarf-3",
    "g++ -gdwarf-4 -no-pie",
    "g++ -gdwarf-5",
    "g++ -g1",
    "g++ -g3 -gz",
    "g++ -gdwarf-4 -gdwarf64",
    "g++ -gdwarf-5 -gdwarf64",
    "g++ -gdwarf-5 -fdebug-types-section",
    "g++ -g -fno-merge-debug-strings -ffile-prefix-map=$PWD=/src",
    "g++ -gdwarf-4 -flto",
    "g++ -gdwarf-5 -flto -flto-partition=max",
    "g++ -gdwarf-4 -gsplit-dwarf",
    "g++ -gdwarf-5 -gsplit-dwarf",
    "clang++ -gdwarf-2",
    "clang++ -gdwarf-4 -gdwarf-aranges",
    "clang++ -gdwarf-5 -fuse-ld=lld",
    "clang++ -gdwarf-5 -gdwarf64 -fuse-ld=lld",
    "clang++ -gline-tables-only -fdebug-info-for-profiling",
    "clang++ -g -flto -fuse-ld=lld",
    "clang++ -g -flto=thin -fuse-ld=lld",
    "clang++ -g -fbasic-block-sections=all -fuse-ld=lld",
    "clang++ -gdwarf-4 -gsplit-dwarf",
    "clang++ -gdwarf-5 -gsplit-dwarf",
    `clang++ -gdwarf-5 --target=powerpc64-linux-gnu -mabi=elfv2 ${BARE}`,
    `clang++ -gdwarf-4 --target=powerpc-linux-gnu ${BARE}`,
    `clang++ -gdwarf-5 --target=i386-linux-gnu ${BARE}`,
    `g++ -gdwarf-4 -fno-pie -no-pie -mcmodel=kernel ${BARE} -Wl,--image-base=0xffffffff81000000`,
    `g++ -gdwarf-5 -fno-pie -no-pie -mcmodel=kernel ${BARE} -Wl,--image-base=0xffffffff81000000`,
    `clang++ -gdwarf-5 --target=aarch64-linux-gnu ${BARE}`,
  ])("%s", (compile) => expectLlvmAnswers(compile));

  test.each([
    ["g++ -g", "objcopy -R .debug_aranges app"],
    ["g++ -gdwarf-4", "dwz app"],
    ["g++ -gdwarf-4", "cp app twin && dwz -m common.debug app twin"],
    ["g++ -gdwarf-5", "cp app twin && dwz -m common.debug app twin"],
    ["g++ -gdwarf-5", "cp app twin && dwz --dwarf-5 -m common.debug app twin"],
    ["g++ -gdwarf-4 -gsplit-dwarf", "dwp -o app.dwp *.dwo && rm *.dwo"],
    ["clang++ -gdwarf-4 -gsplit-dwarf", "llvm-dwp -o app.dwp *.dwo && rm *.dwo"],
    ["clang++ -gdwarf-5 -gsplit-dwarf", "llvm-dwp -o app.dwp *.dwo && rm *.dwo"],
  ])("%s, then %s", (compile, rework) => expectLlvmAnswers(compile, rework));

  // These only change how addresses are encoded, and llvm-symbolizer cannot read all of them.
  test.each([
    ["Form", "", "DW_FORM_LLVM_addrx_offset"],
    ["Form", "-gsplit-dwarf", "DW_FORM_LLVM_addrx_offset"],
    ["Expressions", "", "DW_AT_low_pc\tDW_FORM_exprloc"],
    ["Ranges", "", "DW_FORM_rnglistx"],
  ])("clang++ -minimize-addr-in-v5=%s %s", (mode, flags, form) =>
    expectLlvmAnswers(
      "clang++ -gdwarf-5",
      `clang++ -gdwarf-5 ${flags} -mllvm -minimize-addr-in-v5=${mode} -O2 ${SAMPLE_SOURCES} -o app
       llvm-dwarfdump --debug-abbrev ${flags ? "*.dwo" : "app"} | grep -c '${form}'`,
    ),
  );

  test("units from gcc and clang, which only the first lists in .debug_aranges", () =>
    expectLlvmAnswers(`mixed() { clang++ -g -O2 -c main.cpp && g++ -g -O2 main.o lib/other.cpp -o app; }; mixed`));

  test.each([
    "-C lto=fat -C codegen-units=1 -C symbol-mangling-version=v0",
    "-C split-debuginfo=unpacked -C codegen-units=4",
    "-C split-debuginfo=packed -C dwarf-version=5",
  ])("rustc %s", async (flags) => {
    const source = "fn main() { let mut v: Vec<_> = std::env::args().map(|a| a.len()).collect(); v.sort(); dbg!(v); }";
    const directory = createTemporaryDirectory({ "app.rs": source });
    shell(`rustc -O -g ${flags} app.rs -o app`, directory);
    const bare = stripSymbols(`${directory}/app`);
    shell(`if [ -e app.dwp ]; then cp app.dwp ${bare}.dwp; fi`, directory);
    const addresses = await listCodeAddresses(`${directory}/app`, 3000);
    const expected = getLlvmFrames(bare, addresses);
    expect(expected.some((frames) => frames.length > 3 && frames.at(-1)!.file.endsWith("app.rs"))).toBe(true);
    const actual = await getActualFrames(await loadDebugInfo(`${directory}/app`), addresses);
    expect(differences(addresses, actual, expected).slice(0, 2)).toEqual([]);
  });

  test("Go", async () => {
    const directory = createTemporaryDirectory({ "main.go": 'package main\nfunc main() { println("hello") }\n' });
    shell(
      "go build -ldflags='-B 0x01020304' -o app main.go && objcopy -S --keep-section='.*debug_*' app bare",
      directory,
    );
    const addresses = await listCodeAddresses(`${directory}/app`, 3000);
    const expected = getLlvmFrames(`${directory}/bare`, addresses);
    expect(expected.filter((frames) => frames.length > 1).length).toBeGreaterThan(100);
    const actual = await getActualFrames(await loadDebugInfo(`${directory}/app`), addresses);
    expect(differences(addresses, actual, expected).slice(0, 2)).toEqual([]);
  });
});

describe.skipIf(isMissingPrerequisite(...TOOLS))("what linkers do", () => {
  // The discarded function is long enough to cover the real code, and llvm-symbolizer falls for it.
  test.each([
    "g++ -gdwarf-4",
    "g++ -gdwarf-5",
    "g++ -gdwarf-5 -fuse-ld=gold",
    "clang++ -gdwarf-4 -fuse-ld=lld",
    "clang++ -gdwarf-5 -fuse-ld=lld",
    "clang++ -gdwarf-5 -fuse-ld=lld -Wl,-z,dead-reloc-in-nonalloc=.debug_*=0xffffffffffffffff",
  ])("a discarded function shadows nothing: %s", async (compile) => {
    const directory = createTemporaryDirectory(SAMPLE);
    shell(`${compile} -O2 ${COLLECT} ${SAMPLE_SOURCES} -o app`, directory);
    const info = await loadDebugInfo(`${directory}/app`);
    const frames = (await getActualFrames(info, await listCodeAddresses(`${directory}/app`, 2000))).flat();
    const discardedLine = SAMPLE["main.cpp"].split("\n").findIndex((line) => line.includes("TEN(TEN")) + 1;
    expect(frames.map(({ name }) => name)).toContain("_Z5otheri");
    expect(frames.map(({ name }) => name)).not.toContain("_Z11neverCalledi");
    expect(frames.filter(({ file, line }) => file.endsWith("main.cpp") && line === discardedLine)).toEqual([]);
    expect(info.problems).toEqual([]);
  });

  test.each(["gcc -fno-ipa-icf -fuse-ld=gold", "clang -fuse-ld=lld"])(
    "folded functions keep name and line together: %s",
    async (compile) => {
      const twin = (name: string) => `__attribute__((noinline)) int ${name}(int n) { return n * 3 + 1; }\n`;
      const main = "int main(int n, char** v) { return line1(n) + line2(n) + line3(n); }\n";
      const directory = createTemporaryDirectory({ "app.c": ["line1", "line2", "line3"].map(twin).join("") + main });
      shell(`${compile} -g -O2 -ffunction-sections -Wl,--icf=all app.c -o app`, directory);
      const addresses = new Set(shell("nm app | grep ' line' | cut -d' ' -f1", directory).trim().split("\n"));
      expect(addresses.size).toBe(1);
      const frame = (await loadDebugInfo(`${directory}/app`)).lookup(Number(`0x${[...addresses][0]}`))!;
      expect(frame.function!.name).toBe(`line${frame.line}`);
    },
  );

  test.each([
    ["g++ -g -gsplit-dwarf", "rm *.dwo", /split debug file .*\.dwo is missing/],
    ["g++ -g -gsplit-dwarf", `g++ -g -gsplit-dwarf -O0 ${SAMPLE_SOURCES} -o app.new -dumpdir app-`, /another build/],
    ["g++ -gdwarf-5", "cp app twin && dwz -m common.debug app twin && rm common.debug", /dwz file/],
  ])("lines survive a missing side file: %s, then %s", async (compile, rework, problem) => {
    const directory = createTemporaryDirectory(SAMPLE);
    shell(`${compile} -O2 ${SAMPLE_SOURCES} -o app`, directory);
    const addresses = await listCodeAddresses(`${directory}/app`, 500);
    const expected = getLlvmFrames(`${directory}/app`, addresses);
    shell(rework, directory);
    const info = await loadDebugInfo(`${directory}/app`);
    const actual = await getActualFrames(info, addresses);
    expect(actual.map(([frame]) => frame!.line)).toEqual(expected.map(([frame]) => frame!.line));
    expect(info.problems).toContainEqual({
      kind: expect.stringMatching(/^no-/),
      detail: expect.stringMatching(problem),
    });
  });

  test("code at address 0 is found if the caller says that there is some", async () => {
    const directory = createTemporaryDirectory({ "app.c": "int main(void) { return 1; }" });
    shell(`clang -g ${BARE} -Wl,-Ttext=0 app.c -o app`, directory);
    const sections = (await (await loadImage(`${directory}/app`)).debugSections())!;
    expect(new DebugInfo(sections).lookup(1)).toBeUndefined();
    expect(new DebugInfo(sections, { codeAtZero: true }).lookup(1)).toMatchObject({
      function: { name: "main" },
      line: 1,
    });
  });

  test("gcc's functions without linkage names are named by their scopes", async () => {
    const directory = createTemporaryDirectory(SAMPLE);
    shell(`g++ -g -O2 ${SAMPLE_SOURCES} -o app`, directory);
    const info = await loadDebugInfo(`${directory}/app`);
    const names = new Set<string | undefined>();
    for (const address of await listCodeAddresses(`${directory}/app`, 2000)) {
      for (let frame = info.lookup(address); frame; frame = frame.inlinedAt) names.add(frame.function?.qualifiedName);
    }
    expect([...names]).toEqual(
      expect.arrayContaining([
        "scramble",
        "geometry::Box::area",
        "(anonymous namespace)::walk",
        "(anonymous namespace)::walk::{lambda}::operator()",
        "main::{lambda}::operator()",
      ]),
    );
  });
});
