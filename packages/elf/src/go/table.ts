// The layouts are those of `_func` and `inlinedCall` in Go's runtime package.
import { type Address, type ByteReader, lastAtOrBelow, subStore } from "@perfloom/bytes";
import type { ElfFile } from "../elf-file.ts";
import { createParseError } from "../headers.ts";
import type { FunctionSymbol } from "../symbol-index.ts";
import { findGoModule, type GoModule } from "./module.ts";

const PART_NAME = "Go function table";
const PCDATA_INLINE_INDEX = 2;
const FUNCDATA_INLINE_TREE = 3;
const ABSENT = 0xffff_ffff;
const MAX_INLINE_DEPTH = 1000;

export interface GoFrame {
  readonly name: string;
  /** The line of the `func` keyword; 0 before Go 1.20. */
  readonly startLine: number;
  readonly file: string | undefined;
  /** 0 if unknown. */
  readonly line: number;
}

/** `values[index]` applies from `starts[index]` on, which counts from the function's entry point. */
interface PcTable {
  readonly starts: Float64Array;
  readonly values: readonly number[];
}

interface GoFunction {
  readonly index: number;
  readonly startLine: number;
  readonly firstUnitFile: number;
  readonly files: PcTable;
  readonly lines: PcTable;
  readonly inlineIndexes: PcTable;
  readonly inlineTreeOffset: number;
}

/** The names, lines and inlined calls that a Go binary keeps for its own tracebacks, even when it is stripped. */
export class GoTable {
  readonly #elf: ElfFile;
  readonly #module: GoModule;
  /** The entry point of each function, and then the end of the last one. */
  readonly #entryPoints: Float64Array;
  readonly #symbols = new Map<number, FunctionSymbol>();
  readonly #strings = new Map<number, string>();
  #lastFunction: GoFunction | undefined;

  /** Undefined for a file that has none. Here and in lookups, a parse error goes to `elf.damage`. */
  static open(elf: ElfFile): GoTable | undefined {
    return elf.salvage(PART_NAME, () => {
      const module = findGoModule(elf);
      return module && new GoTable(elf, module);
    });
  }

