import { createView, highHalf } from "@perfloom/bytes";
import { BRANCH_ENTRY_SIZE, ReadFormat, SampleField } from "@perfloom/records";
import { bitFieldShift } from "../format/codec.ts";
import { readU64 } from "../format/framing.ts";
import { BRANCH_FLAG_WIDTHS, type SampleLayout } from "../format/sample-layout.ts";
import { NO_BYTES } from "./chunks.ts";

const { READ, CALLCHAIN, RAW, BRANCH_STACK, REGS_USER, STACK_USER, REGS_INTR, AUX } = SampleField;

/** The fields after the branch stack, which most samples do without. */
const FROM_REGISTERS_ON = -REGS_USER & ~SampleField.IDENTIFIER;

/** Past the end of any record. */
const OVERRUN = 2 ** 30;

/** Finds the parts of a sample whose size varies. No count in it is trusted. */
export class SampleParts {
  bytes = NO_BYTES;
  view = createView(NO_BYTES);
  readonly littleEndian: boolean;
  start = 0;
  end = 0;

  readOffset = 0;
  readCount = 0;
  callchainAt = 0;
  callchainLength = 0;
  rawOffset = 0;
  rawSize = 0;
  /** -1 where the sample lacks that part. */
  branchIndexOffset = -1;
  branchCountersOffset = -1;
  branchesAt = 0;
  branchCount = 0;
  registersAbi = 0;
  registersAt = 0;
  registerCount = 0;
  stackAt = 0;
  stackSize = 0;
  /** Where the fields after the user stack start. */
  tailOffset = 0;

  constructor(littleEndian: boolean) {
    this.littleEndian = littleEndian;
  }

  get branchIndex(): number {
    if (this.branchIndexOffset < 0 || highHalf(this.view, this.branchIndexOffset, this.littleEndian) === 0xffffffff)
      return -1;
    return readU64(this.view, this.branchIndexOffset, this.littleEndian);
  }

  branchFlags(entry: number): number {
    const offset = this.branchesAt + entry * BRANCH_ENTRY_SIZE + 16;
    // In either byte order, the first four bytes hold the first 32 bits of fields.
    const word = this.view.getInt32(offset, this.littleEndian);
    return this.littleEndian ? word & KNOWN_FLAGS : mirrorFlags(word);
  }

  /** Locates the parts of the sample from `start` to `end`, and returns whether they fit in it. */
  locate(layout: SampleLayout): boolean {
    const { fields } = layout;
    let offset = this.start + layout.sample.end;
    if (fields & READ) {
      const grouped = layout.readFormat & ReadFormat.GROUP;
      this.readOffset = offset;
      this.readCount = grouped ? this.#count(offset) : 1;
      offset += (grouped ? 8 : 0) + layout.readTimesSize + this.readCount * layout.readValueSize;
    }
    this.callchainLength = 0;
    if (fields & CALLCHAIN) {
      this.callchainLength = this.#count(offset);
      this.callchainAt = offset + 8;
      offset += 8 + 8 * this.callchainLength;
    }
    if (fields & RAW) {
      this.rawSize =
        offset + 4 <= this.end ? Math.min(this.view.getUint32(offset, this.littleEndian), TOO_MANY) : TOO_MANY;
      this.rawOffset = offset + 4;
      offset += 4 + this.rawSize;
    }
    if (fields & BRANCH_STACK) return this.#locateFromBranches(layout, offset);
    this.branchCount = 0;
    this.branchIndexOffset = -1;
    if (fields & FROM_REGISTERS_ON) return this.#locateFromRegisters(layout, offset) <= this.end;
    this.registersAbi = this.registerCount = this.stackSize = 0;
    this.tailOffset = offset;
    return offset <= this.end;
  }

  /**
   * The attr does not settle what a branch stack holds. Kernels leave the index out when there is
   * no stack, and add counters if any member of the group asks for them. The sample's size tells.
   */
  #locateFromBranches(layout: SampleLayout, offset: number): boolean {
    const { hasBranchIndex, hasBranchCounters } = layout;
    this.branchCount = this.#count(offset);
    if (this.#tryBranches(layout, offset, hasBranchIndex, hasBranchCounters) === this.end) return true;
    if (this.#tryBranches(layout, offset, hasBranchIndex && this.branchCount > 0, !hasBranchCounters) === this.end)
      return true;
    return this.#tryBranches(layout, offset, hasBranchIndex, hasBranchCounters) <= this.end;
  }

  #tryBranches(layout: SampleLayout, countOffset: number, withIndex: boolean, withCounters: boolean): number {
    this.branchIndexOffset = withIndex ? countOffset + 8 : -1;
    this.branchesAt = countOffset + (withIndex ? 16 : 8);
    const entriesEnd = this.branchesAt + this.branchCount * BRANCH_ENTRY_SIZE;
    this.branchCountersOffset = withCounters ? entriesEnd : -1;
    return this.#locateFromRegisters(layout, entriesEnd + (withCounters ? 8 * this.branchCount : 0));
  }

  /** Returns where the known fields end. */
  #locateFromRegisters(layout: SampleLayout, from: number): number {
    const { fields } = layout;
    let offset = from;
    this.registersAbi = this.registerCount = this.stackSize = 0;
    if (fields & REGS_USER) {
      this.registersAbi = this.#count(offset);
      this.registerCount = this.registersAbi === 0 ? 0 : layout.userRegisterCount;
      this.registersAt = offset + 8;
      offset += 8 + 8 * this.registerCount;
    }
    if (fields & STACK_USER) {
      const size = this.#count(offset);
      this.stackAt = offset += 8;
      if (size > 0) {
        this.stackSize = this.#count(offset + size);
        if (this.stackSize > size) return OVERRUN;
        offset += size + 8;
      }
    }
    this.tailOffset = offset;
    offset += layout.bytesAfterStack;
    if (fields & REGS_INTR) offset += this.#count(offset) === 0 ? 8 : 8 + 8 * layout.interruptRegisterCount;
    offset += layout.bytesBeforeAux;
    return fields & AUX ? offset + 8 + this.#count(offset) : offset;
  }

  /** The 64-bit count at `offset`, or one that cannot fit if it is out of bounds itself. */
  #count(offset: number): number {
    return offset + 8 > this.end ? TOO_MANY : Math.min(readU64(this.view, offset, this.littleEndian), TOO_MANY) | 0;
  }
}

/** More than a sample can hold of anything, yet small enough to keep sums in 32 bits. */
const TOO_MANY = 2 ** 20;

/** All flags but the privilege level, which does not lie within the first 32 bits. */
const KNOWN_FLAGS = 2 ** 30 - 1;
const FLAG_WIDTHS = Object.values(BRANCH_FLAG_WIDTHS).slice(0, -1);

/** Moves the fields in the upper half of a big-endian word to their little-endian positions. */
function mirrorFlags(word: number): number {
  let flags = 0;
  let position = 0;
  for (const width of FLAG_WIDTHS) {
    flags |= ((word >>> (bitFieldShift(position, width, false) - 32)) & ((1 << width) - 1)) << position;
    position += width;
  }
  return flags;
}
