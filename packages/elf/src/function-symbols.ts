import { type Address, lastAtOrBelow } from "@perfloom/bytes";
import { type Alias, selectBestAlias } from "./aliases.ts";
import { findCodeReferences } from "./code-references.ts";
import { readFunctionStarts } from "./eh-frame.ts";
import type { ElfFile } from "./elf-file.ts";
import type { AddressRange } from "./headers.ts";
import { hasFoldingLinker } from "./linker.ts";
import { findPltStubs, pltRanges } from "./plt.ts";
import type { SectionLayout } from "./relocations.ts";
import { createSymbolColumns, findCodeSegment, type SymbolColumns } from "./symbol-columns.ts";
import { type FunctionSymbol, SymbolIndex, type SymbolRows } from "./symbol-index.ts";
import { dynamicSymbols, fullSymbols, type SymbolTable, SymbolType } from "./symbol-table.ts";

export interface FunctionSymbolsOptions {
  /** Files with more symbols for the same addresses: a separate debug file, or MiniDebugInfo. */
  readonly debugFiles?: readonly ElfFile[];
  /** For a relocatable file, whose sections have no addresses. */
  readonly layout?: SectionLayout | undefined;
  /** The `columns` of an earlier instance for the same files and layout. */
  readonly columns?: SymbolColumns | undefined;
}

/** Only its own object file can refer to a local symbol, so one such block on either side of it is searched. */
const REFERENCE_BLOCK_SIZE = 2 ** 16;
const MAX_INSTRUCTION_SIZE = 16;

/** The functions of a binary by address, from all its symbol tables, with PLT stubs as `name@plt`. */
export class FunctionSymbols {
  /** The costly part of the index, which a caller may store. */
  readonly columns: SymbolColumns;
  readonly #elf: ElfFile;
  readonly #dynamic: SymbolTable | undefined;
  readonly #tables: SymbolTable[];
  readonly #index: SymbolIndex;
  readonly #pltRanges: AddressRange[];
  #readFunctionStarts: Float64Array | undefined;
  #stubs: SymbolIndex | undefined;
  #hasFoldingLinker: boolean | undefined;
  /** By the start of a block of code, the addresses that it refers to. */
  readonly #references = new Map<Address, Set<Address>>();

  constructor(elf: ElfFile, { debugFiles = [], layout, columns }: FunctionSymbolsOptions = {}) {
    this.#elf = elf;
    this.#dynamic = dynamicSymbols(elf);
    const [full] = [elf, ...debugFiles].flatMap((file) => fullSymbols(file) ?? []).sort((a, b) => b.length - a.length);
    // A binary's own .symtab repeats .dynsym, unless stripping left only part of it. MiniDebugInfo leaves .dynsym out.
    const repeated = full?.elf === elf && full.length > (this.#dynamic?.length ?? 0);
    const tables = [repeated ? undefined : this.#dynamic, full];
    this.#tables = tables.filter((table) => table !== undefined);
    this.columns = columns ?? createSymbolColumns(this.#tables, layout);
    const rows: SymbolRows = {
      addresses: this.columns.addresses,
      alias: (row) => this.#alias(row),
      limit: (row) => this.#limit(row),
      isLabel: (row, previousRow) => this.#isLabel(row, previousRow),
      hasFoldingLinker: () => {
        this.#hasFoldingLinker ??= [elf, ...debugFiles].some(hasFoldingLinker);
        return this.#hasFoldingLinker;
      },
    };
    this.#index = new SymbolIndex(rows, this.columns);
    this.#pltRanges = pltRanges(elf);
  }

  /** The function that covers an ELF address. */
  at(address: Address): FunctionSymbol | undefined {
    if (!this.#isInPlt(address)) return this.#index.at(address);
    this.#stubs ??= this.#indexStubs();
    return this.#stubs.at(address) ?? this.#index.at(address);
  }

  /** The source file, usually without its directory, of the static function that starts at an ELF address. */
  sourceFileAt(address: Address): string | undefined {
    const files = this.#index.rowsAt(address).map((row) => this.#getTable(row).sourceFile(this.columns.entries[row]!));
    return files.includes(undefined) ? undefined : files[0];
  }

  #isInPlt(address: Address): boolean {
    const ranges = this.#pltRanges;
    for (let index = 0; index < ranges.length; index++) {
      if (ranges[index]!.start <= address && address < ranges[index]!.end) return true;
    }
    return false;
  }

  #getTable(row: number): SymbolTable {
    return this.#tables[this.columns.tables[row]!]!;
  }

  #alias(row: number, expectedType: number = SymbolType.Function): Alias | undefined {
    const table = this.#getTable(row);
    const entry = this.columns.entries[row]!;
    const written = table.name(entry);
    // `name@@VERSION` is the current version, and `name@VERSION` an outdated one.
    const version = written.includes("@") ? /@@?[\w.]+$/.exec(written) : null;
    const name = version ? written.slice(0, version.index) : written;
    const outdated = table.hasHiddenVersion(entry) || (version !== null && version[0][1] !== "@");
    if (!name) return undefined;
    return { name, binding: table.binding(entry), secondary: outdated || table.type(entry) !== expectedType };
  }

  /** A symbol of unknown size must not swallow the functions after it whose symbols were stripped. */
  #limit(row: number): Address {
    this.#readFunctionStarts ??= readFunctionStarts(this.#elf);
    const next = this.#readFunctionStarts[lastAtOrBelow(this.#readFunctionStarts, this.columns.addresses[row]!) + 1];
    return Math.min(next ?? Infinity, this.columns.codeEnds[row]!);
  }

