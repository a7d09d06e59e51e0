import type { ByteWriter } from "@perfloom/bytes";

export interface LineRow {
  /** From the start of the code, ascending. */
  readonly offset: number;
  readonly file: string;
  readonly line: number;
}

/** The code that the sections describe. */
export interface DescribedCode {
  readonly address: number;
  readonly size: number;
  readonly addressSize: number;
}

const DWARF_VERSION = 4;
const TAG_COMPILE_UNIT = 0x11;
const Attribute = { name: 0x03, stmtList: 0x10, lowPc: 0x11, highPc: 0x12 };
const Form = { addr: 0x01, data4: 0x06, string: 0x08, secOffset: 0x17 };
const Opcode = { extended: 0, copy: 1, advancePc: 2, advanceLine: 3, setFile: 4 };
const Extended = { endSequence: 1, setAddress: 2 };
/** How many operands each standard opcode takes. */
const OPERAND_COUNTS = Uint8Array.of(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);

/** One abbreviation, numbered 1: a unit with no children. */
const ABBREVIATIONS = Uint8Array.from(
  [
    [1, TAG_COMPILE_UNIT, 0],
    [Attribute.name, Form.string],
    [Attribute.stmtList, Form.secOffset],
    [Attribute.lowPc, Form.addr],
    [Attribute.highPc, Form.data4],
    [0, 0, 0],
  ].flat(),
);

/** Writes the least DWARF from which `addr2line`, `objdump` and libdw give one function's lines. */
export class DebugSectionWriter {
  readonly #writer: ByteWriter;
  readonly #code: DescribedCode;
  readonly #rows: readonly LineRow[];

  constructor(writer: ByteWriter, code: DescribedCode, rows: readonly LineRow[]) {
    this.#writer = writer;
    this.#code = code;
    this.#rows = rows;
  }

  abbreviations(): void {
    this.#writer.bytes(ABBREVIATIONS);
  }

  info(): void {
    const { address, size, addressSize } = this.#code;
    this.#withLength((writer) => {
      writer.u16(DWARF_VERSION).u32(0).u8(addressSize);
      writer.u8(1).cString(this.#rows[0]!.file).u32(0);
      this.#address(address).u32(size);
    });
  }

  addressRanges(): void {
    const { address, size, addressSize } = this.#code;
    this.#withLength((writer) => {
      writer.u16(2).u32(0).u8(addressSize).u8(0).zeros(4);
      for (const value of [address, size, 0, 0]) this.#address(value);
    });
  }

  lines(): void {
    const fileNumbers = new Map<string, number>();
    for (const { file } of this.#rows) if (!fileNumbers.has(file)) fileNumbers.set(file, fileNumbers.size + 1);
    this.#withLength((writer) => {
      writer.u16(DWARF_VERSION);
      this.#withLength(() => this.#lineHeader(fileNumbers.keys()));
      this.#lineProgram(fileNumbers);
    });
  }

  #lineHeader(files: Iterable<string>): void {
    const writer = this.#writer;
    // Instructions of one byte and one operation, all of them statements.
    writer.u8(1).u8(1).u8(1);
    // The line base and range of special opcodes, which the program does not use.
    writer.u8(0).u8(1);
    writer.u8(OPERAND_COUNTS.length + 1).bytes(OPERAND_COUNTS);
    // No directories, and then each file with no directory, time or size.
    writer.u8(0);
    for (const file of files) writer.cString(file).zeros(3);
    writer.u8(0);
  }

  #lineProgram(fileNumbers: ReadonlyMap<string, number>): void {
    const writer = this.#writer;
    const { address, size, addressSize } = this.#code;
    writer.u8(Opcode.extended).u8(1 + addressSize);
    writer.u8(Extended.setAddress);
    this.#address(address);
    let previous = { offset: 0, file: this.#rows[0]!.file, line: 1 };
    for (const row of this.#rows) {
      if (row.file !== previous.file) writer.u8(Opcode.setFile).uleb(fileNumbers.get(row.file)!);
      writer.u8(Opcode.advancePc).uleb(row.offset - previous.offset);
      writer.u8(Opcode.advanceLine).sleb(row.line - previous.line);
      writer.u8(Opcode.copy);
      previous = row;
    }
    writer.u8(Opcode.advancePc).uleb(size - previous.offset);
    writer.u8(Opcode.extended).u8(1).u8(Extended.endSequence);
  }

  #address(value: number): ByteWriter {
    return this.#code.addressSize === 4 ? this.#writer.u32(value) : this.#writer.u64(value);
  }

  #withLength(write: (writer: ByteWriter) => void): void {
    const lengthAt = this.#writer.length;
    write(this.#writer.u32(0));
    this.#writer.setU32(lengthAt, this.#writer.length - lengthAt - 4);
  }
}
