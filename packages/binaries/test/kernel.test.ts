import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getCacheUsage } from "@perfloom/binaries";
import { addressFromBigInt, readAll } from "@perfloom/bytes";
import type { Binary } from "@perfloom/records";
import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Kallsyms } from "../src/kernel/kallsyms.ts";
import { createOrigin, find, findNameAt, ID, mustFind, OTHER_ID } from "./helpers.ts";

const LIST = `0000000000000000 A fixed_percpu_data
ffffffff9a000000 T _stext
ffffffff9a000000 T _text
ffffffff9a000000 t startup
ffffffff9a000100 t __do_sys_getpid
ffffffff9a000100 T __x64_sys_getpid
ffffffff9a000200 W weak
ffffffff9a000300 T _etext
ffffffff9a000400 D data
ffffffffc0002040 t second\t[my_mod]
ffffffffc0002000 t first\t[my_mod]
ffffffffc0002080 t foreign\t[other]
`;
const ELSEWHERE = { hostname: "other", osRelease: "1.0" };
const anchor = { address: addressFromBigInt(0xffffffff85000000n), symbol: "_text" };
const KERNEL: Binary = { kind: "kernel", path: "[kernel.kallsyms]", anchor, origin: ELSEWHERE };
const createModule = (address: bigint, path = "[my_mod]"): Binary => ({
  kind: "module",
  path,
  anchor: { address: addressFromBigInt(address) },
  origin: ELSEWHERE,
});

async function findNamesAt(offsets: number[], ...search: Parameters<typeof find>): Promise<string> {
  const image = await mustFind(...search);
  return (await Promise.all(offsets.map(async (offset) => (await findNameAt(image, offset)) ?? "-"))).join(" ");
}

describe("a list of kernel symbols", () => {
  it.each([
    ["as the kernel writes it", LIST],
    ["from Windows", `\ufeff${LIST.replaceAll("\n", " \r\n\r\n")}`],
    ["with CR line ends", LIST.replaceAll("\n", "\r")],
    [
      "pasted and shuffled",
      `$ cat kallsyms\n  ${LIST.replaceAll("\t", "  ").trim().split("\n").reverse().join("\n  ")}`,
    ],
  ])("names a kernel that was loaded elsewhere, and its modules: %s", async (_, text) => {
    const options = { kallsyms: join(createTemporaryDirectory({ list: text }), "list") };
    expect(await findNamesAt([-1, 0, 0x1ff, 0x200, 0x300, 0x400], KERNEL, options)).toBe(
      "- startup __x64_sys_getpid weak - -",
    );
    expect(await findNamesAt([0, 0x40, 0x80], createModule(0xffffffffc0002000n, "/x/my-mod.ko.xz"), options)).toBe(
      "first second -",
    );
    for (const moved of [0xffffffffc0001000n, 0xffffffffc0002040n]) {
      expect(await find(createModule(moved), options)).toMatchObject({ problem: "missing" });
    }
  });

  it("is found in perf's cache by the kernel's id", async () => {
    const perfCache = createTemporaryDirectory({ [`.build-id/00/${ID.slice(2)}/kallsyms`]: LIST });
    expect(await findNamesAt([0x200], { ...KERNEL, buildId: ID }, { perfCache })).toBe("weak");
  });

  it.each(["", "data"])("is found in the kcore_dir of a recording opened as DIR/%s", async (name) => {
    const origin = {
      ...ELSEWHERE,
      path: join(createTemporaryDirectory({ data: "", "kcore_dir/kallsyms": LIST }), name),
    };
    expect(await findNamesAt([0x200], { ...KERNEL, buildId: ID, origin })).toBe("weak");
    expect(await findNamesAt([0x40], { ...createModule(0xffffffffc0002000n), origin })).toBe("second");
  });

  it("gives the same names block by block as whole", async () => {
    const steps = fc.array(fc.constantFrom(0, 0, 16, 4096), { minLength: 600, maxLength: 900 });
    await fc.assert(
      fc.property(steps, (steps) => {
        let address = 0x10000000;
        const addresses = steps.map((step) => {
          address += step;
          return address;
        });
        const text = Buffer.from(
          addresses.map((at, n) => `${at.toString(16)} ${"TtD"[n % 3]} ${"_".repeat(n % 50)}f${n}\n`).join(""),
        );
        const names = (list: Kallsyms) => addresses.flatMap((at) => [list.at(at - 1), list.at(at)]);
        expect(names(new Kallsyms(text, { fromKernel: true }))).toEqual(names(new Kallsyms(text)));
      }),
      { numRuns: 10 },
    );
  });
});

