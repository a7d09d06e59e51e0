import { ByteReader } from "@perfloom/bytes";
import { type Architecture, createFrameRules } from "./architecture.ts";
import { findRulesByReturnPaths } from "./return-paths.ts";

const RBP = 6;
const RSP = 7;
const RIP = 16;
const CALLEE_SAVED = 6;

/** The registers in a `ucontext_t`, in order: r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip. */
const SIGNAL_CONTEXT = [8, 9, 10, 11, 12, 13, 14, 15, 5, 4, RBP, 3, 1, 0, 2, RSP, RIP];
const SIGNAL_CONTEXT_OFFSET = 40;

type Pattern = readonly number[];
const RET = [0xc3];
/** `pop %rbp` or `leave`, and then a `jmp`. */
const TAIL_CALLS = [0x5d, 0xc9].flatMap((pop) => [0xe9, 0xeb].map((jump) => [pop, jump]));
const ENDBR64 = [0xf3, 0x0f, 0x1e, 0xfa];
const PUSH_RBP = [0x55];
const PUSH_FROM_GOT = [0xff, 0x35];
const MOV_RSP_TO_RBP = [0x48, 0x89, 0xe5];
/** `mov $15, %rax; syscall` */
const SIGRETURN = [0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05];
const WITHIN_SIGRETURN = [0, 7, 9];
/** `mov %rsp, %rbp` in both encodings, and the `lea n(%rsp), %rbp` of Go. */
const SET_RBP = [MOV_RSP_TO_RBP, [0x48, 0x8b, 0xec], [0x48, 0x8d, 0x6c, 0x24], [0x48, 0x8d, 0xac, 0x24]];
/** `sub $n, %rsp`, the `add $-128, %rsp` that is shorter, and `and $-n, %rsp`. */
const RESERVE_STACK = [
  [0x48, 0x83, 0xec],
  [0x48, 0x81, 0xec],
  [0x48, 0x83, 0xc4, 0x80],
  [0x48, 0x83, 0xe4],
];
const ALIGN_STACK = [0x48, 0x83, 0xe4, 0xf0];
/** The `mov $SYS_clone, %eax` of `runtime.clone`, and the `cpuid; cmp` of `runtime.rt0_go`. */
const GO_THREAD_START = [
  [0xb8, 56, 0, 0, 0],
  [0x0f, 0xa2, 0x83],
  [0x0f, 0xa2, 0x89],
];
/** `xor %ebp, %ebp` and `xor %rbp, %rbp` end in these. */
const CLEAR_RBP = [[0x31, 0xed]];

const CALL_DIRECT = 0xe8;
const CALL_DIRECT_SIZE = 5;
const CALL_INDIRECT = 0xff;
const MAX_CALL_SIZE = 7;

const STUB_SIZE = 16;
/** Where a lazy stub has pushed its index and jumps to the table's head: with `endbr64` in front, and without. */
const AFTER_STUB_PUSH = [9, 11];

const afterPushes = (count: number) => createFrameRules([RSP, 8 + 8 * count], RIP, [[RIP, -8]]);
const atEntry = afterPushes(0);

