import type { Address, ByteReader } from "@perfloom/bytes";
import type { CommonEntry, FunctionEntry, Instructions } from "./entries.ts";
import { createParseError } from "./errors.ts";
import { FrameExpression } from "./expression.ts";
import { readPointer } from "./pointers.ts";
import type { CfaRule, FrameRow, RegisterRule } from "./types.ts";

// Three instructions (DW_CFA_*) keep their operand in their low six bits.
const OPERAND_BITS = 0x3f;
const ADVANCE_LOC = 0x40;
const OFFSET = 0x80;
const RESTORE = 0xc0;

const NOP = 0x00;
const SET_LOC = 0x01;
const ADVANCE_LOC1 = 0x02;
const ADVANCE_LOC2 = 0x03;
const ADVANCE_LOC4 = 0x04;
const OFFSET_EXTENDED = 0x05;
const RESTORE_EXTENDED = 0x06;
const UNDEFINED = 0x07;
const SAME_VALUE = 0x08;
const REGISTER = 0x09;
const REMEMBER_STATE = 0x0a;
const RESTORE_STATE = 0x0b;
const DEF_CFA = 0x0c;
const DEF_CFA_REGISTER = 0x0d;
const DEF_CFA_OFFSET = 0x0e;
const DEF_CFA_EXPRESSION = 0x0f;
const EXPRESSION = 0x10;
const OFFSET_EXTENDED_SF = 0x11;
const DEF_CFA_SF = 0x12;
const DEF_CFA_OFFSET_SF = 0x13;
const VAL_OFFSET = 0x14;
const VAL_OFFSET_SF = 0x15;
const VAL_EXPRESSION = 0x16;
const AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c;
const AARCH64_NEGATE_RA_STATE = 0x2d;
const GNU_ARGS_SIZE = 0x2e;
const GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f;

/** Higher numbers are vector and system registers, which no caller is found by. Their register rules are dropped. */
const REGISTER_LIMIT = 128;
const REMEMBERED_LIMIT = 1024;

interface State {
  cfaRegister: number | undefined;
  cfaOffset: number;
  cfaExpression: FrameExpression | undefined;
  registers: (RegisterRule | undefined)[];
  isSigned: boolean;
}

/** Runs a function's call-frame instructions up to `address`, which the entry must cover. */
export function computeRow(entry: FunctionEntry, address: Address): FrameRow {
  return new Interpreter(entry).computeRow(address);
}

class Interpreter {
  readonly #entry: FunctionEntry;
  readonly #common: CommonEntry;
  readonly #remembered: State[] = [];
  #state: State = { cfaRegister: undefined, cfaOffset: 0, cfaExpression: undefined, registers: [], isSigned: false };
  /** The register rules that the CIE set, which `restore` goes back to. */
  #initial: State["registers"] = [];
  #location: Address;

  constructor(entry: FunctionEntry) {
    this.#entry = entry;
    this.#common = entry.common;
    this.#location = entry.start;
  }

  computeRow(address: Address): FrameRow {
    this.#run(this.#common.instructions, address);
    this.#initial = this.#state.registers.slice();
    const end = this.#run(this.#entry.instructions, address);
    return {
      start: this.#location,
      end: Math.min(end, this.#entry.end),
      cfa: this.#cfa(),
      registers: this.#state.registers,
      returnAddressRegister: this.#common.returnAddressRegister,
      isSignalFrame: this.#common.isSignalFrame,
      isReturnAddressSigned: this.#state.isSigned,
    };
  }

  #cfa(): CfaRule {
    const { cfaRegister, cfaOffset, cfaExpression } = this.#state;
    if (cfaExpression) return { kind: "expression", expression: cfaExpression };
    if (cfaRegister === undefined) throw createParseError("a function has no rule for its frame address");
    return { kind: "register", register: cfaRegister, offset: cfaOffset };
  }

