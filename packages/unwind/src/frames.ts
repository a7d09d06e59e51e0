import { highHalf, lowHalf, readAddress } from "@perfloom/bytes";
import type { FrameExpression, FrameState } from "@perfloom/dwarf";
import type { Architecture } from "./architecture.ts";
import { NONE, type UnwindRule } from "./rule.ts";
import type { Site } from "./sites.ts";
import type { StackSample } from "./types.ts";

/** The kernel copies under 64 KiB, and every frame but the leaf takes 8 bytes or more. */
export const DEPTH_LIMIT = 8192;
/** perf stores every register in 64 bits. */
const REGISTER_SIZE = 8;
/** An offset that is on some other stack. */
export const FAR = 2 ** 29;

/** Bounds the work that corrupt CFI can cause in one step. */
const EXPRESSIONS_PER_STEP = 16;

/**
 * The frames of the sample being unwound, numbered from the leaf. Stack positions are offsets
 * from the sampled stack pointer, which keeps them small integers.
 *
 * A step restores no registers: it only notes its rule and CFA. Few steps need a register other than
 * the stack pointer, and those look back through the notes for the frame that saved it.
 */
export class Frames implements FrameState {
  readonly wordSize: number;
  readonly sites: Site[] = [];
  readonly rules: UnwindRule[] = [];
  readonly cfas = new Int32Array(DEPTH_LIMIT);
  readonly stackPointers = new Int32Array(DEPTH_LIMIT + 1);
  /** Whether something was needed from beyond the end of the stack dump. */
  isDumpExhausted = false;

  readonly #architecture: Architecture;
  #sample!: StackSample;
  #mask: bigint | undefined;
  /** Where each register is among the sample's, in bytes; `NONE` if it was not recorded. */
  #registerOffsets: number[] = [];
  #stackStart = 0;
  #slotBias = 0;
  #expressionFrame = 0;
  #expressionsLeft = 0;

  constructor(architecture: Architecture) {
    this.#architecture = architecture;
    this.wordSize = architecture.wordSize;
  }

  begin(sample: StackSample): void {
    this.#sample = sample;
    this.isDumpExhausted = false;
    if (sample.registerMask !== this.#mask) {
      this.#mask = sample.registerMask;
      this.#registerOffsets = this.#architecture.perfBits.map((bit) => getPackedOffset(sample.registerMask, bit));
    }
    this.#stackStart = this.#sampled(this.#architecture.stackPointer);
    this.#slotBias = (this.#stackStart - sample.stackOffset) | 0;
  }

  /** The byte in the sample's view of a sampled register, or `NONE`. */
  getRegisterPosition(register: number): number {
    const offset = this.#registerOffsets[register] ?? NONE;
    return offset === NONE ? NONE : this.#sample.registersOffset + offset;
  }

