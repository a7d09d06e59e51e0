import { posix } from "node:path";
import type { Image } from "@perfloom/binaries";
import { localBinaries } from "@perfloom/binaries";
import { addressToBigInt } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { DebugInfo, type SourceFrame } from "@perfloom/dwarf";
import { ElfFile, SectionFlag } from "@perfloom/elf";
import { readBuildId } from "@perfloom/elf-buildid/node";
import type { Binary } from "@perfloom/records";
import * as fc from "fast-check";
import { createTemporaryDirectory, run } from "./index.ts";

export interface PlainFrame {
  name: string;
  file: string;
  line: number;
  discriminator: number;
  declarationFile: string;
  declarationLine: number;
}

export function createBinary(path: string): Binary {
  return { kind: "elf", path, buildId: readBuildId(path) };
}

export async function loadImage(path: string): Promise<Image> {
  const image = await localBinaries().image(createBinary(path));
  if ("problem" in image) throw new Error(`${path}: ${image.detail}`);
  return image;
}

export async function loadDebugInfo(path: string): Promise<DebugInfo> {
  return new DebugInfo((await (await loadImage(path)).debugSections())!);
}

/** Seeded random addresses, spread evenly over the executable sections. */
export async function listCodeAddresses(path: string, count: number): Promise<number[]> {
  const sections = new ElfFile(openRegularFile(path)).sections.filter(({ flags }) => flags & SectionFlag.Execute);
  const size = sections.reduce((sum, section) => sum + section.size, 0);
  return (await fc.sample(fc.noBias(fc.nat(size - 1)), { numRuns: count })).map((position) => {
    let rest = position;
    for (const section of sections) {
      if (rest < section.size) return section.address + rest;
      rest -= section.size;
    }
    throw new Error("unreachable");
  });
}

/** llvm-symbolizer's frames for each address, innermost first, with its paths tidied. */
export function getLlvmFrames(path: string, addresses: readonly number[]): PlainFrame[][] {
  const input = addresses.map((address) => `0x${addressToBigInt(address).toString(16)}\n`).join("");
  const output = run("llvm-symbolizer", ["--no-demangle", "--output-style=JSON", `--obj=${path}`], { input });
  return output
    .trimEnd()
    .split("\n")
    .map((line) =>
      JSON.parse(line).Symbol.map((frame: Record<string, never>) => ({
        name: frame.FunctionName,
        file: tidy(frame.FileName!),
        line: frame.Line,
        discriminator: frame.Discriminator,
        declarationFile: tidy(frame.StartFileName!),
        declarationLine: frame.StartLine,
      })),
    );
}

/** LLVM 14 puts a relative compilation directory before itself: `./malloc/./malloc/malloc.c`. */
function tidy(path: string): string {
  return path && posix.normalize(path.replace(/^(\.\/.+)\/\1\//, "$1/"));
}

/** A copy with DWARF alone, as llvm-symbolizer otherwise names the outermost frame from the symbol table. */
export function stripSymbols(path: string): string {
  const copy = `${createTemporaryDirectory()}/dwarf-only`;
  run("llvm-objcopy", ["--strip-all", "--wildcard", "--keep-section=.debug_*", path, copy]);
  run("llvm-objcopy", ["--allow-broken-links", "--remove-section=.dynsym", copy]);
  return copy;
}

export async function getActualFrames(info: DebugInfo, addresses: readonly number[]): Promise<PlainFrame[][]> {
  await info.loadSplitUnits(addresses);
  return addresses.map((address) => plainFrames(info.lookup(address)));
}

export function plainFrames(innermost: SourceFrame | undefined): PlainFrame[] {
  const frames: PlainFrame[] = [];
  let frame = innermost;
  do {
    frames.push({
      name: frame?.function?.linkageName ?? frame?.function?.name ?? "",
      file: frame?.file ?? "",
      line: frame?.line ?? 0,
      discriminator: frame?.discriminator ?? 0,
      declarationFile: frame?.function?.file ?? "",
      declarationLine: frame?.function?.line ?? 0,
    });
    frame = frame?.inlinedAt;
  } while (frame);
  return frames;
}

/** The addresses whose frames differ, with both answers. */
export function differences(addresses: readonly number[], actual: PlainFrame[][], expected: PlainFrame[][]) {
  return addresses.flatMap((address, index) => {
    const [our, their] = [actual[index]!, expected[index]!];
    const same = our.length === their.length && our.every((frame, depth) => agrees(frame, their[depth]!));
    return same ? [] : [{ address: address.toString(16), actual: our, expected: their }];
  });
}

function agrees(actual: PlainFrame, expected: PlainFrame): boolean {
  return (
    actual.name === expected.name &&
    actual.file === expected.file &&
    actual.line === expected.line &&
    actual.discriminator === expected.discriminator &&
    // LLVM has no declaration for gcc's lambdas, and no file where the number is an implicit constant.
    (expected.declarationLine === 0 || actual.declarationLine === expected.declarationLine) &&
    (expected.declarationFile === "" || actual.declarationFile === expected.declarationFile)
  );
}
