import { binaryName, SymbolTables } from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import type { CodeRange, ResolvedFrame } from "./resolver.ts";

/** Turns what resolvers found into the rows of a profile. */
export class FrameRows {
  readonly #binaries: readonly Binary[];
  readonly #tables = new SymbolTables();
  // By object, and for one binary at a time.
  readonly #frames = new Map<ResolvedFrame, number>();
  readonly #functions = new Map<ResolvedFrame["function"], number>();

  constructor(binaries: readonly Binary[]) {
    this.#binaries = binaries;
  }

  /**
   * Copies the rows that a profile already has, so that new locations share them. Returns the new row of each frame.
   * Files and native symbols are distinct, so they keep their rows, which `sources` and `machineCode` refer to.
   */
  addExisting({ files, functions, frames, nativeSymbols }: Profile): Int32Array {
    const tables = this.#tables;
    for (const [row, binary] of nativeSymbols.binary.entries()) {
      tables.nativeSymbol(binary, nativeSymbols.start[row]!, nativeSymbols.size[row]!);
    }
    const fileRows = files.map((path) => tables.file(path));
    const functionRows = functions.binary.map((binary, row) =>
      tables.function({
        name: functions.name[row]!,
        linkageName: functions.linkageName[row]!,
        binary,
        file: fileRows[functions.file[row]!] ?? NONE,
        line: functions.line[row]!,
      }),
    );
    const rows = new Int32Array(frames.length);
    for (let row = 0; row < rows.length; row++) {
      const func = functionRows[frames.function[row]!]!;
      const inlinedAt = rows[frames.inlinedAt[row]!] ?? NONE;
      rows[row] = tables.frame(
        func,
        fileRows[frames.file[row]!],
        frames.line[row],
        frames.discriminator[row],
        inlinedAt,
      );
    }
    return rows;
  }

  /** Returns the row of the innermost frame at each offset. */
  add(binary: number, offsets: Float64Array, frames: readonly (ResolvedFrame | undefined)[]): Int32Array {
    const rows = new Int32Array(offsets.length);
    for (let index = 0; index < rows.length; index++) {
      const frame = frames[index] ?? { function: { startOffset: offsets[index]! } };
      rows[index] =
        index > 0 && frame === frames[index - 1]
          ? rows[index - 1]!
          : this.#frame(binary, frame, frame.inlinedAt ? this.#call(binary, frame.inlinedAt) : NONE);
    }
    this.#frames.clear();
    this.#functions.clear();
    return rows;
  }

  /** Returns the row of each range, or `NONE`. */
  addNativeSymbols(binary: number, ranges: readonly (CodeRange | undefined)[]): Int32Array {
    const rows = new Int32Array(ranges.length).fill(NONE);
    for (let index = 0; index < rows.length; index++) {
      const range = ranges[index];
      if (!range) continue;
      rows[index] =
        range === ranges[index - 1] ? rows[index - 1]! : this.#tables.nativeSymbol(binary, range.address, range.size);
    }
    return rows;
  }

  finish(): ReturnType<SymbolTables["finish"]> {
    return this.#tables.finish();
  }

  /** Calls are shared by many locations, so their rows are remembered. */
  #call(binary: number, innermost: ResolvedFrame): number {
    const unknown: ResolvedFrame[] = [];
    let call: ResolvedFrame | undefined = innermost;
    for (; call && !this.#frames.has(call); call = call.inlinedAt) unknown.push(call);
    let row = call ? this.#frames.get(call)! : NONE;
    for (call = unknown.pop(); call; call = unknown.pop()) {
      row = this.#frame(binary, call, row);
      this.#frames.set(call, row);
    }
    return row;
  }

  #frame(binary: number, frame: ResolvedFrame, inlinedAt: number): number {
    let func = this.#functions.get(frame.function);
    if (func === undefined) {
      func = this.#function(binary, frame.function);
      this.#functions.set(frame.function, func);
    }
    return this.#tables.frame(func, this.#tables.file(frame.file), frame.line, frame.discriminator, inlinedAt);
  }

  #function(binary: number, func: ResolvedFrame["function"]): number {
    if ("startOffset" in func) {
      const name = formatUnnamedLabel(this.#binaries[binary]!, func.startOffset);
      return this.#tables.function({ name, linkageName: "", binary, file: NONE, line: 0 });
    }
    const { name, linkageName, file, line = 0 } = func;
    return this.#tables.function({ name, linkageName, binary, file: this.#tables.file(file), line });
  }
}

function formatUnnamedLabel(binary: Binary, offset: number): string {
  return binary.kind === "unknown" ? "[unknown]" : `${binaryName(binary)}+0x${offset.toString(16)}`;
}