  /** The byte in the sample's view of a stack offset, or `NONE`. */
  getStackPosition(offset: number, size: number = this.wordSize): number {
    if (offset >= 0 && offset + size <= this.#sample.stackSize) return this.#sample.stackOffset + offset;
    if (offset >= 0) this.isDumpExhausted = true;
    return NONE;
  }

  /** The low bits of the run-time address that a byte of the stack dump came from. */
  getSlotAddress(position: number): number {
    return (position + this.#slotBias) | 0;
  }

  /** The offset of a run-time address; `NONE` if it is not known. */
  getStackOffset(address: number): number {
    const offset = address - this.#stackStart;
    if (Number.isNaN(offset)) return NONE;
    return Math.abs(offset) < FAR ? offset | 0 : FAR;
  }

  /** The word at an offset; NaN if it is outside the stack dump. */
  readWord(offset: number): number {
    return this.#readWordInView(this.getStackPosition(offset));
  }

  /** The offset of a frame's CFA by a rule that takes more than the stack pointer, or `NONE`. */
  computeCfa(frame: number, { rules: { cfa } }: UnwindRule): number {
    this.#expressionsLeft = EXPRESSIONS_PER_STEP;
    if (cfa.kind === "expression") return this.getStackOffset(this.#evaluate(cfa.expression, frame));
    return this.getStackOffset(this.#getRegisterValue(frame, cfa.register) + cfa.offset);
  }

  /** A register's value in a frame; NaN if it is lost. */
  getRegisterValue(frame: number, register: number): number {
    this.#expressionsLeft = EXPRESSIONS_PER_STEP;
    return this.#getRegisterValue(frame, register);
  }

  /** A register's value in the caller of `frame`, whose rule and CFA are noted. */
  restore(frame: number, register: number): number {
    this.#expressionsLeft = EXPRESSIONS_PER_STEP;
    return this.#restore(frame, register);
  }

  register(register: number): number {
    return this.#getRegisterValue(this.#expressionFrame, register);
  }

  memory(address: number, size: number): number {
    const { view, littleEndian } = this.#sample;
    const at = this.getStackPosition(this.getStackOffset(address), size);
    if (at === NONE) return Number.NaN;
    if (size === 1) return view.getUint8(at);
    if (size === 2) return view.getUint16(at, littleEndian);
    if (size === 4) return view.getUint32(at, littleEndian);
    if (size !== 8) return Number.NaN;
    return (highHalf(view, at, littleEndian) | 0) * 2 ** 32 + lowHalf(view, at, littleEndian);
  }

  #getRegisterValue(frame: number, register: number): number {
    if (register === this.#architecture.stackPointer) return this.#addressOf(this.stackPointers[frame]!);
    if (register === this.#architecture.programCounter) return this.sites[frame]!.programCounter;
    return this.#restore(frame - 1, register);
  }

  #restore(callee: number, requested: number): number {
    let register = requested;
    for (let frame = callee; frame >= 0; frame--) {
      const rule = this.rules[frame]!.rules.registers[register];
      const cfa = this.cfas[frame]!;
      switch (rule?.kind) {
        case "at-offset":
          // An epilogue's CFI goes on naming slots that it has popped, so the register holds the value again.
          if (cfa + rule.offset < 0) break;
          return this.readWord(cfa + rule.offset);
        case "is-offset":
          return this.#addressOf(cfa) + rule.offset;
        case "in-register":
          register = rule.register;
          if (register === this.#architecture.stackPointer) return this.#getRegisterValue(frame, register);
          break;
        case "at-expression": {
          const slot = this.getStackOffset(this.#evaluate(rule.expression, frame, this.#addressOf(cfa)));
          // gcc finds a realigned frame's saved rbp through rbp itself, even once it has been popped.
          if (this.#isStale(frame, slot)) break;
          return this.readWord(slot);
        }
        case "is-expression":
          return this.#evaluate(rule.expression, frame, this.#addressOf(cfa));
        case "undefined":
          return Number.NaN;
      }
    }
    return this.#sampled(register);
  }

  /** Whether a slot lies outside the frame that an interrupted function is said to have saved it in. */
  #isStale(frame: number, slot: number): boolean {
    if (this.sites[frame]!.isReturn || this.rules[frame]!.isSignalFrame) return false;
    return slot < this.stackPointers[frame]! || slot >= this.cfas[frame]!;
  }

  #evaluate(expression: FrameExpression, frame: number, cfa?: number): number {
    if (this.#expressionsLeft-- <= 0) return Number.NaN;
    const outerFrame = this.#expressionFrame;
    this.#expressionFrame = frame;
    const result = expression.evaluate(this, cfa);
    this.#expressionFrame = outerFrame;
    return result;
  }

  #addressOf(offset: number): number {
    return offset >= FAR ? Number.NaN : this.#stackStart + offset;
  }

  #sampled(register: number): number {
    return this.#readWordInView(this.getRegisterPosition(register));
  }

  #readWordInView(at: number): number {
    if (at === NONE) return Number.NaN;
    const { view, littleEndian } = this.#sample;
    return this.wordSize === 4 ? view.getUint32(at, littleEndian) : readAddress(view, at, littleEndian);
  }
}

/** Registers are packed in the order of their bits. */
function getPackedOffset(mask: bigint, bit: number): number {
  const bits = [...mask.toString(2)].reverse();
  return bits[bit] === "1" ? REGISTER_SIZE * bits.slice(0, bit).filter((digit) => digit === "1").length : NONE;
}
