import { type Address, ByteReader } from "@perfloom/bytes";
import { Machine } from "./constants.ts";

/** A piece of code that jumps to wherever a slot of the global offset table points. */
export interface Jump {
  readonly address: Address;
  readonly size: number;
  readonly slot: Address;
}

/** Finds what looks like a PLT stub in `code`, which is loaded at `base`. */
export function findJumps(machine: number, code: Uint8Array, base: Address): Jump[] {
  // Instructions are little-endian on both, even where data is not.
  if (machine === Machine.X86_64) return decodeX86Jumps(new ByteReader(code).view, base);
  if (machine === Machine.AArch64) return decodeAarch64Jumps(new ByteReader(code).view, base);
  return [];
}

const ENDBR64 = 0xfa1e0ff3;
const MOVE_TO_R11D = 0xbb41;
const BND = 0xf2;
const JUMP_THROUGH_RIP = 0x25ff;
const PUSH = 0x68;
const SHORT_STUB = 8;
const LONG_STUB = 16;

/** `[endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip) [push $index; jmp resolver]`, padded to 8 or 16 bytes. */
function decodeX86Jumps(code: DataView, base: Address): Jump[] {
  const jumps: Jump[] = [];
  for (let start = 0; start + SHORT_STUB <= code.byteLength; start += SHORT_STUB) {
    let at = start;
    if (code.getUint32(at, true) === ENDBR64) at += 4;
    if (code.getUint16(at, true) === MOVE_TO_R11D) at += 6;
    if (at < code.byteLength && code.getUint8(at) === BND) at += 1;
    const next = at + 6;
    if (next > code.byteLength || code.getUint16(at, true) !== JUMP_THROUGH_RIP) continue;
    const size = next - start >= SHORT_STUB || code.getUint8(next) === PUSH ? LONG_STUB : SHORT_STUB;
    jumps.push({ address: base + start, size, slot: base + next + code.getInt32(at + 2, true) });
  }
  return jumps;
}

const BTI_C = 0xd503245f;
const BRANCH_TO_X17 = 0xd61f0220;
const [ADRP_X16, ADRP_MASK] = [0x90000010 | 0, 0x9f00001f];
const [LOAD_X17_FROM_X16, LOAD_MASK] = [0xf9400211 | 0, 0xffc003ff];
const PAGE_SIZE = 4096;

/** `[bti c] adrp x16, page; ldr x17, [x16, offset]; add x16, x16, offset; [autia1716] br x17`. */
function decodeAarch64Jumps(code: DataView, base: Address): Jump[] {
  const word = (at: number) => (at >= 0 && at + 4 <= code.byteLength ? code.getUint32(at, true) : 0);
  const jumps: Jump[] = [];
  for (let at = 0; at < code.byteLength; at += 4) {
    const adrp = word(at);
    if ((adrp & ADRP_MASK) !== ADRP_X16) continue;
    const load = word(at + 4);
    const branch = [at + 8, at + 12, at + 16].find((offset) => word(offset) === BRANCH_TO_X17);
    if ((load & LOAD_MASK) !== LOAD_X17_FROM_X16 || branch === undefined) continue;
    // The signed page count has its high 19 bits at bit 5, and its low two at bit 29.
    const pages = ((adrp << 8) >> 13) * 4 + ((adrp >>> 29) & 3);
    const slot = (Math.floor((base + at) / PAGE_SIZE) + pages) * PAGE_SIZE + ((load >>> 10) & 0xfff) * 8;
    const start = word(at - 4) === BTI_C ? at - 4 : at;
    jumps.push({ address: base + start, size: branch + 4 - start, slot });
  }
  return jumps;
}
