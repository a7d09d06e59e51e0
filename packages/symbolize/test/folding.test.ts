import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import { describe, expect, test } from "vitest";
import { getLocationFrames, symbolizeAddresses } from "./symbolized.ts";

// With `.eh_frame` entries, gold does not fold these functions across objects.
const ICF = "-O2 -fno-asynchronous-unwind-tables -ffunction-sections -Wl,--icf=all";

const defineFunction = (name: string, storage = "") => `extern volatile int sink_;
  static inline void ${name}_step(int n) { sink_ = n * 3; }
  ${storage} __attribute__((noinline)) void ${name}(int n) { for (int i = 0; i < n; i++) ${name}_step(i); }\n`;

/** The distinct chains of frames, innermost first, over the bytes of the symbol that `pattern` matches in `nm -C`. */
async function symbolizeFunction(path: string, pattern: string): Promise<string[]> {
  const listing = run("nm", ["-SC", path]);
  const [, start, size] = new RegExp(`^(\\w+) (\\w+) [tTW] ${pattern}\\b`, "m").exec(listing)!;
  const addresses = Array.from({ length: Number(`0x${size}`) }, (_, index) => Number(`0x${start}`) + index);
  const profile = await symbolizeAddresses(path, addresses);
  const getChain = (location: number) => getLocationFrames(profile, location).map(({ name }) => name);
  return [...new Set(addresses.map((_, location) => getChain(location).join(" < ")))];
}

function build(files: Record<string, string>, command: string): string {
  const directory = createTemporaryDirectory(files);
  shell(`${command} -o app`, directory);
  return `${directory}/app`;
}

describe.skipIf(isMissingPrerequisite("gcc", "g++", "clang", "ld.gold", "ld.lld", "nm", "rustc"))(
  "identical code folding",
  () => {
    const TWO_UNITS = {
      "a.c": `${defineFunction("encrypt")} void format(int); int main() { encrypt(sink_); format(sink_); }`,
      "b.c": defineFunction("format"),
      "c.c": "volatile int sink_;",
    };

    test.each(["gcc -g -fuse-ld=gold", "gcc -g0 -fuse-ld=gold", "clang -g -fuse-ld=lld", "clang -g0 -fuse-ld=lld"])(
      "names all the functions, and the inlined calls of none: %s",
      async (compiler) => {
        const app = build(TWO_UNITS, `${compiler} ${ICF} a.c b.c c.c`);
        expect(await symbolizeFunction(app, "encrypt")).toEqual(["encrypt | format"]);
      },
    );

    test("in C++", async () => {
      const app = build(TWO_UNITS, `g++ -g -fno-exceptions -fuse-ld=gold ${ICF} -x c++ a.c b.c c.c`);
      expect(await symbolizeFunction(app, "encrypt")).toEqual(["format(int) | encrypt(int)"]);
    });

    test.each(["-g", "-g0", "-g -flto"])("by gcc's -fipa-icf: %s", async (flags) => {
      const source = `${defineFunction("encrypt", "static")} ${defineFunction("format", "static")}
      volatile int sink_; int main() { encrypt(sink_); format(sink_); }`;
      const app = build({ "a.c": source }, `gcc -O2 ${flags} a.c`);
      expect(await symbolizeFunction(app, "encrypt")).toEqual(["encrypt | format"]);
    });

    test.each([
      ["", "lib::format | lib::encrypt"],
      ["#[no_mangle]", "encrypt | format"],
    ])("by rustc: %s", async (attribute, expected) => {
      const define = (name: string) => `${attribute} #[inline(never)] pub fn ${name}(n: u64) -> u64 { n * 3 + 1 }\n`;
      const library = build(
        { "lib.rs": define("encrypt") + define("format") },
        "rustc -O -g -C prefer-dynamic --crate-type dylib lib.rs",
      );
      expect(await symbolizeFunction(library, "(?:lib::)?encrypt")).toEqual([expected]);
    });

    test("a long list ends in a count", async () => {
      const names = Array.from({ length: 200 }, (_, index) => `handler${100 + index}`);
      const source = `${names.map((name) => defineFunction(name)).join("")} volatile int sink_; int main() {}`;
      const app = build({ "a.c": source }, `clang -fuse-ld=lld ${ICF} a.c`);
      expect(await symbolizeFunction(app, "handler100")).toEqual([`${names.slice(0, 100).join(" | ")} | +100 more`]);
    });

    test.each([
      ["gcc -g", "alias"],
      ["gcc -g0", "alias"],
      ["gcc -g -fuse-ld=gold", "weak, alias"],
      ["clang -g0 -fuse-ld=lld", "weak, alias"],
    ])("an alias is no function of its own: %s, %s", async (compiler, attribute) => {
      const source = `volatile int sink; void work(int n) { sink = n; }
      void other_name(int) __attribute__((${attribute}("work"))); int main() {}`;
      expect(await symbolizeFunction(build({ "a.c": source }, `${compiler} -O2 a.c`), "work")).toEqual(["work"]);
    });

    test.each([
      ["libc.so.6", () => run("realpath", [run("gcc", ["-print-file-name=libc.so.6"]).trim()]).trim(), ["-D"]],
      ["libc.a", () => build({ "a.c": "int main() {}" }, "gcc -static -fuse-ld=lld -Wl,-u,fopen,-u,printf a.c"), []],
    ])("the aliases in %s are not listed", async (_, getPath, nmFlags) => {
      const path = getPath();
      const symbols = [...run("nm", [...nmFlags, path]).matchAll(/^(\w+) [TW] /gm)];
      const { functions } = await symbolizeAddresses(path, [
        ...new Set(symbols.map(([, address]) => Number(`0x${address}`))),
      ]);
      expect(functions.name).toEqual(expect.arrayContaining(["malloc", "free", "fopen", "printf"]));
      expect(functions.name.filter((name) => name.includes("|"))).toEqual([]);
    });
  },
);