  private constructor(elf: ElfFile, module: GoModule) {
    this.#elf = elf;
    this.#module = module;
    const { functionsOffset, functionCount } = module.header;
    const entries = module.table.seek(functionsOffset).take(functionCount * 8 + 4);
    this.#entryPoints = Float64Array.from(
      { length: functionCount + 1 },
      (_, index) => module.textAddress + entries.seek(functionsOffset + index * 8).u32(),
    );
  }

  /** The function that covers an ELF address. */
  at(address: Address): FunctionSymbol | undefined {
    const index = this.#findIndex(address);
    return index === undefined ? undefined : this.#elf.salvage(PART_NAME, () => this.#getSymbol(index));
  }

  /** The frames at an ELF address, innermost first. Fastest if the addresses ascend. */
  findFrames(address: Address): GoFrame[] | undefined {
    const index = this.#findIndex(address);
    return index === undefined ? undefined : this.#elf.salvage(PART_NAME, () => this.#readFrames(index, address));
  }

  #findIndex(address: Address): number | undefined {
    const index = lastAtOrBelow(this.#entryPoints, address);
    return index >= 0 && index < this.#module.header.functionCount ? index : undefined;
  }

  #getSymbol(index: number): FunctionSymbol {
    return this.#symbols.getOrInsertComputed(index, () => {
      const address = this.#entryPoints[index]!;
      const name = this.#getName(this.#seekFunction(index, 4).u32());
      return { name, address, size: this.#entryPoints[index + 1]! - address };
    });
  }

  #readFrames(index: number, address: Address): GoFrame[] {
    const symbol = this.#getSymbol(index);
    if (this.#lastFunction?.index !== index) this.#lastFunction = this.#readFunction(index);
    const func = this.#lastFunction;
    const frames: GoFrame[] = [];
    for (let pc = address - symbol.address; frames.length < MAX_INLINE_DEPTH;) {
      const inlineIndex = func.inlineTreeOffset === ABSENT ? -1 : getPcValue(func.inlineIndexes, pc);
      const call = inlineIndex < 0 ? undefined : this.#readInlinedCall(func, inlineIndex);
      frames.push({
        name: call?.name ?? symbol.name,
        startLine: (call ?? func).startLine,
        file: this.#getFile(func, getPcValue(func.files, pc)),
        line: Math.max(getPcValue(func.lines, pc), 0),
      });
      if (!call) return frames;
      pc = call.parentPc;
    }
    throw createParseError(`inlined calls nest deeper than the limit of ${MAX_INLINE_DEPTH}`);
  }

  #seekFunction(index: number, fieldOffset: number): ByteReader {
    const { table, header } = this.#module;
    const offset = table.seek(header.functionsOffset + index * 8 + 4).u32();
    return table.seek(header.functionsOffset + offset + fieldOffset);
  }

  #readFunction(index: number): GoFunction {
    const record = this.#seekFunction(index, 20);
    const [files, lines, pcDataCount, firstUnitFile] = [record.u32(), record.u32(), record.u32(), record.u32()];
    const startLine = this.#module.header.hasStartLines ? record.i32() : 0;
    record.skip(3);
    const funcDataCount = record.u8();
    const pcData = record.skip(pcDataCount * 4);
    const funcData = record.position;
    const inlineIndexes = pcDataCount > PCDATA_INLINE_INDEX ? record.seek(pcData + PCDATA_INLINE_INDEX * 4).u32() : 0;
    return {
      index,
      startLine,
      firstUnitFile,
      inlineTreeOffset:
        funcDataCount > FUNCDATA_INLINE_TREE ? record.seek(funcData + FUNCDATA_INLINE_TREE * 4).u32() : ABSENT,
      files: this.#readPcTable(files),
      lines: this.#readPcTable(lines),
      inlineIndexes: this.#readPcTable(inlineIndexes),
    };
  }

  /** It is stored as pairs of a zigzag value delta and a pc delta, up to a value delta of 0. */
  #readPcTable(offset: number): PcTable {
    const { table, header } = this.#module;
    const starts = [0];
    const values: number[] = [];
    table.seek(header.pcTablesOffset + offset);
    while (offset !== 0) {
      const delta = table.uleb();
      if (delta === 0 && values.length > 0) break;
      values.push((values.at(-1) ?? -1) + (-(delta & 1) ^ (delta >>> 1)));
      starts.push(starts.at(-1)! + table.uleb() * header.instructionAlignment);
    }
    return { starts: Float64Array.from(starts), values };
  }

  #readInlinedCall({ inlineTreeOffset }: GoFunction, inlineIndex: number) {
    const { functionDataAddress, header } = this.#module;
    const [size, nameOffset] = header.hasStartLines ? [16, 4] : [20, 12];
    const contents = this.#elf.contentsFrom(functionDataAddress + inlineTreeOffset + inlineIndex * size);
    if (!contents) throw createParseError("an inline tree is outside the file's segments");
    const record = this.#elf.reader(subStore(contents, 0, size)).seek(nameOffset);
    const name = this.#getName(record.u32());
    return { name, parentPc: record.i32(), startLine: header.hasStartLines ? record.i32() : 0 };
  }

  #getFile({ firstUnitFile }: GoFunction, fileIndex: number): string | undefined {
    if (fileIndex < 0 || firstUnitFile === ABSENT) return undefined;
    const { table, header } = this.#module;
    const offset = table.seek(header.unitsOffset + (firstUnitFile + fileIndex) * 4).u32();
    return offset === ABSENT ? undefined : this.#getString(header.filesOffset + offset);
  }

  #getName(offset: number): string {
    const { table, header } = this.#module;
    const position = header.namesOffset + offset;
    const isNameStart = position < header.unitsOffset && (offset === 0 || table.bytes[position - 1] === 0);
    const name = isNameStart ? this.#getString(position) : "";
    if (!name) throw createParseError("a name offset is not the start of a name");
    return name;
  }

  #getString(position: number): string {
    return this.#strings.getOrInsertComputed(position, () => this.#module.table.seek(position).cString());
  }
}

/** -1 outside the table. */
function getPcValue({ starts, values }: PcTable, pc: number): number {
  return values[lastAtOrBelow(starts, pc)] ?? -1;
}