describe.skipIf(isMissingPrerequisite("/proc/kallsyms", "perf"))("the running kernel", () => {
  const runningId = () => run("perf", ["buildid-list", "-k"]).trim();

  it("names its own recordings as /proc/kallsyms does", async () => {
    const lines = readFileSync("/proc/kallsyms", "utf8")
      .split("\n")
      .map((line) => line.split(" "));
    const base = BigInt(`0x${lines.find(([, , name]) => name === "_stext")![0]}`);
    const binary = { ...KERNEL, anchor: { ...anchor, symbol: "_stext" } };
    if (base === 0n)
      return expect(await find({ ...binary, origin: createOrigin() })).toMatchObject({ problem: "kernel-hidden" });

    const alone = (n: number) => lines[n - 1]?.[0] !== lines[n]?.[0] && lines[n + 1]?.[0] !== lines[n]?.[0];
    const picked = lines.filter(
      ([, type, name], n) => n % 37 === 0 && type === "t" && !name!.includes("\t") && alone(n),
    );
    const offsets = picked.map(([address]) => Number(BigInt(`0x${address}`) - base));
    expect(picked.length).toBeGreaterThan(100);
    // The first lookup reads /proc, and the second the cache.
    for (const evidence of [{ origin: createOrigin() }, { buildId: runningId() }]) {
      const names = await findNamesAt(offsets, { ...binary, ...evidence }, { cache: true });
      expect(names).toBe(picked.map(([, , name]) => name).join(" "));
      expect(getCacheUsage().entryCount).toBeGreaterThan(0);
    }
  });

  it("names no other kernel's", async () => {
    expect(await find({ ...KERNEL, buildId: ID, origin: createOrigin() })).toMatchObject({ problem: "missing" });
    expect(await find(KERNEL)).toMatchObject({ problem: "unverified" });
    expect(await find({ ...KERNEL, origin: { ...createOrigin(), osRelease: "1.0" } })).toMatchObject({
      problem: "unverified",
    });
    const hidden = { ...KERNEL, origin: createOrigin(), anchor: { address: 0, symbol: "_text" } };
    expect(await find(hidden)).toMatchObject({ problem: "kernel-hidden" });
  });

  it("knows a killed perf's recording by its clock", async () => {
    const origin = { path: join(createTemporaryDirectory({ "perf.data": "" }), "perf.data"), writtenAt: Date.now() };
    const mappedAt = Number(process.hrtime.bigint());
    const vdso = { kind: "vdso", path: "[vdso]", origin } as const;
    await mustFind({ ...vdso, mappedAt });
    for (const other of [mappedAt / 2, mappedAt * 2]) {
      expect(await find({ ...vdso, mappedAt: other })).toMatchObject({ problem: "unverified" });
    }
  });

  it("provides its vdso only for its own recordings", async () => {
    const vdso = { kind: "vdso", path: "[vdso]" } as const;
    const image = await mustFind({ ...vdso, origin: createOrigin() });
    const names = await Promise.all(Array.from({ length: 2048 }, (_, n) => findNameAt(image, n * 4)));
    expect(names.join(" ")).toMatch(/__(vdso|kernel)_clock_gettime/);
    expect((await image.frameSections()).ehFrame).toBeDefined();
    await mustFind({ ...vdso, buildId: image.buildId, origin: ELSEWHERE });
    expect(await find({ ...vdso, buildId: ID, origin: createOrigin() })).toMatchObject({ problem: "missing" });
    expect(await find({ ...vdso, origin: ELSEWHERE })).toMatchObject({ problem: "unverified" });
    expect(await find({ ...vdso, path: "[vdso32]", origin: createOrigin() })).toMatchObject({ problem: "unverified" });
  });
});

describe.skipIf(isMissingPrerequisite("gcc", "xz", "zstd"))("the kernel's files", () => {
  const SOURCE = `
    __attribute__((section(".init.text"))) int setup(void) { return 7; }
    int first(int x) { return x + 1; }
    __attribute__((aligned(64))) int second(int x) { return x * 3; }
    __attribute__((section(".text.unlikely"), aligned(256))) int rare(int x) { return x - 9; }`;
  const COMPILE = `gcc -g -O1 -fno-toplevel-reorder -fno-pie -nostdlib -Wl,--build-id=0x${ID} k.c`;

  it("takes a vmlinux that is named or found, and no other kernel's", async () => {
    const directory = createTemporaryDirectory({
      "k.c": `asm(".text; .globl _text; _text:"); ${SOURCE.replace(/^.*(setup|rare).*$/gm, "")}`,
    });
    shell(`${COMPILE} -no-pie -Wl,-e,first,-Ttext-segment=0xffffffff81000000 -o vmlinux`, directory);
    const vmlinux = join(directory, "vmlinux");
    expect(await findNamesAt([0, 64], KERNEL, { vmlinux })).toBe("first second");
    const image = await mustFind({ ...KERNEL, buildId: ID }, { debugDirs: [directory] });
    expect(await findNameAt(image, 64)).toBe("second");
    expect((await image.debugSections())?.section("line")).toBeDefined();
    expect(await find({ ...KERNEL, buildId: OTHER_ID }, { vmlinux })).toMatchObject({ problem: "changed" });
  });

  it.each(["", ".gz", ".xz", ".zst"])("lays out a module from its .ko%s", async (suffix) => {
    const directory = createTemporaryDirectory({ "k.c": SOURCE });
    shell(`${COMPILE} -r -o m.ko; gzip -k m.ko; xz -k --check=crc32 m.ko; zstd -q m.ko`, directory);
    const binary = { ...createModule(0xffffffffc0002000n, join(directory, `m.ko${suffix}`)), buildId: ID };
    expect(await findNamesAt([0, 64, 200, 256], binary)).toBe("first second - rare");
    expect(await find({ ...binary, buildId: OTHER_ID })).toMatchObject({ problem: "changed" });
  });

  it("relocates a module's DWARF as a linker does", async () => {
    const directory = createTemporaryDirectory({ "k.c": SOURCE.replace(/^.*(setup|rare).*$/gm, "") });
    shell(`${COMPILE} -r -gz -o m.ko`, directory);
    const image = await mustFind({ ...createModule(0xffffffffc0002000n, join(directory, "m.ko")), buildId: ID });
    shell(
      `ld -e first -Ttext=${image.addressOf(0)!.toString(16)} m.ko -o linked; objcopy --dump-section .debug_aranges=aranges linked`,
      directory,
    );
    const aranges = (await image.debugSections())?.section("aranges");
    expect(Buffer.from(readAll(aranges!))).toEqual(readFileSync(join(directory, "aranges")));
  });
});
