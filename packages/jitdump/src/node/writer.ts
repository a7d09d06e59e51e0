import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { endianness } from "node:os";
import { resolve } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError } from "@perfloom/bytes/node";
import type { JitInlining, JitRecord } from "@perfloom/records";
import { getDumpName } from "@perfloom/runtimes";
import { encodeJitHeader, encodeJitRecord } from "../index.ts";

const ELF_MACHINES: Record<string, number> = {
  ia32: 3,
  ppc64: 21,
  s390x: 22,
  arm: 40,
  x64: 62,
  arm64: 183,
  riscv64: 243,
  loong64: 258,
};

export interface JitDumpWriterOptions {
  /** Where `jit-PID.dump` goes; the working directory by default. */
  readonly directory?: string;
  /**
   * Must call `mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, descriptor, 0)` and leave the page
   * mapped, which is how a recording learns of the dump. Node has no `mmap`: use the one that gives
   * your JIT its executable memory.
   */
  mapMarker(descriptor: number): void;
}

export interface JitCode {
  readonly name: string;
  readonly address: bigint;
  readonly code: Uint8Array;
  /** Each holds from its offset in the code to the next one's. */
  readonly lines?: readonly { readonly offset: number; readonly file: string; readonly line: number }[];
  readonly inlining?: JitInlining;
}

/** Writes this process's dump, on the clock of `perf record -k mono`. Nothing is buffered, so a crash loses nothing. */
export class JitDumpWriter {
  readonly path: string;
  readonly #littleEndian = endianness() === "LE";
  readonly #ids = { pid: process.pid, tid: process.pid };
  readonly #placed: { address: bigint; size: bigint }[] = [];
  #descriptor: number | undefined;

  constructor({ directory = ".", mapMarker }: JitDumpWriterOptions) {
    this.path = resolve(directory, getDumpName(process.pid));
    try {
      // A file left by an earlier process is replaced rather than reused: it may be a link to something else.
      rmSync(this.path, { force: true });
      this.#descriptor = openSync(this.path, "wx+", 0o600);
    } catch (error) {
      throw createFileError(error, "write", this.path);
    }
    const elfMachine = ELF_MACHINES[process.arch] ?? 0;
    this.#append(encodeJitHeader({ littleEndian: this.#littleEndian, elfMachine, pid: process.pid, time: now() }));
    mapMarker(this.#descriptor);
  }

  /** Announces code, before it first runs. Returns the number by which `move` knows it. */
  load({ name, address, code, lines = [], inlining }: JitCode): number {
    const time = now();
    if (lines.length > 0 || inlining) {
      const entries = lines.map(({ offset, file, line }) => {
        return { address: address + BigInt(offset), file, line, discriminator: 0 };
      });
      this.write({ kind: "debugInfo", time, address, entries, inlining });
    }
    const index = this.#placed.length;
    this.write({ kind: "load", time, ...this.#ids, vma: address, address, index: BigInt(index), name, code });
    this.#placed.push({ address, size: BigInt(code.length) });
    return index;
  }

  move(index: number, to: bigint): void {
    const placed = this.#placed[index];
    if (!placed) throw new PerfloomError("no-such-code", `cannot move code ${index}: pass a number that load returned`);
    const { address: from, size } = placed;
    this.write({ kind: "move", time: now(), ...this.#ids, vma: to, from, to, size, index: BigInt(index) });
    placed.address = to;
  }

  /** Appends any record, such as unwinding information for the next load. */
  write(record: JitRecord): void {
    this.#append(encodeJitRecord(record, this.#littleEndian));
  }

  close(): void {
    if (this.#descriptor === undefined) return;
    try {
      this.write({ kind: "close", time: now() });
    } finally {
      closeSync(this.#descriptor);
      this.#descriptor = undefined;
    }
  }

  #append(bytes: Uint8Array): void {
    if (this.#descriptor === undefined) throw new PerfloomError("closed", `cannot write ${this.path}: it is closed`);
    try {
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      throw createFileError(error, "write", this.path);
    }
  }
}

/** On Linux this is `CLOCK_MONOTONIC`. */
function now(): bigint {
  return process.hrtime.bigint();
}
