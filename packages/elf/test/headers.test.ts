import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ElfFile, fullSymbols } from "@perfloom/elf";
import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";
import { open } from "./helpers.ts";

it.each([
  ["nothing", [], "not-elf"],
  ["text", [...Buffer.from("#!/bin/sh\n")], "not-elf"],
  ["a truncated header", [0x7f, 0x45, 0x4c, 0x46, 2, 1], "spoiled-elf"],
  ["an unknown class", [0x7f, 0x45, 0x4c, 0x46, 3, 1, ...new Uint8Array(64)], "spoiled-elf"],
])("rejects %s", (_, bytes, code) => {
  expect(() => new ElfFile(Uint8Array.from(bytes))).toThrow(expect.objectContaining({ code }));
});

describe.skipIf(isMissingPrerequisite("llvm-mc", "ld.lld", "readelf"))("headers", () => {
  function link(target: string): string {
    const directory = createTemporaryDirectory({
      "a.s": ".text\n.globl _start\n_start: .long 0\n.data\n.long 1\n.bss\n.zero 64\n",
    });
    shell(`llvm-mc -triple=${target} -filetype=obj a.s -o a.o; ld.lld a.o -o a`, directory);
    return directory;
  }

  it.each(["x86_64", "i386", "powerpc64", "powerpc"])("are those that readelf shows for %s", (target) => {
    const directory = link(`${target}-linux-gnu`);
    const elf = open(directory, "a");
    const listing = run("readelf", ["-lSW", join(directory, "a")]);
    const hex = (fields: string[]) => fields.map((field) => Number.parseInt(field, 16));
    const sections = [...listing.matchAll(/\] (\.\S+) +\w+ +(\w+) (\w+) (\w+)/g)].map(([, name, ...rest]) => [
      name,
      ...hex(rest),
    ]);
    const loads = [...listing.matchAll(/LOAD +(\w+) (\w+) \w+ (\w+) (\w+)/g)].map(([, ...fields]) => hex(fields));
    expect(elf.sections.slice(1).map((s) => [s.name, s.address, s.offset, s.size])).toEqual(sections);
    expect(
      elf.segments.filter((s) => s.type === 1).map((s) => [s.offset, s.address, s.fileSize, s.memorySize]),
    ).toEqual(loads);
    const text = elf.section(".text")!;
    expect(elf.addressOf(text.offset + 2)).toBe(text.address + 2);
    expect(elf.section(".bss")).toBeUndefined();
  });

  it("keeps the segments of a file that is truncated, and reports what is lost", () => {
    const elf = new ElfFile(readFileSync(join(link("x86_64-linux-gnu"), "a")).subarray(0, -10));
    expect(elf.segments.length).toBeGreaterThan(0);
    expect(elf.sections).toEqual([]);
    expect([...elf.damage]).toEqual([expect.stringContaining("section headers cannot be read")]);
  });

  it("reads more sections than the file header can count", () => {
    const source = Array.from({ length: 66000 }, (_, n) => `.section .s${n},"ax"\nf${n}: nop`).join("\n");
    const directory = createTemporaryDirectory({ "a.s": source });
    shell("llvm-mc -triple=x86_64 -filetype=obj a.s -o a.o", directory);
    const elf = open(directory, "a.o");
    const symbols = fullSymbols(elf)!;
    expect(symbols.name(symbols.length - 1)).toBe("f65999");
    expect(elf.sections[symbols.sectionIndex(symbols.length - 1)]?.name).toBe(".s65999");
  });
});