export const x86_64: Architecture = {
  wordSize: 8,
  stackPointer: RSP,
  framePointer: RBP,
  programCounter: RIP,
  linkRegister: undefined,
  perfBits: [0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8],
  addressWidths: [64],

  afterEntry: Array.from({ length: CALLEE_SAVED + 1 }, (_, count) => afterPushes(count)),
  inFrame: createFrameRules([RBP, 16], RIP, [
    [RIP, -8],
    [RBP, -16],
  ]),
  inSignalReturn: createFrameRules(
    [RSP, 0],
    RIP,
    SIGNAL_CONTEXT.map((register, index) => [register, SIGNAL_CONTEXT_OFFSET + 8 * index]),
    true,
  ),

  isSignalReturn: (code, address) =>
    WITHIN_SIGRETURN.some((offset) => matches(code(address - offset, SIGRETURN.length), 0, SIGRETURN)),

  getStubRules(code, address, tableStart) {
    const offset = address - tableStart;
    // The head of a lazy table is entered with the index pushed, and pushes one word more.
    if (offset < STUB_SIZE && matches(code(tableStart, 2), 0, PUSH_FROM_GOT)) return afterPushes(offset === 0 ? 1 : 2);
    return AFTER_STUB_PUSH.includes(offset % STUB_SIZE) ? afterPushes(1) : atEntry;
  },

  getPrologueOrEpilogueRules(code, address) {
    const bytes = code(address - 1, 1 + ENDBR64.length);
    if (matches(bytes, 0, PUSH_RBP) && matches(bytes, 1, MOV_RSP_TO_RBP)) return afterPushes(1);
    const opensFrame = matches(bytes, 1, PUSH_RBP) && matches(bytes, 2, MOV_RSP_TO_RBP);
    const leaves = matches(bytes, 1, RET) || TAIL_CALLS.some((pattern) => matches(bytes, 0, pattern));
    return opensFrame || leaves || matches(bytes, 1, ENDBR64) ? atEntry : undefined;
  },

  findRulesByReturnPaths,

  findCallBefore(code, address) {
    const bytes = code(address - MAX_CALL_SIZE, MAX_CALL_SIZE);
    if (bytes.length < MAX_CALL_SIZE) return undefined;
    if (bytes[MAX_CALL_SIZE - CALL_DIRECT_SIZE] === CALL_DIRECT) {
      return address + new ByteReader(bytes).seek(MAX_CALL_SIZE - 4).i32();
    }
    for (let at = 0; at < MAX_CALL_SIZE - 1; at++) {
      if (bytes[at] === CALL_INDIRECT && getIndirectCallSize(bytes[at + 1]!, bytes[at + 2]) === MAX_CALL_SIZE - at) {
        return "indirect";
      }
    }
    return undefined;
  },

  findLastFrameSetUp: (bytes) => findLastMatch(bytes, SET_RBP),
  findLastStackSetUp: (bytes) => findLastMatch(bytes, [...SET_RBP, ...RESERVE_STACK]),
  loadsStackPointer: (bytes) => bytes.some((_, offset) => isStackPointerLoad(bytes, offset)),
  startsGoThread: (bytes) => findLastMatch(bytes, GO_THREAD_START) >= 0,
  clearsFramePointer: (bytes) => findLastMatch(bytes, CLEAR_RBP) >= 0,
};

/** `mov %reg, %rsp`, `mov operand, %rsp` or `and $-16, %rsp`: a REX.W prefix, the opcode, and %rsp in the ModRM byte. */
function isStackPointerLoad(bytes: Uint8Array, offset: number): boolean {
  const [prefix, opcode, modRm] = [bytes[offset], bytes[offset + 1], bytes[offset + 2] ?? 0];
  if (opcode === 0x89) return (prefix === 0x48 || prefix === 0x4c) && (modRm & 0xc7) === 0xc4;
  if (opcode === 0x8b) return (prefix === 0x48 || prefix === 0x49) && (modRm & 0x38) === 0x20;
  return opcode === 0x83 && matches(bytes, offset, ALIGN_STACK);
}

/** The size of `call *operand` from its opcode on, or 0 if the ModRM byte makes it another instruction. */
function getIndirectCallSize(modRm: number, sib = 0): number {
  const mode = modRm >> 6;
  if (((modRm >> 3) & 7) !== 2) return 0;
  if (mode === 3) return 2;
  const hasSib = (modRm & 7) === 4;
  const hasNoBase = mode === 0 && ((hasSib ? sib : modRm) & 7) === 5;
  const displacement = mode === 2 || hasNoBase ? 4 : mode;
  return 2 + Number(hasSib) + displacement;
}

export function matches(bytes: Uint8Array, at: number, pattern: Pattern): boolean {
  return pattern.every((byte, index) => bytes[at + index] === byte);
}

export function findLastMatch(bytes: Uint8Array, patterns: readonly Pattern[]): number {
  let last = -1;
  for (const pattern of patterns) {
    // The last byte is the rarest, so the search goes by it.
    const tail = pattern.length - 1;
    let at = bytes.length;
    do at = bytes.lastIndexOf(pattern[tail]!, at - 1);
    while (at - tail > last && !matches(bytes, at - tail, pattern));
    last = Math.max(last, at - tail);
  }
  return last;
}
