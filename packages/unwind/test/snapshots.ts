import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ElfFile, ehFrame, ehFrameHeader, FunctionSymbols, pltRanges } from "@perfloom/elf";
import { createTemporaryDirectory, shell } from "@perfloom/testing";
import { type Code, type CodeMap, CodeRules, type StackSample } from "../src/index.ts";

const PROGRAMS = fileURLToPath(new URL("programs", import.meta.url));
const AARCH64_ROOT = "/usr/aarch64-linux-gnu";
const REGISTERS_SIZE = 33 * 8;
/** What perf asks for: all but four segment registers on x86-64, and everything on AArch64. */
const MASKS = { x86_64: 0xff0fffn, aarch64: 0x1ffffffffn };

export interface Mapping extends Code {
  readonly start: number;
  readonly end: number;
  readonly isProgram: boolean;
  getName(address: number): string | undefined;
}

export interface Snapshots {
  readonly architecture: keyof typeof MASKS;
  readonly samples: StackSample[];
  readonly mappings: Mapping[];
}

let versions = 0;

export function createCodeMap<T extends Code & { start: number; end: number }>(mappings: T[]) {
  const codeAt = (address: number) => mappings.find(({ start, end }) => start <= address && address < end);
  return { version: ++versions, codeAt } satisfies CodeMap;
}

/** Builds programs/tree.c, with `flags` for that file alone, and runs it for samples of itself. */
export function takeSnapshots(compiler: string, flags = "", mode = ""): Snapshots {
  const architecture = compiler.includes("aarch64") ? "aarch64" : "x86_64";
  const emulator =
    architecture === "aarch64" ? `qemu-aarch64 -singlestep -cpu max,pauth-impdef=on -L ${AARCH64_ROOT}` : "";
  const directory = createTemporaryDirectory();
  shell(
    `${compiler} -O2 -w ${flags} -c ${PROGRAMS}/tree.c
     ${compiler} -O2 -w -pthread tree.o ${PROGRAMS}/snapshots.c -o tree
     ${emulator} ./tree ${mode} > samples 2> mappings`,
    directory,
  );
  const lines = readFileSync(join(directory, "mappings"), "utf8").trim().split("\n");
  return {
    architecture,
    samples: readSamples(readFileSync(join(directory, "samples")), MASKS[architecture]),
    mappings: lines.map((line) => {
      const [bias, start, end, name] = line.split(" ") as [string, string, string, string];
      const isEmulated = emulator && existsSync(AARCH64_ROOT + name);
      const path = isEmulated ? AARCH64_ROOT + name : resolve(directory, name);
      const range = { bias: Number(bias), start: Number(start), end: Number(end) };
      return { ...range, isMissing: false, isProgram: name === "./tree", ...load(path, range.bias) };
    }),
  };
}

function readSamples(bytes: Uint8Array, registerMask: bigint): StackSample[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const samples: StackSample[] = [];
  for (let at = 0; at < bytes.length;) {
    const stackOffset = at + REGISTERS_SIZE + 8;
    const stackSize = view.getUint32(at + REGISTERS_SIZE, true);
    samples.push({
      view,
      littleEndian: true,
      registersOffset: at,
      registerMask,
      is32Bit: false,
      stackOffset,
      stackSize,
    });
    at = stackOffset + stackSize;
  }
  return samples;
}

export function load(path: string, bias: number): Pick<Mapping, "rules" | "nameAt"> {
  const bytes = readFileSync(path);
  const format = { littleEndian: true, addressSize: 8 };
  if (path.endsWith("trampoline")) {
    return { rules: new CodeRules(format, (at, length) => bytes.subarray(at, at + length)), getName: () => undefined };
  }
  const elf = new ElfFile(bytes);
  const symbols = new FunctionSymbols(elf);
  const debugFrame = elf.section(".debug_frame");
  const sections = {
    ...format,
    ehFrame: ehFrame(elf),
    ehFrameHeader: ehFrameHeader(elf),
    debugFrame: debugFrame && elf.contents(debugFrame),
    stubs: pltRanges(elf),
  };
  const code = (address: number, length: number) => {
    const rest = elf.contentsFrom(address);
    return rest?.read(0, Math.min(length, rest.byteLength)) ?? new Uint8Array();
  };
  return { rules: new CodeRules(sections, code), getName: (address) => symbols.at(address - bias)?.name };
}
