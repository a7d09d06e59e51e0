import { type Address, createView } from "@perfloom/bytes";
import { Machine } from "./constants.ts";
import type { ElfFile } from "./elf-file.ts";

const X86_CALL = 0xe8;
const X86_LEA = 0x8d;
const AARCH64_BL = 0x25;
const AARCH64_ADR = 0x10;

/**
 * The addresses that the code from `start` up to `end` calls directly or takes the address of, on x86-64 and AArch64.
 * It does not disassemble, so it also returns random addresses, which hardly ever equal a symbol's.
 */
export function findCodeReferences(elf: ElfFile, start: Address, end: Address): Address[] {
  const code = elf.contentsFrom(start);
  if (!code) return [];
  const bytes = code.read(0, Math.min(end - start, code.byteLength));
  const view = createView(bytes);
  const targets: Address[] = [];
  if (elf.machine === Machine.X86_64) {
    for (let offset = 1; offset + 4 <= bytes.length; offset++) {
      const isRipRelativeLea = bytes[offset - 2] === X86_LEA && (bytes[offset - 1]! & 0xc7) === 5;
      if (bytes[offset - 1] === X86_CALL || isRipRelativeLea)
        targets.push(start + offset + 4 + view.getInt32(offset, true));
    }
  } else if (elf.machine === Machine.AArch64) {
    for (let offset = 0; offset + 4 <= bytes.length; offset += 4) {
      const word = view.getInt32(offset, true);
      if (word >>> 26 === AARCH64_BL) targets.push(start + offset + ((word << 6) >> 4));
      else if (((word >>> 24) & 0x9f) === AARCH64_ADR) targets.push(start + offset + (((word << 8) >> 11) & ~3));
    }
  }
  return targets;
}
