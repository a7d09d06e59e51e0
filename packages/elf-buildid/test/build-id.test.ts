import { readFileSync } from "node:fs";
import { join } from "node:path";
import { boundedStore } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { isElf } from "@perfloom/elf";
import { buildIdOf, buildIdPath, debugFilePath, debuginfodUrl, sameBuildId } from "@perfloom/elf-buildid";
import { readBuildId } from "@perfloom/elf-buildid/node";
import { createTemporaryDirectory, isMissingPrerequisite, run, runUnchecked, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";

describe.skipIf(isMissingPrerequisite("gcc", "llvm-mc", "ld.lld", "llvm-objcopy", "readelf"))("reading ids", () => {
  function link(target: string, flags: string, notes = ""): string {
    const directory = createTemporaryDirectory({ "a.s": `${notes}\n.text\n.globl _start\n_start: .zero 1000000\n` });
    shell(`llvm-mc -triple=${target}-linux-gnu -filetype=obj a.s -o a.o; ld.lld ${flags} a.o -o a`, directory);
    return join(directory, "a");
  }

  it.each(["x86_64", "i386", "powerpc64", "powerpc"])("reads ids of any length on %s", (target) => {
    for (const length of [1, 7, 20, 64]) {
      const id = Buffer.from(Array.from({ length }, (_, index) => 255 - index)).toString("hex");
      expect(readBuildId(link(target, `--build-id=0x${id}`))).toBe(id);
    }
  });

  it("looks past other notes, in areas of either alignment, with no section headers", () => {
    const notes = `.section .note.first,"a",@note\n.balign 4\n.long 3, 5, 3\n.asciz "Go"\n.balign 4\n.ascii "other"\n.balign 4
      .section .note.second,"a",@note\n.balign 8\n.long 4, 4, 1\n.asciz "GNU"\n.long 9\n.balign 8
      .long 4, 3, 3\n.asciz "GNU"\n.byte 1, 2, 3\n.balign 8`;
    const path = link("x86_64", "", notes);
    run("llvm-objcopy", ["--strip-sections", path]);
    expect(readBuildId(path)).toBe("010203");
  });

  it("finds an id that is in a section alone", () => {
    expect(readBuildId(link("x86_64", "-r --build-id=0xabcd"))).toBe("abcd");
  });

  it("reads only headers and notes", () => {
    const bytes = readFileSync(link("x86_64", "--build-id=0xabcd"));
    let count = 0;
    const store = boundedStore(bytes.length, (position, length) => {
      count += length;
      return bytes.subarray(position, position + length);
    });
    expect(buildIdOf(store)).toBe("abcd");
    expect(count).toBeLessThan(1000);
  });

  it("tells a file with no id from one that is truncated, no ELF file, or no file", () => {
    const path = link("x86_64", "--build-id=none");
    expect(readBuildId(path)).toBeUndefined();
    const directory = createTemporaryDirectory({ truncated: readFileSync(path).subarray(0, 100), text: "hello" });
    shell("mkfifo fifo", directory);
    const failures = { truncated: "spoiled-elf", text: "not-elf", fifo: "not-a-file", absent: "ENOENT" };
    for (const [name, code] of Object.entries(failures)) {
      const message = expect.stringContaining(join(directory, name));
      expect(() => readBuildId(join(directory, name))).toThrow(expect.objectContaining({ code, message }));
    }
  });

  it("agrees with readelf on every ELF file of the system", { timeout: 600_000 }, () => {
    const elfFiles = run("find", ["/usr/bin", "/usr/lib", "-type", "f", "-readable", "-size", "+51c", "-print0"])
      .split("\0")
      .filter((path) => path && startsAsElf(path));
    expect(elfFiles.length).toBeGreaterThan(500);
    const listing = runUnchecked("xargs", ["-0", "readelf", "-nW", "-wN", "/dev/null"], {
      input: elfFiles.join("\0"),
    }).stdout;
    const expected = new Map<string, string | undefined>();
    for (const part of listing.split(/^File: /m).slice(1)) {
      expected.set(part.slice(0, part.indexOf("\n")), /Build ID: (\w+)/.exec(part)?.[1]);
    }
    expect(expected.size).toBe(elfFiles.length);
    expect(elfFiles.filter((path) => readBuildId(path) !== expected.get(path))).toEqual([]);
  });
});

function startsAsElf(path: string): boolean {
  return isElf(openRegularFile(path).read(0, 4));
}

it("gives the standard paths for an id, and rejects an invalid id", () => {
  expect(debugFilePath("ABCDEF")).toBe("/usr/lib/debug/.build-id/ab/cdef.debug");
  expect(buildIdPath("abcdef", "/home/me/.debug")).toBe("/home/me/.debug/.build-id/ab/cdef");
  expect(debuginfodUrl("abcdef", "https://example.org/")).toBe("https://example.org/buildid/abcdef/debuginfo");
  for (const bad of ["", "abc", "../../etc/"]) expect(() => debugFilePath(bad)).toThrow("is not a build id");
});

it("compares ids as perf records them", () => {
  const long = "12".repeat(32);
  expect(sameBuildId(long, long.slice(0, 40))).toBe(true);
  expect(sameBuildId(long, `${long.slice(0, 62)}ff`)).toBe(false);
  expect(sameBuildId("0123456789abcdef", "0123456789abcdef".padEnd(40, "0"))).toBe(true);
  expect(sameBuildId("0123456789abcdef", "01234567")).toBe(false);
  expect(sameBuildId(undefined, undefined)).toBe(false);
});
