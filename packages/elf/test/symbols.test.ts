import { join } from "node:path";
import { type ElfFile, ehFrame, ehFrameHeader, FunctionSymbols, originalSegments, SegmentFlag } from "@perfloom/elf";
import { createTemporaryDirectory, isMissingPrerequisite, run, runUnchecked, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";
import { CALLS_LIBC, listSymbols, open } from "./helpers.ts";

const TOOLS = ["gcc", "clang", "ld.lld", "ld.gold", "llvm-nm", "llvm-objcopy", "llvm-mc", "eu-strip", "objdump"];
const CROSS = "aarch64-linux-gnu-gcc";

function build(source: string, script: string, name = "a.c"): string {
  const directory = createTemporaryDirectory({ [name]: source });
  shell(script, directory);
  return directory;
}

describe.skipIf(isMissingPrerequisite(...TOOLS, CROSS))("function symbols", () => {
  it("names every function of a static program from its first byte to its last, and nothing after", () => {
    const directory = build(CALLS_LIBC, "gcc -O2 -static a.c -o a");
    const symbols = new FunctionSymbols(open(directory, "a"));
    const rows = run("readelf", ["-sW", join(directory, "a")]).matchAll(/: (\w+) +([1-9]\d*) I?FUNC .* (\S+)$/gm);
    const names = new Map<number, string[]>();
    const functions = Array.from(rows, ([, at, size, name]) => ({ at: Number.parseInt(at!, 16), size: +size!, name }));
    for (const { at, name } of functions) names.set(at, [...(names.get(at) ?? []), name!]);
    expect(functions.length).toBeGreaterThan(1000);
    for (const { at, size } of functions) {
      expect(names.get(at)).toContain(symbols.at(at)?.name);
      expect(symbols.at(at + size)?.address).not.toBe(at);
    }
  });

  it("picks the alias that people expect, and drops versions", () => {
    const libc = run("gcc", ["-print-file-name=libc.so.6"]).trim();
    const listed = new Map([...listSymbols(libc, "-D")].map(([name, symbol]) => [name.split("@@")[0], symbol]));
    const symbols = new FunctionSymbols(open("/", libc));
    for (const name of ["malloc", "free", "puts", "read", "open", "raise", "pthread_mutex_lock", "clock_gettime"]) {
      expect(symbols.at(listed.get(name)!.address)?.name).toBe(name);
    }
  });

  it("prefers the current version of a name in a full symbol table", () => {
    const source = `int impl(void) { return 1; } asm(".symver impl, a@OLD; .symver impl, current@@NEW");`;
    const script = `echo 'OLD { global: a; local: *; }; NEW { global: current; };' > map
      gcc -shared a.c -Wl,--version-script=map -o a`;
    const directory = build(source, script);
    const { address } = listSymbols(join(directory, "a")).get("impl")!;
    expect(new FunctionSymbols(open(directory, "a")).at(address)?.name).toBe("current");
  });

  const ASSEMBLY = `
    .text
    .globl sized, unsized, after
    .type sized, @function
    sized: nop
    label: nop
    .type inner, @function
    inner: nop; nop
    .size inner, 2
    nop
    .size sized, 5
    .fill 11, 1, 0xcc
    unsized: .fill 16, 1, 0x90
    local: .cfi_startproc; .fill 16, 1, 0x90; .cfi_endproc
    after: .fill 4, 1, 0x90`;

  it("handles labels, nested symbols, padding and symbols with no size", () => {
    const directory = build(ASSEMBLY, "gcc -shared -nostdlib a.s -o a; strip a -o stripped", "a.s");
    const start = listSymbols(join(directory, "a")).get("sized")!.address;
    const namesIn = (file: string) => {
      const symbols = new FunctionSymbols(open(directory, file));
      return [-1, 0, 1, 2, 4, 5, 16, 31, 32, 47, 51, 52]
        .map((offset) => symbols.at(start + offset)?.name ?? "-")
        .join(" ");
    };
    expect(namesIn("a")).toBe("- sized sized inner sized - unsized unsized local local after -");
    expect(namesIn("stripped")).toBe("- sized sized sized sized - unsized unsized - - after -");
  });

  it.each(["armv7-linux-gnueabi", "armebv7-linux-gnueabi"])(
    "drops the Thumb bit and mapping symbols on %s",
    (target) => {
      const source = `.syntax unified; .thumb; .globl thumb; .thumb_func; .type thumb, %function
      thumb: nop; bx lr; .word 1; nop; nop
      .arm; .globl arm; .type arm, %function; arm: bx lr; .size arm, 4`;
      const directory = build(
        source,
        `llvm-mc -triple=${target} -filetype=obj a.s -o a.o; ld.lld -e arm -Ttext=0x8000 a.o -o a`,
        "a.s",
      );
      const symbols = new FunctionSymbols(open(directory, "a"));
      const names = [0, 5, 11, 12, 16].map((offset) => symbols.at(0x8000 + offset)?.name);
      expect(names).toEqual(["thumb", "thumb", "thumb", "arm", undefined]);
    },
  );

  it.each(["gnu", "sysv"])("reads a library with no section headers through its %s hash table", (style) => {
    const source = `int puts(const char *); ${Array.from({ length: 50 }, (_, n) => `int f${n}(void) { return puts("") + ${n}; }`).join("\n")}`;
    const directory = build(
      source,
      `gcc -O1 -shared -fPIC -Wl,--hash-style=${style} a.c -o a; llvm-objcopy --strip-sections a b`,
    );
    const [whole, bare] = [open(directory, "a"), open(directory, "b")];
    expect(bare.sections).toEqual([]);
    const symbols = new FunctionSymbols(bare);
    const listed = [...listSymbols(join(directory, "a"), "-D")];
    expect(listed).toHaveLength(50);
    for (const [name, { address, size }] of listed)
      expect(symbols.at(address + size - 1)).toEqual({ name, address, size });
    expect(symbols.at(whole.section(".plt")!.address + 16)?.name).toBe("puts@plt");
    expect(ehFrame(bare)?.address).toBe(whole.section(".eh_frame")!.address);
    expect(ehFrameHeader(bare)?.bytes.byteLength).toBe(whole.section(".eh_frame_hdr")!.size);
  });

  describe.each([
    ["GNU ld", "gcc"],
    ["GNU ld, fixed address", "gcc -fno-pie -no-pie"],
    ["GNU ld, bound at once", "gcc -Wl,-z,now"],
    ["GNU ld, IBT", "gcc -fcf-protection -Wl,-z,ibtplt"],
    ["GNU ld, static", "gcc -static"],
    ["GNU ld, static with IBT", "gcc -static -Wl,-z,ibtplt"],
    ["GNU ld, static PIE", "gcc -static-pie"],
    ["gold", "gcc -fuse-ld=gold"],
    ["lld", "clang -fuse-ld=lld"],
    ["lld, IBT", "clang -fuse-ld=lld -Wl,-z,force-ibt"],
    ["lld, static", "gcc -fuse-ld=lld -static"],
    ["AArch64", CROSS],
    ["AArch64, BTI and PAC", `${CROSS} -no-pie -Wl,-z,force-bti,-z,pac-plt`],
    ["AArch64, static", `${CROSS} -static`],
    ["AArch64, lld", "clang --target=aarch64-linux-gnu -fuse-ld=lld"],
  ])("%s", (_, compiler) => {
    const objdump = compiler.includes("aarch64") ? "aarch64-linux-gnu-objdump" : "objdump";

    it("names the PLT stubs that the source calls", () => {
      const source = `#include <string.h>\n#include <stdlib.h>
        static int plain(void) { return 1; }
        static void *pick(void) { return plain; }
        int chosen(void) __attribute__((ifunc("pick")));
        void *volatile taken;
        int calls(char *s) { return chosen() + *(char *)memchr(s, 1, 9); }
        int second(char *s) { taken = strlen; return strlen(s) + 1; }
        int main(int argc, char **argv) { return 0; }`;
      const directory = build(
        source,
        `${compiler} -w -O1 -fno-optimize-sibling-calls -fno-inline -fno-builtin a.c -o a 2>/dev/null`,
      );
      const symbols = new FunctionSymbols(open(directory, "a"));
      const calledBy = (caller: string) => {
        const listing = run(objdump, [`--disassemble=${caller}`, join(directory, "a")]);
        const targets = Array.from(listing.matchAll(/\t(?:call|bl)\s+([0-9a-f]+) /g), ([, to]) =>
          Number.parseInt(to!, 16),
        );
        return targets.flatMap((target) => [symbols.at(target)?.name, symbols.at(target + 5)?.name]);
      };
      expect(new Set(calledBy("calls"))).toEqual(new Set(["chosen@plt", "memchr@plt"]));
      expect(calledBy("second")).toEqual(["strlen@plt", "strlen@plt"]);
    });

    it("tells where code lay in the file from a debug file alone", () => {
      const directory = build(
        CALLS_LIBC,
        `${compiler} -O1 -g a.c -o a 2>/dev/null
        ${objdump.replace("dump", "copy")} --only-keep-debug a gnu; eu-strip -f eu -o b a`,
      );
      // llvm-objcopy 14 cannot do this to the static programs of GNU ld.
      const llvm = runUnchecked("llvm-objcopy", ["--only-keep-debug", "a", "llvm"], { cwd: directory }).status === 0;
      const code = (segments: ElfFile["segments"]) =>
        segments
          .filter(({ type, flags }) => type === 1 && flags & SegmentFlag.Execute)
          .map(({ offset, address, fileSize }) => [offset, address, fileSize]);
      for (const name of ["gnu", "eu", ...(llvm ? ["llvm"] : [])]) {
        expect(code(originalSegments(open(directory, name))), name).toEqual(code(open(directory, "a").segments));
      }
    });
  });

  it("does not guess where code lay after a wide gap", () => {
    const directory = build(
      CALLS_LIBC,
      "gcc -g -no-pie -Wl,--section-start=.text=0x900000 a.c -o a; objcopy --only-keep-debug a debug",
    );
    expect(originalSegments(open(directory, "debug")).filter(({ address }) => address >= 0x900000)).toEqual([]);
  });
});
