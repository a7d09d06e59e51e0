import type { Binaries } from "@perfloom/binaries";
import { addressToBigInt, orError, PerfloomError } from "@perfloom/bytes";
import { type Binary, IMAGE_KINDS, NONE } from "@perfloom/records";
import type { Architecture } from "../types.ts";

const MAX_SYMBOL_SIZE = 2 ** 24;
/** By ELF's `e_machine`. */
const ARCHITECTURES: Record<number, Architecture> = { 3: "x86", 62: "x86-64", 183: "aarch64" };

export interface MachineCode {
  readonly bytes: Uint8Array;
  /** Of the first byte: its ELF address, or where the runtime put JIT code. */
  readonly address: bigint;
  /** Undefined if there is no disassembler for it. */
  readonly architecture: Architecture | undefined;
  /** The symbol that covers a call's target, not demangled. */
  readonly findSymbol?: (address: bigint) => Promise<{ name: string; offset: number } | undefined>;
}

/** Reads a row of `Profile.nativeSymbols` from its verified binary or its jitdump. */
export async function readMachineCode(
  binary: Binary,
  start: number,
  size: number,
  binaries: Binaries,
): Promise<MachineCode | { problem: string }> {
  if (size > MAX_SYMBOL_SIZE) return { problem: `its size of ${size} bytes exceeds the limit of 16 MiB` };
  if (binary.kind === "jitdump") return readJitCode(binary, start, size, binaries);
  if (binary.kind === "anonymous") return { problem: "a perf map holds no machine code; record a jitdump" };
  if (!IMAGE_KINDS.has(binary.kind)) return { problem: "no file holds its machine code" };

  const image = await binaries.image(binary);
  if ("problem" in image) return { problem: `cannot use ${binary.path}: ${image.detail}` };
  const bytes = image.code(start, size);
  if (bytes.length !== size) {
    const advice =
      binary.kind === "kernel" ? "give the kernel's image with --vmlinux" : "give the binary with --binary";
    return { problem: `${image.path} holds no machine code for it; ${advice}` };
  }
  const address = addressToBigInt(start);
  return {
    bytes,
    address,
    architecture: ARCHITECTURES[image.machine],
    async findSymbol(target) {
      const targetAddress = start + Number(target - address);
      const symbol = (await image.symbols()).at(targetAddress);
      return symbol && { name: symbol.name, offset: targetAddress - symbol.address };
    },
  };
}

async function readJitCode(binary: Binary, start: number, size: number, binaries: Binaries) {
  const dump = await binaries.jitDump(binary);
  if ("problem" in dump) return { problem: `cannot use ${binary.path}: ${dump.detail}` };
  const load = dump.loadAtFileOffset(start);
  if (load === NONE || dump.fileOffset(load) !== start || dump.size(load) !== size) {
    return { problem: `${dump.path} does not hold its code` };
  }
  const record = orError(() => dump.record(load));
  if (record instanceof PerfloomError) return { problem: record.message };
  return {
    // A copy, as the dump reuses its buffer.
    bytes: Uint8Array.from(record.code),
    address: record.address,
    architecture: ARCHITECTURES[dump.header.elfMachine],
    async findSymbol(target) {
      const code = dump.codeAt(target, record.time);
      return code && { name: dump.function(code.load).name, offset: code.offset };
    },
  } satisfies MachineCode;
}

/** That of the machine that made the recording. Embedded code has no header that would tell. */
export function getRecordedArchitecture({ origin }: Binary): Architecture | undefined {
  if (/^(?:x86_64|amd64)$/.test(origin?.arch ?? "")) return "x86-64";
  if (/^(?:aarch64|arm64)$/.test(origin?.arch ?? "")) return "aarch64";
  return /^i\d86$/.test(origin?.arch ?? "") ? "x86" : undefined;
}
