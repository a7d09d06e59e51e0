import { type Address, type ByteReader, lastAtOrBelow, withRoom } from "@perfloom/bytes";
import { createParseError } from "./errors.ts";
import { checkAddressSize } from "./forms.ts";
import type { LineHeader } from "./line-header.ts";
import { RangeIndex } from "./range-index.ts";
import type { Unit } from "./unit.ts";

// Plain constants, as the loop that uses them runs before the optimizer has seen it.
const EXTENDED = 0;
const COPY = 1;
const ADVANCE_PC = 2;
const ADVANCE_LINE = 3;
const SET_FILE = 4;
const SET_COLUMN = 5;
const NEGATE_STATEMENT = 6;
const CONST_ADD_PC = 8;
const FIXED_ADVANCE_PC = 9;
const END_SEQUENCE = 1;
const SET_ADDRESS = 2;
const SET_DISCRIMINATOR = 4;
const LAST_OPCODE = 255;

/** A typical program spends more than this on each row that is kept. */
const BYTES_PER_ROW = 8;

const MIN_CAPACITY = 256;
const NO_ROWS: Int32Array = new Int32Array();

/** Rows for code that is contiguous. */
interface Sequence {
  readonly firstRow: number;
  readonly endRow: number;
  /** The address after its code. */
  readonly end: Address;
  addresses: Float64Array | undefined;
}

/** The rows of a line program. Of several at one address, only the last is kept. */
export class LineTable {
  /** To where each starts in the program. */
  readonly sequences: RangeIndex;
  files = NO_ROWS;
  lines = NO_ROWS;
  discriminators = NO_ROWS;
  #addresses = new Float64Array();
  #rowCount = 0;
  readonly #decoded = new Map<number, Sequence>();
  readonly #unit: Unit;
  #program: ByteReader | undefined;

  /**
   * Runs the program. If it is corrupt, the sequences before the parse error are kept.
   * Given the `sequences` of an earlier run, it runs each only when a lookup falls in it.
   */
  constructor(unit: Unit, sequences?: RangeIndex) {
    this.#unit = unit;
    this.sequences = sequences ?? new RangeIndex();
    if (!sequences && unit.lineHeader) unit.attempt("lines", () => this.#runAll(unit.lineHeader!));
  }

  get byteLength(): number {
    return this.#addresses.byteLength + 3 * this.lines.byteLength;
  }

  /**
   * The row for an address, or -1. Where a linker has folded identical functions into one, each
   * still has its sequence there, and the one that starts nearest to the declaration of `owner` is taken.
   */
  find(address: Address, owner?: { readonly line: number }): number {
    const candidates = this.sequences.findAll(address);
    if (candidates.length === 0) return -1;
    if (candidates.length > 1 && owner) {
      const getDistance = (position: number) => {
        const { firstRow } = this.#getSequence(position);
        return Math.abs(this.lines[firstRow]! - owner.line);
      };
      candidates.sort((a, b) => getDistance(a) - getDistance(b));
    }
    const sequence = this.#getSequence(candidates[0]!);
    sequence.addresses ??= this.#addresses.subarray(sequence.firstRow, sequence.endRow);
    return sequence.firstRow + lastAtOrBelow(sequence.addresses, address);
  }

  /** Where the rows from `start` up to `end` begin, in the sequence that holds `start`. */
  getRowStarts(start: Address, end: Address): Address[] {
    const position = this.sequences.find(start);
    if (position === undefined) return [];
    const { firstRow, endRow } = this.#getSequence(position);
    const addresses = this.#addresses.subarray(firstRow, endRow);
    return [...addresses.subarray(lastAtOrBelow(addresses, start - 1) + 1, lastAtOrBelow(addresses, end - 1) + 1)];
  }

  #readProgram({ programOffset, programSize }: LineHeader): ByteReader {
    this.#program ??= this.#unit.file.section("line").slice(programOffset, programSize);
    return this.#program;
  }

