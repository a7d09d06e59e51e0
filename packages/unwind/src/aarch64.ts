import { type Address, ByteReader } from "@perfloom/bytes";
import { type Architecture, createFrameRules } from "./architecture.ts";
import type { CodeReader } from "./machine-code.ts";

const FP = 29;
const LR = 30;
const SP = 31;
const PC = 32;
const REGISTERS = Array.from({ length: PC + 1 }, (_, register) => register);

/** x0 to x30, sp and pc follow a `siginfo_t`, the head of a `ucontext_t` and the fault address. */
const SIGNAL_CONTEXT_OFFSET = 128 + 176 + 8;

const INSTRUCTION_SIZE = 4;
const STUB_TABLE_HEAD_SIZE = 32;

/** The bits that matter, and what they must be. */
type Pattern = readonly [mask: number, bits: number];
const exactly = (bits: number): Pattern => [0xffffffff, bits];
const MOV_SIGRETURN_TO_X8 = exactly(0xd2801168);
const SVC = exactly(0xd4000001);
const PUSH_X16_AND_LR = exactly(0xa9bf7bf0);
const CLEAR_FP = [exactly(0xd280001d), exactly(0xaa1f03fd)];
const BL: Pattern = [0xfc000000, 0x94000000];
/** `blr`, and its forms that authenticate. */
const BLR: Pattern = [0xfefff000, 0xd63f0000];
/** `add x29, sp, #n`, which `mov x29, sp` is too, and the `sub x29, sp, #8` of Go. */
const SET_FP: Pattern = [0xbf8003ff, 0x910003fd];
/** `mov sp, xn` for x0 to x19. Go's prologues allocate large frames through x20. */
const LOAD_SP: Pattern[] = [
  [0xfffffe1f, 0x9100001f],
  [0xffffff9f, 0x9100021f],
];
const LOAD_BIT = 1 << 22;
/** `stp xn, x30`, `stp x30, xn` and `str x30`, on the stack. */
const SAVE_LR: Pattern[] = [
  [0xfe407fe0, 0xa8007be0],
  [0xfe4003ff, 0xa80003fe],
  [0xfec003ff, 0xf80003fe],
];
/** `ret`, `retaa` and `retab`. */
const RETURN = [exactly(0xd65f03c0), [0xfffffbff, 0xd65f0bff] as const];
/** `b` and `bl`; `b.cond`; `cbz` and `tbz` with their variants; `br` and `blr`. */
const BRANCH: Pattern[] = [
  [0x7c000000, 0x14000000],
  [0xff000000, 0x54000000],
  [0x7c000000, 0x34000000],
  [0xfe000000, 0xd6000000],
];
/** `ldp xn, x30`, `ldp x30, xn` and `ldr x30`, from the stack. */
const RESTORE_LR = SAVE_LR.map(([mask, bits]): Pattern => [mask, (bits | LOAD_BIT) >>> 0]);
/** Compilers move other instructions into prologues and epilogues, but not more than these. */
const MAX_PROLOGUE_INSTRUCTIONS = 24;

const atEntry = createFrameRules([SP, 0], LR, []);

export const aarch64: Architecture = {
  wordSize: 8,
  stackPointer: SP,
  framePointer: FP,
  programCounter: PC,
  linkRegister: LR,
  perfBits: REGISTERS,
  addressWidths: [48, 52, 47, 42, 39, 36],

  afterEntry: [atEntry],
  inFrame: createFrameRules([FP, 16], LR, [
    [LR, -8],
    [FP, -16],
  ]),
  inSignalReturn: createFrameRules(
    [SP, 0],
    PC,
    REGISTERS.map((register) => [register, SIGNAL_CONTEXT_OFFSET + 8 * register]),
    true,
  ),

  isSignalReturn: (code, address) =>
    [address, address - INSTRUCTION_SIZE, address - 2 * INSTRUCTION_SIZE].some(
      (start) =>
        matches(readInstruction(code, start), MOV_SIGRETURN_TO_X8) &&
        matches(readInstruction(code, start + INSTRUCTION_SIZE), SVC),
    ),

  getStubRules(code, address, tableStart) {
    const offset = address - tableStart;
    const hasPushed = offset < STUB_TABLE_HEAD_SIZE && findLastMatch(code(tableStart, offset), [PUSH_X16_AND_LR]) >= 0;
    return hasPushed ? createFrameRules([SP, 16], LR, []) : atEntry;
  },

  // Running straight on, either the frame pointer is yet to be set, or the function returns with what it has.
  getPrologueOrEpilogueRules(code, address) {
    const reader = new ByteReader(code(address, MAX_PROLOGUE_INSTRUCTIONS * INSTRUCTION_SIZE));
    while (reader.remaining >= INSTRUCTION_SIZE) {
      const instruction = reader.u32();
      if (matches(instruction, SET_FP) || matchesAny(instruction, RETURN)) return atEntry;
      if (matchesAny(instruction, BRANCH) || matchesAny(instruction, RESTORE_LR)) break;
    }
    return undefined;
  },

  findCallBefore(code, address) {
    const call = address - INSTRUCTION_SIZE;
    const instruction = readInstruction(code, call);
    if (matches(instruction, BL)) return call + ((instruction << 6) >> 6) * INSTRUCTION_SIZE;
    return matches(instruction, BLR) ? "indirect" : undefined;
  },

  findLastFrameSetUp: (bytes) => findLastMatch(bytes, [SET_FP]),
  findLastStackSetUp: (bytes) => findLastMatch(bytes, SAVE_LR),
  loadsStackPointer: (bytes) => findLastMatch(bytes, LOAD_SP) >= 0,
  // Here Go's CFI marks the first function of a thread.
  startsGoThread: () => false,
  clearsFramePointer: (bytes) => findLastMatch(bytes, CLEAR_FP) >= 0,
};

/** Instructions are little-endian whatever the data is. Gives 0, which is no instruction, if there is no code. */
function readInstruction(code: CodeReader, address: Address): number {
  const bytes = code(address, INSTRUCTION_SIZE);
  return bytes.length < INSTRUCTION_SIZE ? 0 : new ByteReader(bytes).u32();
}

function matches(instruction: number, [mask, bits]: Pattern): boolean {
  return (instruction & mask) >>> 0 === bits;
}

function matchesAny(instruction: number, patterns: readonly Pattern[]): boolean {
  return patterns.some((pattern) => matches(instruction, pattern));
}

function findLastMatch(bytes: Uint8Array, patterns: readonly Pattern[]): number {
  const reader = new ByteReader(bytes);
  for (let at = bytes.length - INSTRUCTION_SIZE; at >= 0; at -= INSTRUCTION_SIZE) {
    if (matchesAny(reader.seek(at).u32(), patterns)) return at;
  }
  return -1;
}
