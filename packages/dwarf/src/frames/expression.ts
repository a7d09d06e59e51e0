import { type ByteReader, PerfloomError } from "@perfloom/bytes";
import { createParseError } from "./errors.ts";

/** The frame that an expression looks at. Both methods give NaN for what is not known. */
export interface FrameState {
  register(register: number): number;
  /** The `size` bytes at an address. Eight bytes are given as a signed number. */
  memory(address: number, size: number): number;
}

// DW_OP_*
const DEREF = 0x06;
const CONST1U = 0x08;
const CONST1S = 0x09;
const CONST2U = 0x0a;
const CONST2S = 0x0b;
const CONST4U = 0x0c;
const CONST4S = 0x0d;
const CONST8U = 0x0e;
const CONST8S = 0x0f;
const CONSTU = 0x10;
const CONSTS = 0x11;
const DUP = 0x12;
const DROP = 0x13;
const OVER = 0x14;
const PICK = 0x15;
const SWAP = 0x16;
const ROT = 0x17;
const ABS = 0x19;
const NEG = 0x1f;
const NOT = 0x20;
const PLUS_UCONST = 0x23;
const BRA = 0x28;
const SKIP = 0x2f;
const LIT0 = 0x30;
const LIT31 = 0x4f;
const BREG0 = 0x70;
const BREG31 = 0x8f;
const BREGX = 0x92;
const DEREF_SIZE = 0x94;
const NOP = 0x96;

const WORD = 2 ** 32;
const high = (value: number) => Math.floor(value / WORD);

const BINARY_OPERATIONS: Readonly<Record<number, (a: number, b: number) => number>> = {
  26: /* and */ (a, b) => (high(a) & high(b)) * WORD + ((a & b) >>> 0),
  27: /* div */ (a, b) => Math.trunc(a / b),
  28: /* minus */ (a, b) => a - b,
  29: /* mod */ (a, b) => a % b,
  30: /* mul */ (a, b) => a * b,
  33: /* or */ (a, b) => (high(a) | high(b)) * WORD + ((a | b) >>> 0),
  34: /* plus */ (a, b) => a + b,
  36: /* shl */ (a, b) => a * 2 ** b,
  37: /* shr */ (a, b) => (a < 0 ? Number.NaN : Math.floor(a / 2 ** b)),
  38: /* shra */ (a, b) => Math.floor(a / 2 ** b),
  39: /* xor */ (a, b) => (high(a) ^ high(b)) * WORD + ((a ^ b) >>> 0),
  41: /* eq */ (a, b) => Number(a === b),
  42: /* ge */ (a, b) => Number(a >= b),
  43: /* gt */ (a, b) => Number(a > b),
  44: /* le */ (a, b) => Number(a <= b),
  45: /* lt */ (a, b) => Number(a < b),
  46: /* ne */ (a, b) => Number(a !== b),
};

/** Ends an expression that loops. Real ones take a dozen steps. */
const STEP_LIMIT = 256;

// One stack serves all evaluations. Asking for a register can start another, which goes on top.
const stack: number[] = [];
let floor = 0;

/** A DWARF expression in a call-frame rule. It computes with signed integers that a number holds exactly. */
export class FrameExpression {
  readonly #reader: ByteReader;
  readonly #start: number;
  readonly #addressSize: number;

  constructor(reader: ByteReader, addressSize: number) {
    this.#reader = reader;
    this.#start = reader.position;
    this.#addressSize = addressSize;
  }

  /** The result, or NaN if it is corrupt or needs what is not known. A register's rule starts with the `cfa`. */
  evaluate(frame: FrameState, cfa?: number): number {
    const reader = this.#reader;
    const outerPosition = reader.position;
    const outerFloor = floor;
    floor = stack.length;
    if (cfa !== undefined) stack.push(cfa);
    try {
      reader.position = this.#start;
      for (let steps = 0; reader.position < reader.end; steps++) {
        const result = this.#step(reader.u8(), frame);
        if (result === undefined ? steps > STEP_LIMIT : !Number.isSafeInteger(result)) return Number.NaN;
        if (result !== undefined) stack.push(result);
      }
      return pop();
    } catch (error) {
      if (error instanceof PerfloomError) return Number.NaN;
      throw error;
    } finally {
      while (stack.length > floor) stack.pop();
      floor = outerFloor;
      reader.position = outerPosition;
    }
  }

  /** Carries out one operation, and returns the value that it pushes, if any. */
  #step(opcode: number, frame: FrameState): number | undefined {
    const reader = this.#reader;
    if (opcode >= BREG0 && opcode <= BREG31) return reader.sleb() + frame.register(opcode - BREG0);
    if (opcode >= LIT0 && opcode <= LIT31) return opcode - LIT0;
    if (opcode >= CONST1U && opcode <= CONSTS) return readConstant(opcode, reader);
    switch (opcode) {
      case BREGX:
        return frame.register(reader.uleb()) + reader.sleb();
      case DEREF:
        return frame.memory(pop(), this.#addressSize);
      case DEREF_SIZE:
        return frame.memory(pop(), reader.u8());
      case PLUS_UCONST:
        return pop() + reader.uleb();
      case ABS:
        return Math.abs(pop());
      case NEG:
        return 0 - pop();
      case NOT:
        return -1 - pop();
      case DUP:
        return peek(0);
      case OVER:
        return peek(1);
      case PICK:
        return peek(reader.u8());
      case SWAP:
        return sinkTop(1);
      case ROT:
        return sinkTop(2);
      case DROP:
        pop();
        return undefined;
      case SKIP:
      case BRA: {
        const target = reader.i16() + reader.position;
        if (target < this.#start) throw createParseError("an expression jumps out of itself");
        if (opcode === SKIP || pop() !== 0) reader.seek(target);
        return undefined;
      }
      case NOP:
        return undefined;
      default: {
        const second = pop();
        return BINARY_OPERATIONS[opcode]?.(pop(), second) ?? Number.NaN;
      }
    }
  }
}

function readConstant(opcode: number, reader: ByteReader): number {
  switch (opcode) {
    case CONST1U:
      return reader.u8();
    case CONST1S:
      return reader.i8();
    case CONST2U:
      return reader.u16();
    case CONST2S:
      return reader.i16();
    case CONST4U:
      return reader.u32();
    case CONST4S:
      return reader.i32();
    case CONST8U:
    case CONST8S:
      return Number(reader.i64());
    default:
      return opcode === CONSTU ? reader.uleb() : reader.sleb();
  }
}

function peek(depth: number): number {
  if (stack.length - depth <= floor) throw createParseError("an expression lacks an operand");
  return stack[stack.length - 1 - depth]!;
}

function pop(): number {
  peek(0);
  return stack.pop()!;
}

/** Moves the top value down by `depth` positions, and pops the one that comes up. */
function sinkTop(depth: number): number {
  peek(depth);
  const top = stack.pop()!;
  stack.splice(stack.length - depth, 0, top);
  return stack.pop()!;
}
