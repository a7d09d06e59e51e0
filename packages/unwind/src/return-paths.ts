// Derives the CFI row of x86-64 code that has none, by following its control flow forwards to each `ret`.
import type { Address } from "@perfloom/bytes";
import type { FrameRules } from "@perfloom/dwarf";
import { createFrameRules } from "./architecture.ts";
import type { CodeReader } from "./machine-code.ts";
import { decodeInstruction, type Instruction, MAX_INSTRUCTION_SIZE } from "./x86-decoder.ts";

const MAX_INSTRUCTION_COUNT = 4000;
/** DWARF's register numbers, by those in instructions. */
const DWARF_REGISTERS = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];
const DWARF_RSP = 7;
const DWARF_RIP = 16;
const RSP = 4;
/** One-byte opcodes whose ModRM `reg` field extends the opcode. */
const GROUP_OPCODES = new Set([
  0x80, 0x81, 0x83, 0xc0, 0xc1, 0xc6, 0xc7, 0xd0, 0xd1, 0xd2, 0xd3, 0xf6, 0xf7, 0xfe, 0xff,
]);

/** Stack offsets count from the stack pointer at the address that is being unwound. */
interface Path {
  address: Address;
  stackOffset: number;
  /** Slots below this offset were overwritten on the path. */
  overwrittenBelow: number;
  /** The stack offset at the first call. */
  callOffset: number | undefined;
  /** The slot that each register was popped from, by DWARF number. */
  readonly saved: Map<number, number>;
}

/** Undefined unless some path returns, and all that do find the return address in the same slot. */
export function findRulesByReturnPaths(code: CodeReader, start: Address, isReturn: boolean): FrameRules | undefined {
  const pending: Path[] = [
    { address: start, stackOffset: 0, overwrittenBelow: 0, callOffset: isReturn ? 0 : undefined, saved: new Map() },
  ];
  const visited = new Set<string>();
  let result: Path | undefined;
  for (let path = pending.pop(); path && visited.size < MAX_INSTRUCTION_COUNT; path = pending.pop()) {
    const key = `${path.address} ${path.stackOffset}`;
    const instruction = visited.has(key) ? undefined : decodeInstruction(code(path.address, MAX_INSTRUCTION_SIZE));
    visited.add(key);
    if (!instruction) continue;
    if (instruction.map !== 0 || instruction.opcode !== 0xc3) pending.push(...getSuccessors(path, instruction));
    else if (isValidReturn(path)) {
      if (result && result.stackOffset !== path.stackOffset) return undefined;
      result ??= path;
    }
  }
  if (!result) return undefined;
  const frameSize = result.stackOffset + 8;
  const saved = [...result.saved].map(([register, offset]) => [register, offset - frameSize] as const);
  return createFrameRules([DWARF_RSP, frameSize], DWARF_RIP, [...saved, [DWARF_RIP, -8]]);
}

/**
 * The ABI aligns the stack at a call, so the return address is an odd number of words above. That rejects a path that
 * ran past a call that never returns, and into the next function.
 */
function isValidReturn({ stackOffset, overwrittenBelow, callOffset }: Path): boolean {
  return stackOffset >= overwrittenBelow && (callOffset === undefined || (stackOffset - callOffset) % 16 === 8);
}

/** Advances `path`. There is no successor after an indirect jump, or an unknown change of the stack pointer. */
function getSuccessors(path: Path, instruction: Instruction): Path[] {
  const { size, map, opcode, rex, modRm, immediate, hasOperandSizePrefix } = instruction;
  path.address += size;
  const isConditional =
    map === 0 ? (opcode & 0xf0) === 0x70 || (opcode & 0xfc) === 0xe0 : map === 1 && opcode >> 4 === 8;
  if (isConditional) return [{ ...path, address: path.address + immediate, saved: new Map(path.saved) }, path];
  if (map !== 0) return [path];

  const extension = opcode === 0xff ? (modRm >> 3) & 7 : -1;
  const register = (opcode & 7) | ((rex & 1) << 3);
  const isPop = (opcode & 0xf8) === 0x58 || opcode === 0x9d;
  const isPush = (opcode & 0xf8) === 0x50 || [0x68, 0x6a, 0x9c].includes(opcode) || extension === 6;
  if ((isPop || isPush) && hasOperandSizePrefix) return [];
  if (opcode === 0xe9 || opcode === 0xeb) path.address += immediate;
  else if (opcode === 0xe8 || extension === 2) {
    path.callOffset ??= path.stackOffset;
    if ((path.stackOffset - path.callOffset) % 16 !== 0) return [];
    path.overwrittenBelow = Math.max(path.overwrittenBelow, path.stackOffset);
  } else if (isPush) {
    path.overwrittenBelow = Math.max(path.overwrittenBelow, path.stackOffset);
    path.stackOffset -= 8;
  } else if (isPop) {
    if (register === RSP) return [];
    const isOriginal = opcode !== 0x9d && path.stackOffset >= path.overwrittenBelow;
    if (isOriginal) path.saved.set(DWARF_REGISTERS[register]!, path.stackOffset);
    path.stackOffset += 8;
  } else if (rex === 0x48 && (opcode === 0x81 || opcode === 0x83) && (modRm === 0xc4 || modRm === 0xec)) {
    path.stackOffset += modRm === 0xc4 ? immediate : -immediate;
  } else if (opcode === 0xc2 || opcode === 0xc9 || extension > 2 || mayWriteStackPointer(instruction)) return [];
  return [path];
}

function mayWriteStackPointer({ opcode, rex, modRm }: Instruction): boolean {
  if (modRm < 0) return (opcode === 0xbc || opcode === 0x94) && !(rex & 1);
  const isX87 = (opcode & 0xf8) === 0xd8;
  if (isX87) return false;
  if ((modRm & 0xc7) === 0xc4 && !(rex & 1)) return opcode !== 0x8b;
  return ((modRm >> 3) & 7) === RSP && !(rex & 4) && opcode !== 0x89 && !GROUP_OPCODES.has(opcode);
}
