import { type Architecture, createFrameRules } from "./architecture.ts";
import { findLastMatch, matches, x86_64 } from "./x86-64.ts";

const [EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP] = [0, 1, 2, 3, 4, 5, 6, 7, 8] as const;
const CALLEE_SAVED = 4;

/** In `struct sigcontext`, by byte offset. */
const SIGNAL_CONTEXT: (readonly [register: number, offset: number])[] = [
  ...[EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX].map((register, index) => [register, 16 + 4 * index] as const),
  [EIP, 56],
];
/** After the return address: three arguments, a `siginfo_t`, and the head of a `ucontext_t`. */
const SIGNAL_CONTEXT_OFFSET = 12 + 128 + 20;
/** `mov $173, %eax; int $0x80` */
const RT_SIGRETURN = [0xb8, 173, 0, 0, 0, 0xcd, 0x80];
const WITHIN_SIGRETURN = [0, 5, 7];

const RET = [0xc3];
const PUSH_EBP = [0x55];
const MOV_ESP_TO_EBP = [0x89, 0xe5];
const SET_EBP = [MOV_ESP_TO_EBP, [0x8b, 0xec]];
/** `sub $n, %esp` and `and $-n, %esp`. */
const RESERVE_STACK = [
  [0x83, 0xec],
  [0x81, 0xec],
  [0x83, 0xe4],
];
const STUB_SIZE = 16;
const AFTER_STUB_PUSH = 11;

const afterPushes = (count: number) => createFrameRules([ESP, 4 + 4 * count], EIP, [[EIP, -4]]);
const atEntry = afterPushes(0);

/** 32-bit x86, which encodes calls and the clearing of the frame pointer as x86-64 does. */
export const i386: Architecture = {
  wordSize: 4,
  stackPointer: ESP,
  framePointer: EBP,
  programCounter: EIP,
  linkRegister: undefined,
  perfBits: [0, 2, 3, 1, 7, 6, 4, 5, 8],
  addressWidths: [64],

  afterEntry: Array.from({ length: CALLEE_SAVED + 1 }, (_, count) => afterPushes(count)),
  inFrame: createFrameRules([EBP, 8], EIP, [
    [EIP, -4],
    [EBP, -8],
  ]),
  inSignalReturn: createFrameRules(
    [ESP, 0],
    EIP,
    SIGNAL_CONTEXT.map(([register, offset]) => [register, SIGNAL_CONTEXT_OFFSET + offset]),
    true,
  ),

  isSignalReturn: (code, address) =>
    WITHIN_SIGRETURN.some((offset) => matches(code(address - offset, RT_SIGRETURN.length), 0, RT_SIGRETURN)),

  getStubRules(code, address, tableStart) {
    const offset = address - tableStart;
    // The head of a lazy table starts with `push operand`.
    const [opcode, modRm = 0] = code(tableStart, 2);
    if (offset < STUB_SIZE && opcode === 0xff && (modRm & 0x38) === 0x30) return afterPushes(offset === 0 ? 1 : 2);
    return offset % STUB_SIZE === AFTER_STUB_PUSH ? afterPushes(1) : atEntry;
  },

  getPrologueOrEpilogueRules(code, address) {
    const bytes = code(address - 1, 4);
    if (matches(bytes, 0, PUSH_EBP) && matches(bytes, 1, MOV_ESP_TO_EBP)) return afterPushes(1);
    const opensFrame = matches(bytes, 1, PUSH_EBP) && matches(bytes, 2, MOV_ESP_TO_EBP);
    return opensFrame || matches(bytes, 1, RET) ? atEntry : undefined;
  },

  findCallBefore: x86_64.findCallBefore,
  findLastFrameSetUp: (bytes) => findLastMatch(bytes, SET_EBP),
  findLastStackSetUp: (bytes) => findLastMatch(bytes, [...SET_EBP, ...RESERVE_STACK]),
  loadsStackPointer: (bytes) => bytes.some((opcode, offset) => isStackPointerLoad(opcode, bytes[offset + 1] ?? 0)),
  startsGoThread: () => false,
  clearsFramePointer: x86_64.clearsFramePointer,
};

/** `mov %reg, %esp` or `mov operand, %esp`. */
function isStackPointerLoad(opcode: number, modRm: number): boolean {
  return (opcode === 0x89 && (modRm & 0xc7) === 0xc4) || (opcode === 0x8b && (modRm & 0x38) === 0x20);
}