  /** Stops before the first row beyond `address`, and returns where that row starts. */
  #run({ reader, position, origin }: Instructions, address: Address): Address {
    const { codeAlignment, pointerEncoding, addressSize } = this.#common;
    reader.position = position;
    while (reader.position < reader.end) {
      const opcode = reader.u8();
      let next = this.#location;
      if (opcode >= RESTORE) this.#restore(opcode & OPERAND_BITS);
      else if (opcode >= OFFSET) this.#setOffset("at-offset", opcode & OPERAND_BITS, reader.uleb());
      else if (opcode >= ADVANCE_LOC) next += (opcode & OPERAND_BITS) * codeAlignment;
      else if (opcode > ADVANCE_LOC4) this.#change(opcode, reader);
      else if (opcode === ADVANCE_LOC1) next += reader.u8() * codeAlignment;
      else if (opcode === ADVANCE_LOC2) next += reader.u16() * codeAlignment;
      else if (opcode === ADVANCE_LOC4) next += reader.u32() * codeAlignment;
      else if (opcode === SET_LOC) next = readPointer(reader, pointerEncoding, addressSize, origin);
      else if (opcode === NOP) continue;
      if (next > address) return next;
      this.#location = next;
    }
    return this.#entry.end;
  }

  #change(opcode: number, reader: ByteReader): void {
    const state = this.#state;
    switch (opcode) {
      case DEF_CFA_OFFSET:
        state.cfaOffset = reader.uleb();
        break;
      case DEF_CFA_OFFSET_SF:
        state.cfaOffset = reader.sleb() * this.#common.dataAlignment;
        break;
      case DEF_CFA:
      case DEF_CFA_SF:
      case DEF_CFA_REGISTER:
        state.cfaExpression = undefined;
        state.cfaRegister = reader.uleb();
        if (opcode !== DEF_CFA_REGISTER) this.#change(opcode === DEF_CFA ? DEF_CFA_OFFSET : DEF_CFA_OFFSET_SF, reader);
        break;
      case DEF_CFA_EXPRESSION:
        state.cfaExpression = this.#expression(reader);
        break;
      case REMEMBER_STATE:
        if (this.#remembered.length === REMEMBERED_LIMIT)
          throw createParseError("a function remembers too many states");
        this.#remembered.push({ ...state, registers: state.registers.slice() });
        break;
      case RESTORE_STATE:
        if (this.#remembered.length === 0)
          throw createParseError("a function restores a state that it did not remember");
        this.#state = this.#remembered.pop()!;
        break;
      case AARCH64_NEGATE_RA_STATE:
      case AARCH64_NEGATE_RA_STATE_WITH_PC:
        state.isSigned = !state.isSigned;
        break;
      case GNU_ARGS_SIZE:
        reader.skipLeb();
        break;
      default:
        this.#changeRegister(opcode, reader.uleb(), reader);
    }
  }

  #changeRegister(opcode: number, register: number, reader: ByteReader): void {
    switch (opcode) {
      case OFFSET_EXTENDED:
      case VAL_OFFSET:
        this.#setOffset(opcode === VAL_OFFSET ? "is-offset" : "at-offset", register, reader.uleb());
        break;
      case OFFSET_EXTENDED_SF:
      case VAL_OFFSET_SF:
        this.#setOffset(opcode === VAL_OFFSET_SF ? "is-offset" : "at-offset", register, reader.sleb());
        break;
      case GNU_NEGATIVE_OFFSET_EXTENDED:
        this.#setOffset("at-offset", register, -reader.uleb());
        break;
      case RESTORE_EXTENDED:
        this.#restore(register);
        break;
      case UNDEFINED:
      case SAME_VALUE:
        this.#set(register, { kind: opcode === UNDEFINED ? "undefined" : "same" });
        break;
      case REGISTER:
        this.#set(register, { kind: "in-register", register: reader.uleb() });
        break;
      case EXPRESSION:
      case VAL_EXPRESSION: {
        const kind = opcode === EXPRESSION ? "at-expression" : "is-expression";
        this.#set(register, { kind, expression: this.#expression(reader) });
        break;
      }
      default:
        throw createParseError(`instruction 0x${opcode.toString(16)} is unknown`);
    }
  }

  #expression(reader: ByteReader): FrameExpression {
    return new FrameExpression(reader.take(reader.uleb()), this.#common.addressSize);
  }

  #setOffset(kind: "at-offset" | "is-offset", register: number, factor: number): void {
    // Adding 0 turns the -0 of a zero factor into 0.
    this.#set(register, { kind, offset: factor * this.#common.dataAlignment + 0 });
  }

  #restore(register: number): void {
    this.#set(register, this.#initial[register]);
  }

  #set(register: number, rule: RegisterRule | undefined): void {
    if (register < REGISTER_LIMIT) this.#state.registers[register] = rule;
  }
}
