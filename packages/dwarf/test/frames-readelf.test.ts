import { readFileSync } from "node:fs";
import { join } from "node:path";
import { byteStore, type FrameSections, readAll } from "@perfloom/bytes";
import { ElfFile, ehFrame, ehFrameHeader } from "@perfloom/elf";
import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CallFrames, type FrameRules, type RegisterRule } from "../src/frames/index.ts";

const PROGRAM = `
int puts(const char *);
_Noreturn void abort(void);
__attribute__((noinline)) int dynamic(int n) { volatile char *p = __builtin_alloca(n); p[0] = 1; return puts((char *)p); }
__attribute__((noinline)) int aligned(int n) {
  _Alignas(64) volatile char a[64]; volatile char v[n]; a[0] = v[0] = 1; return puts((char *)a) + puts((char *)v);
}
__attribute__((noinline)) int early(int n) { if (n < 0) return 0; int r = dynamic(n); return r ? aligned(r) + n : 7; }
int discarded(int n) { return early(n) + early(n + 1); }
int main(int count, char **words) { if (count > 9) abort(); return early(count); }
`;

const X86_64 = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip".split(" ");
const I386 = "eax ecx edx ebx esp ebp esi edi eip".split(" ");
const AARCH64 = Array.from({ length: 96 }, (_, n) => (n === 31 ? "sp" : n < 64 ? `x${n}` : `v${n - 64}`));

function getSections(path: string): FrameSections {
  const elf = new ElfFile(readFileSync(path));
  const debugFrame = elf.section(".debug_frame");
  return {
    littleEndian: elf.littleEndian,
    addressSize: elf.addressSize,
    ehFrame: ehFrame(elf),
    ehFrameHeader: ehFrameHeader(elf),
    debugFrame: debugFrame && elf.contents(debugFrame),
  };
}

interface ListedRow {
  functionStart: number;
  start: number;
  end: number;
  columns: string[];
  cells: string[];
}

function listRows(path: string): ListedRow[] {
  const listing = run("readelf", ["--debug-dump=no-follow-links,frames-interp", path]);
  return listing.split("\n\n").flatMap((entry) => {
    const [title, heading, ...lines] = entry.trim().split("\n");
    const [start, end] = (/ FDE .*pc=(\w+)\.\.(\w+)/.exec(title!) ?? []).slice(1).map((hex) => Number(`0x${hex}`));
    if (!start || !heading) return [];
    const table = lines.map((line) =>
      line
        .replace(/ \(\w+\)/g, "")
        .trim()
        .split(/ +/),
    );
    const starts = [...table.map(([location]) => Number(`0x${location}`)), end!];
    const columns = heading.trim().split(/ +/).slice(1);
    return table
      .map((row, at) => ({
        functionStart: start,
        start: starts[at]!,
        end: starts[at + 1]!,
        columns,
        cells: row.slice(1),
      }))
      .filter((row) => row.start < row.end && row.start < end!);
  });
}

const signed = (offset: number) => (offset < 0 ? `${offset}` : `+${offset}`);

function getCell(rule: RegisterRule | undefined): string {
  if (!rule) return "u";
  if ("offset" in rule) return (rule.kind === "at-offset" ? "c" : "v") + signed(rule.offset);
  if ("register" in rule) return `r${rule.register}`;
  return { undefined: "u", same: "s", "at-expression": "exp", "is-expression": "vexp" }[rule.kind];
}

function getCells({ cfa, registers, returnAddressRegister }: FrameRules, columns: string[], names: string[]): string[] {
  return columns.map((column) => {
    if (column === "CFA") return cfa.kind === "expression" ? "exp" : names[cfa.register] + signed(cfa.offset);
    return getCell(registers[column === "ra" ? returnAddressRegister : names.indexOf(column)]);
  });
}

function expectRowsOfReadelf(
  path: string,
  names: string[],
  minRowCount: number,
  sections = getSections(path),
): CallFrames {
  const frames = new CallFrames(sections);
  const rows = listRows(path);
  const differences = rows.flatMap((row) =>
    [row.end - 1, row.start].flatMap((address) => {
      const rules = frames.rulesAt(address);
      const found = rules && `${frames.functionStart(address)} ${getCells(rules, row.columns, names)}`;
      const listed = `${row.functionStart} ${row.cells}`;
      return found === listed ? [] : [{ address: address.toString(16), found, listed }];
    }),
  );
  expect(differences.slice(0, 5)).toEqual([]);
  expect(rows.length).toBeGreaterThan(minRowCount);
  expect(frames.problems).toEqual([]);
  return frames;
}

