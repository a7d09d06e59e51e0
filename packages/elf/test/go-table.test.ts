import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ElfFile, GoTable } from "../src/index.ts";

const PROGRAM = `package main

func double(value int) int {
	println(value)
	return value * 2
}

//go:noinline
func compute(value int) int {
	return double(value) + 1
}

func main() { println(compute(3)) }
`;
const ADDRESS_COUNT = 20_000;
const GO_COMMANDS = [
  ["Debian's Go", "go"],
  ["the newest Go", process.env.NEWEST_GO ?? "$NEWEST_GO"],
] as const;
const LINK_MODES = [
  ["an executable", "exe", ""],
  ["a PIE", "pie", ""],
  ["a PIE that is linked with C", "pie", "-linkmode=external"],
] as const;

for (const [title, go] of GO_COMMANDS) {
  describe.skipIf(isMissingPrerequisite(go, "gcc", "strip", "nm"))(title, () => {
    function buildProgram(mode: string, linkFlags: string) {
      const directory = createTemporaryDirectory({ "app.go": PROGRAM });
      const environment = `CC=gcc CGO_ENABLED=${linkFlags ? 1 : 0}`;
      shell(`${environment} ${go} build -buildmode=${mode} -ldflags='-w ${linkFlags}' -o app app.go`, directory);
      shell("strip -o stripped app", directory);
      return { path: join(directory, "app"), bytes: readFileSync(join(directory, "stripped")) };
    }

    test.each(LINK_MODES)("has the names, lines and inlined calls of %s", { timeout: 180_000 }, (_, mode, flags) => {
      const { path, bytes } = buildProgram(mode, flags);
      const elf = new ElfFile(bytes);
      const table = GoTable.open(elf)!;
      const symbols = run("nm", [path]).split("\n");
      const getAddress = (name: string) => Number.parseInt(symbols.find((line) => line.endsWith(` ${name}`))!, 16);
      const [start, compute, main] = [getAddress("runtime.text"), getAddress("main.compute"), getAddress("main.main")];

      const chains = Array.from({ length: main - compute }, (_, offset) =>
        table.findFrames(compute + offset)!.map(({ name, line }) => `${name}:${line}`),
      );
      expect(chains).toContainEqual(["main.double:4", "main.compute:10"]);

      // The addr2line of Go 1.19 cannot read a PIE.
      if (go === "go" && mode === "pie") return;
      const step = (main - start) / ADDRESS_COUNT;
      const addresses = Array.from({ length: ADDRESS_COUNT }, (_, index) => start + Math.floor(index * step));
      const input = addresses.map((address) => `${address.toString(16)}\n`).join("");
      // Alignment padding has no line, which addr2line prints as -1.
      const expected = run(go, ["tool", "addr2line", path], { input }).replaceAll(/^.*:-1$/gm, ":0");
      const actual = addresses.flatMap((address) => {
        const frames = table.findFrames(address)!;
        return [frames.at(-1)!.name, `${frames[0]!.file ?? ""}:${frames[0]!.line}`];
      });
      const expectedLines = expected.trimEnd().split("\n");
      const differences = actual.flatMap((line, index) =>
        line === expectedLines[index] ? [] : [[line, expectedLines[index]]],
      );
      expect(differences.slice(0, 5)).toEqual([]);
      expect([...elf.damage]).toEqual([]);
    });

    test("does not throw on a mutated table", { timeout: 180_000 }, async () => {
      const { bytes } = buildProgram("exe", "");
      const [section, text] = [".gopclntab", ".text"].map((name) => new ElfFile(bytes).section(name)!);
      const mutation = fc.tuple(fc.oneof(fc.nat(71), fc.nat(section!.size - 1)), fc.nat(255));
      const property = fc.property(fc.array(mutation, { maxLength: 200 }), (mutations) => {
        const mutated = Uint8Array.from(bytes);
        for (const [offset, value] of mutations) mutated[section!.offset + offset] = value;
        const table = GoTable.open(new ElfFile(mutated));
        for (let offset = 0; offset < text!.size; offset += 4001) {
          expect(table?.findFrames(text!.address + offset)?.at(-1)?.name).not.toBe("");
        }
      });
      await fc.assert(property, { seed: 17, numRuns: 40 });
    });
  });
}
