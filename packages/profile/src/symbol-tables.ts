import { TripleIndex } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";

/** A row of `FunctionTable`. */
export interface FunctionRow {
  readonly name: string;
  readonly linkageName: string;
  readonly binary: number;
  readonly file: number;
  readonly line: number;
}

/** Builds a profile's files, functions, frames and native symbols. Each method returns a row, the same for the same arguments. */
export class SymbolTables {
  readonly #files = new Map<string, number>();
  readonly #names = new Map<string, number>();
  readonly #functionIndex = new TripleIndex();
  readonly #functions: FunctionRow[] = [];
  /** File, line and discriminator. */
  readonly #positions = new TripleIndex();
  /** Function, position and the call it was inlined at. */
  readonly #frames = new TripleIndex();
  /** A row of `#starts`, and the size. */
  readonly #nativeSymbols = new TripleIndex();
  /** A binary and the two halves of an address. */
  readonly #starts = new TripleIndex();

  /** Gives `NONE` for an empty or missing path. */
  file(path: string | undefined): number {
    return path ? numbered(this.#files, path) : NONE;
  }

  /** A function is its binary, its file, and its linkage name or else its name. The first row given for it stays. */
  function(row: FunctionRow): number {
    const index = this.#functionIndex.intern(row.binary, row.file, numbered(this.#names, row.linkageName || row.name));
    this.#functions[index] ??= row;
    return index;
  }

  frame(func: number, file = NONE, line = 0, discriminator = 0, inlinedAt = NONE): number {
    return this.#frames.intern(func, this.#positions.intern(file, line, discriminator), inlinedAt);
  }

  nativeSymbol(binary: number, start: number, size: number): number {
    const startRow = this.#starts.intern(binary, Math.floor(start / 2 ** 32) | 0, start | 0);
    return this.#nativeSymbols.intern(startRow, size | 0, 0);
  }

  finish(): Pick<Profile, "files" | "functions" | "frames" | "nativeSymbols"> {
    const starts = this.#nativeSymbols.column(0);
    const functions = this.#functions;
    const positions = this.#frames.column(1);
    return {
      files: [...this.#files.keys()],
      functions: {
        length: functions.length,
        name: functions.map((row) => row.name),
        linkageName: functions.map((row) => row.linkageName),
        binary: new Int32Array(functions.map((row) => row.binary)),
        file: new Int32Array(functions.map((row) => row.file)),
        line: new Int32Array(functions.map((row) => row.line)),
      },
      frames: {
        length: positions.length,
        function: this.#frames.column(0),
        file: positions.map((position) => this.#positions.key(position, 0)),
        line: positions.map((position) => this.#positions.key(position, 1)),
        discriminator: positions.map((position) => this.#positions.key(position, 2)),
        inlinedAt: this.#frames.column(2),
      },
      nativeSymbols: {
        length: starts.length,
        binary: starts.map((row) => this.#starts.key(row, 0)),
        start: Float64Array.from(
          starts,
          (row) => this.#starts.key(row, 1) * 2 ** 32 + (this.#starts.key(row, 2) >>> 0),
        ),
        size: Float64Array.from(this.#nativeSymbols.column(1), (size) => size >>> 0),
      },
    };
  }
}

/** The number of `key` among the keys of `numbers`, in order of first appearance. */
export function numbered(numbers: Map<string, number>, key: string): number {
  let number = numbers.get(key);
  if (number === undefined) {
    number = numbers.size;
    numbers.set(key, number);
  }
  return number;
}
