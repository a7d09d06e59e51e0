import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText, readAll } from "@perfloom/bytes";
import { ElfFile } from "@perfloom/elf";
import { isMissingPrerequisite, run, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";
import { buildApp, findNameAt, ID, mustFind, readDebugStrings, readIdWithReadelf } from "./helpers.ts";

const SPLIT = "objcopy --only-keep-debug app symbols; strip app";
const LINKED = `${SPLIT}; objcopy --add-gnu-debuglink=symbols app`;
const NO_ID = "-Wl,--build-id=none";

describe.skipIf(isMissingPrerequisite("gcc", "objcopy", "dwz", "llvm-dwp", "xz"))("debug data", () => {
  it.each(["none", "zlib", "zlib-gnu", "zstd"])("is read with compression %s", async (format) => {
    const script = `objcopy --dump-section .debug_info=info app; objcopy --compress-debug-sections=${format} app`;
    const { directory, path } = buildApp(script);
    const info = (await (await mustFind({ path })).debugSections())?.section("info");
    expect(Buffer.from(readAll(info!))).toEqual(readFileSync(join(directory, "info")));
  });

  it.each(["zlib", "zstd"])("loses only the %s section that is corrupt, and reports it", async (format) => {
    const { path, offset } = buildApp(`objcopy --compress-debug-sections=${format} app`);
    const bytes = readFileSync(path);
    const { offset: at } = new ElfFile(bytes).section(".debug_info")!;
    writeFileSync(path, bytes.fill(0xff, at + 24, at + 40));
    const image = await mustFind({ path });
    expect((await image.debugSections())?.section("info")).toBeUndefined();
    expect(await readDebugStrings(image)).toContain("first_member");
    expect(await findNameAt(image, offset)).toBe("work");
    expect(image.problems).toEqual([{ problem: "spoiled", detail: expect.stringContaining(".debug_info") }]);
  });

  it.each([
    ["beside the binary", LINKED, undefined],
    ["in .debug, by CRC", `${LINKED}; mkdir .debug; mv symbols .debug`, NO_ID],
    ["in a debug directory, by CRC", `${LINKED}; mkdir -p s/x; mv symbols s/x`, NO_ID],
    ["under its own name", `${SPLIT}; mv symbols app.debug`, undefined],
    ["in a debug directory, by id", `${SPLIT}; mv symbols s/whatever`, undefined],
    [
      "in the symfs, by id",
      `${SPLIT}; install -D symbols root/usr/lib/debug/.build-id/00/${ID.slice(2)}.debug`,
      undefined,
    ],
    ["in the symfs, by path", `${LINKED}; install -D symbols root/usr/lib/debug/$PWD/symbols; rm symbols`, NO_ID],
  ])("is found %s", async (_, script, flags) => {
    const { directory, path, offset } = buildApp(`mkdir s root; ${script}`, flags);
    const image = await mustFind({ path }, { debugDirs: [join(directory, "s")], symfs: join(directory, "root") });
    expect(await findNameAt(image, offset)).toBe("work");
    expect(await readDebugStrings(image)).toContain("first_member");
  });

  it.each([undefined, NO_ID])("is not taken from a stale linked file (%s)", async (flags) => {
    const { path, offset } = buildApp(`${LINKED}; gcc -g -O1 ${flags ?? ""} -Dwork=impostor app.c -o symbols`, flags);
    const image = await mustFind({ path });
    expect(await findNameAt(image, offset)).toBeUndefined();
    expect(await image.debugSections()).toBeUndefined();
  });

  it("reports a debug file that is truncated", async () => {
    const image = await mustFind({ path: buildApp(`${LINKED}; truncate -s -100 symbols`).path });
    expect(await image.debugSections()).toBeUndefined();
    expect(image.problems).toEqual([{ problem: "spoiled", detail: expect.stringContaining("symbols: its section") }]);
  });

  it("gives names from MiniDebugInfo", async () => {
    const script = `${SPLIT}; strip -S symbols; xz symbols; objcopy --add-section .gnu_debugdata=symbols.xz app`;
    const { path, offset } = buildApp(script);
    expect(await findNameAt(await mustFind({ path }), offset)).toBe("work");
  });

  it("gives .debug_frame from the debug file", async () => {
    const { path } = buildApp(LINKED, "-fno-asynchronous-unwind-tables");
    expect((await (await mustFind({ path })).frameSections()).debugFrame?.byteLength).toBeGreaterThan(0);
  });

  it.each(["", "--dwarf-5"])("joins the file that dwz %s made, wherever it is", async (flag) => {
    const { directory, path } = buildApp(`cp app twin; mkdir s; dwz ${flag} -m common -M common app twin`);
    const sharedStrings = async () => {
      const image = await mustFind({ path }, { debugDirs: [join(directory, "s")] });
      const strings = (await image.debugSections())?.supplementary?.section("str");
      return strings ? decodeText(readAll(strings)) : image.problems[0]?.detail;
    };
    expect(await sharedStrings()).toContain("first_member");
    shell("mv common s/renamed", directory);
    expect(await sharedStrings()).toContain("first_member");
    shell("rm s/renamed; cp twin common", directory);
    expect(await sharedStrings()).toContain("common, which was not found");
  });

  it.each([
    ["a .dwo where it was compiled", "", false],
    ["a .dwo in a debug directory", "mv app.dwo s", false],
    ["a .dwp beside the binary", "llvm-dwp app.dwo -o app.dwp; rm app.dwo", true],
    ["a .dwp of any name in a debug directory", "llvm-dwp app.dwo -o s/x; rm app.dwo", true],
  ])("offers %s", async (_, script, packaged) => {
    const { directory, path } = buildApp(`mkdir s; ${script}`, "-gdwarf-4 -gsplit-dwarf");
    const sections = await (await mustFind({ path }, { debugDirs: [join(directory, "s")] })).debugSections();
    const { value } = await sections!.splitCandidates!("app.dwo", directory)[Symbol.asyncIterator]().next();
    expect(decodeText(readAll(value.section("str")))).toContain("first_member");
    expect(value.section("cu_index") !== undefined).toBe(packaged);
  });
});

describe.skipIf(isMissingPrerequisite("gcc", "/usr/lib/debug/.build-id"))("the system's debug files", () => {
  it("are found for libc", async () => {
    const path = run("gcc", ["-print-file-name=libc.so.6"]).trim();
    const image = await mustFind({ path, buildId: readIdWithReadelf(path) });
    expect(await readDebugStrings(image)).toContain("_int_malloc");
    expect(await image.debugPath?.()).toMatch(/^\/usr\/lib\/debug\/\.build-id\//);
  });
});