  /** Assemblers list every named label as a local symbol with no type. So they do a local function with no `.type`. */
  #isLabel(row: number, previousRow: number): boolean {
    const table = this.#getTable(row);
    const entry = this.columns.entries[row]!;
    if (table.type(entry) !== SymbolType.None || !table.hasDefaultVisibility(entry)) return false;
    // GNU ld lists the global symbols that it makes local under no file.
    const file = table.sourceFile(entry);
    if (file === undefined) return false;
    const [previousTable, previousEntry] = [this.#getTable(previousRow), this.columns.entries[previousRow]!];
    const isPreviousStatic = previousTable.hasDefaultVisibility(previousEntry);
    const previousFile = isPreviousStatic ? previousTable.sourceFile(previousEntry) : undefined;
    return (previousFile ?? file) === file && !this.#isEntryPoint(row);
  }

  /** Whether nearby code calls the symbol or takes its address. */
  #isEntryPoint(row: number): boolean {
    const address = this.columns.addresses[row]!;
    const code = findCodeSegment(this.#elf, address);
    if (!code) return false;
    const ownBlock = address - ((address - code.start) % REFERENCE_BLOCK_SIZE);
    return [ownBlock, ownBlock - REFERENCE_BLOCK_SIZE, ownBlock + REFERENCE_BLOCK_SIZE].some((start) => {
      const end = start + REFERENCE_BLOCK_SIZE + MAX_INSTRUCTION_SIZE;
      return this.#references
        .getOrInsertComputed(start, () => new Set(findCodeReferences(this.#elf, start, end)))
        .has(address);
    });
  }

  #indexStubs(): SymbolIndex {
    const stubs = findPltStubs(this.#elf);
    return new SymbolIndex({
      addresses: Float64Array.from(stubs, (stub) => stub.address),
      sizes: Float64Array.from(stubs, (stub) => stub.size),
      alias: (row) => {
        const stub = stubs[row]!;
        const name = "symbol" in stub ? this.#getImportName(stub.symbol) : this.#getIfuncName(stub.resolver);
        return name ? { name: `${name}@plt`, binding: 0, secondary: false } : undefined;
      },
      limit: () => 0,
    });
  }

  #getImportName(entry: number): string | undefined {
    return this.#dynamic && entry < this.#dynamic.length ? this.#dynamic.name(entry) : undefined;
  }

  /** An ifunc symbol has the name that callers use, and the address of its resolver. */
  #getIfuncName(resolver: Address): string | undefined {
    const ifuncs = this.#index
      .rowsAt(resolver)
      .filter((row) => this.#getTable(row).type(this.columns.entries[row]!) === SymbolType.IndirectFunction);
    return selectBestAlias(ifuncs.flatMap((row) => this.#alias(row, SymbolType.IndirectFunction) ?? []))?.name;
  }
}