function build(command: string): string {
  const directory = createTemporaryDirectory({ "program.c": PROGRAM });
  shell(`${command} -O2 program.c -o program`, directory);
  return join(directory, "program");
}

const ONLY_DEBUG_FRAME = "-g -fno-asynchronous-unwind-tables -fno-unwind-tables";
const NO_LIBRARY = "-nostdlib -shared -fPIC -fuse-ld=lld -funwind-tables";

describe.skipIf(isMissingPrerequisite("readelf", "gcc", "clang", "ld.lld", "aarch64-linux-gnu-gcc"))(
  "CFI rows equal readelf's",
  () => {
    it.each([
      ["gcc", X86_64],
      ["aarch64-linux-gnu-gcc", AARCH64],
    ])("in the C library of %s, with its index and without", (compiler, names) => {
      const path = run(compiler, ["-print-file-name=libc.so.6"]).trim();
      expectRowsOfReadelf(path, names, 10_000);
      expectRowsOfReadelf(path, names, 10_000, { ...getSections(path), ehFrameHeader: undefined });
    });

    it.each([
      ["gcc", X86_64],
      ["clang -fuse-ld=lld", X86_64],
      [`gcc ${ONLY_DEBUG_FRAME} -ffunction-sections -Wl,--gc-sections`, X86_64],
      [`gcc ${ONLY_DEBUG_FRAME} -gdwarf64 -fno-dwarf2-cfi-asm`, X86_64],
      [`clang ${ONLY_DEBUG_FRAME} -gdwarf-5`, X86_64],
      [`clang --target=i386-linux-gnu ${NO_LIBRARY}`, I386],
      ["aarch64-linux-gnu-gcc -mbranch-protection=pac-ret+b-key", AARCH64],
      [`aarch64-linux-gnu-gcc ${ONLY_DEBUG_FRAME}`, AARCH64],
      [`clang --target=aarch64_be-linux-gnu ${NO_LIBRARY}`, AARCH64],
    ])("in a program from %s", (command, names) => {
      expectRowsOfReadelf(build(command), names, 8);
    });

    it("knows where the return address is signed", () => {
      const path = build("aarch64-linux-gnu-gcc -mbranch-protection=pac-ret");
      const frames = new CallFrames(getSections(path));
      const listing = run("aarch64-linux-gnu-objdump", ["-d", path]);
      const around = (mnemonic: string) =>
        [...listing.matchAll(new RegExp(`^ +(\\w+):.*\\t${mnemonic}`, "gm"))].map(([, hex]) =>
          [0, 4].map((step) => frames.rulesAt(Number(`0x${hex}`) + step)?.isReturnAddressSigned).join(),
        );
      expect(new Set(around("paciasp"))).toEqual(new Set(["false,true"]));
      expect(new Set(around("autiasp"))).toEqual(new Set(["true,false"]));
    });

    it.each(["gcc", `gcc ${ONLY_DEBUG_FRAME}`])("survives any corruption of the sections from %s", async (command) => {
      const path = build(command);
      const intact = getSections(path);
      const addresses = listRows(path).map((row) => row.start);
      const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 0xff, 0x80))), {
        maxLength: 6,
      });
      const frame = { register: () => 4096, memory: () => 64 };
      let reported = 0;
      await fc.assert(
        fc.property(edits, edits, fc.nat(400), (inEntries, inIndex, cut) => {
          const corruptBytes = (store = byteStore(new Uint8Array()), changes = inEntries) => {
            const bytes = Uint8Array.from(readAll(store));
            for (const [at, value] of changes) bytes[at % bytes.length] = value;
            return byteStore(cut < 40 ? bytes.subarray(0, -cut) : bytes);
          };
          const frames = new CallFrames({
            ...intact,
            ehFrame: { ...intact.ehFrame!, bytes: corruptBytes(intact.ehFrame!.bytes) },
            ehFrameHeader: { ...intact.ehFrameHeader!, bytes: corruptBytes(intact.ehFrameHeader!.bytes, inIndex) },
            debugFrame: corruptBytes(intact.debugFrame),
          });
          for (const address of addresses) {
            const row = frames.rulesAt(address);
            if (!row) continue;
            expect(row.start <= address && address < row.end).toBe(true);
            for (const rule of [row.cfa, ...row.registers])
              if (rule && "expression" in rule) rule.expression.evaluate(frame, 0);
          }
          reported += frames.problems.length;
        }),
        { numRuns: 1500 },
      );
      expect(reported).toBeGreaterThan(300);
    });
  },
);