  #runAll(header: LineHeader): void {
    const reader = this.#readProgram(header);
    if (header.lineRange === 0) throw createParseError("the line range is 0");
    this.#reserve(Math.ceil(reader.end / BYTES_PER_ROW));
    while (reader.remaining > 0) {
      const { position } = reader;
      const sequence = this.#runSequence(reader, header);
      if (!sequence) continue;
      this.#decoded.set(position, sequence);
      this.sequences.add(this.#addresses[sequence.firstRow]!, sequence.end, position);
    }
    this.#program = undefined;
  }

  #getSequence(position: number): Sequence {
    let sequence = this.#decoded.get(position);
    if (!sequence) {
      const header = this.#unit.lineHeader;
      const run = () =>
        header ? this.#runSequence(this.#readProgram(header).seek(position >>> 0), header) : undefined;
      sequence = this.#unit.attempt("lines", run) ?? { firstRow: 0, endRow: 0, end: 0, addresses: undefined };
      this.#decoded.set(position, sequence);
    }
    return sequence;
  }

  /** Adds the rows of the sequence that `reader` stands at. Undefined if it has no code that the linker kept. */
  #runSequence(reader: ByteReader, header: LineHeader): Sequence | undefined {
    const firstRow = this.#rowCount;
    const { instructionSize, lineBase, lineRange, firstSpecialOpcode } = header;
    const constantAdvance = Math.floor((LAST_OPCODE - firstSpecialOpcode) / lineRange) * instructionSize;
    const { bytes, end } = reader;
    let { position } = reader;
    let row = firstRow - 1;
    let rowAddress = -1;
    let address = 0;
    let file = 1;
    let line = 1;
    let discriminator = 0;
    while (position < end) {
      const opcode = bytes[position++]!;
      if (opcode >= firstSpecialOpcode) {
        const special = opcode - firstSpecialOpcode;
        address += ((special / lineRange) | 0) * instructionSize;
        line += lineBase + (special % lineRange);
      } else if (opcode === SET_COLUMN) {
        while (bytes[position++]! >= 0x80);
        continue;
      } else if (opcode === NEGATE_STATEMENT) {
        continue;
      } else if (opcode !== COPY) {
        reader.position = position;
        if (opcode === ADVANCE_LINE) line += reader.sleb();
        else if (opcode === SET_FILE) file = reader.uleb();
        else if (opcode === ADVANCE_PC) address += reader.uleb() * instructionSize;
        else if (opcode === CONST_ADD_PC) address += constantAdvance;
        else if (opcode === FIXED_ADVANCE_PC) address += reader.u16();
        else if (opcode === EXTENDED) {
          const length = reader.uleb();
          const next = reader.position + length;
          const extended = length === 0 ? 0 : reader.u8();
          if (extended === SET_DISCRIMINATOR) discriminator = reader.uleb();
          else if (extended === SET_ADDRESS) address = reader.address(checkAddressSize(length - 1));
          reader.seek(next);
          if (extended === END_SEQUENCE) return this.#endSequence(firstRow, row + 1, address);
        } else {
          for (let count = header.operandCounts[opcode - 1]!; count > 0; count--) reader.skipLeb();
        }
        position = reader.position;
        continue;
      }

      if (address > rowAddress) {
        if (++row === this.lines.length) this.#reserve(row + 1);
        this.#addresses[row] = rowAddress = address;
      }
      this.files[row] = file;
      this.lines[row] = line;
      this.discriminators[row] = discriminator;
      discriminator = 0;
    }
    reader.position = end;
    if (row >= firstRow) throw createParseError("the last sequence has no end");
    return undefined;
  }

  #endSequence(firstRow: number, endRow: number, end: Address): Sequence | undefined {
    if (endRow === firstRow) return undefined;
    const start = this.#addresses[firstRow]!;
    if (end <= start || !this.#unit.isKept(start)) return undefined;
    this.#rowCount = endRow;
    return { firstRow, endRow, end, addresses: undefined };
  }

  #reserve(rowCount: number): void {
    const length = Math.max(rowCount, MIN_CAPACITY);
    this.#addresses = withRoom(this.#addresses, length);
    this.files = withRoom(this.files, length);
    this.lines = withRoom(this.lines, length);
    this.discriminators = withRoom(this.discriminators, length);
  }
}
