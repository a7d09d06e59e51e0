import { type Address, type FrameSections, orError, PerfloomError } from "@perfloom/bytes";
import { EntrySection, type FunctionEntry } from "./entries.ts";
import { createHeaderIndex, createScannedIndex, type EntryIndex, type Guard } from "./entry-index.ts";
import { computeRow } from "./program.ts";
import type { FrameRow } from "./types.ts";

/** A function that has been asked about, with the rows found so far. */
interface KnownFunction {
  readonly entry: FunctionEntry;
  readonly rows: FrameRow[];
  readonly guard: Guard;
}

type FunctionFinder = (address: Address) => KnownFunction | undefined;

/** The CFI of one binary, by ELF address. Only the entries that are asked about get decoded. */
export class CallFrames {
  readonly #problems = new Map<string, string>();
  readonly #inEhFrame: FunctionFinder | undefined;
  readonly #inDebugFrame: FunctionFinder | undefined;

  constructor(sections: FrameSections) {
    const { ehFrame, ehFrameHeader, debugFrame } = sections;
    this.#inEhFrame =
      ehFrame &&
      this.#finder(
        new EntrySection(".eh_frame", ehFrame.bytes, ehFrame.address, sections),
        () => ehFrameHeader && createHeaderIndex(ehFrameHeader, ehFrame.address, sections),
      );
    this.#inDebugFrame = debugFrame && this.#finder(new EntrySection(".debug_frame", debugFrame, 0, sections));
  }

  /** The first parse error in each section. What is corrupt gives no CFI. */
  get problems(): string[] {
    return [...this.#problems.values()];
  }

  /** The CFI row that holds at an address. Look a return address up one byte earlier, within its call. */
  rulesAt(address: Address): FrameRow | undefined {
    const known = this.#findFunction(address);
    if (!known) return undefined;
    for (const row of known.rows) if (row.start <= address && address < row.end) return row;
    const row = known.guard(() => computeRow(known.entry, address));
    if (row) known.rows.push(row);
    return row;
  }

  /** Where the function that covers an address starts, going by its entry. */
  functionStart(address: Address): Address | undefined {
    return this.#findFunction(address)?.entry.start;
  }

  /** Where that function ends. */
  getFunctionEnd(address: Address): Address | undefined {
    return this.#findFunction(address)?.entry.end;
  }

  /** Whether Go's linker wrote the entry that covers an address. No other aligns 64-bit registers to 4 bytes in `.debug_frame`. */
  isGoFunction(address: Address): boolean {
    if (!this.#inDebugFrame || this.#inEhFrame?.(address)) return false;
    const common = this.#inDebugFrame(address)?.entry.common;
    return (
      common?.version === 3 && common.addressSize === 8 && common.codeAlignment === 1 && common.dataAlignment === -4
    );
  }

  #findFunction(address: Address): KnownFunction | undefined {
    return this.#inEhFrame?.(address) ?? this.#inDebugFrame?.(address);
  }

  #finder(section: EntrySection, readyIndex?: () => EntryIndex | undefined): FunctionFinder {
    const guard = this.#createGuard(section.name);
    const functions = new Map<number, KnownFunction | undefined>();
    let index: EntryIndex | undefined;
    return (address) => {
      index ??= (readyIndex && guard(readyIndex)) ?? createScannedIndex(section, guard);
      const offset = index(address);
      if (offset === undefined) return undefined;
      let known = functions.get(offset);
      if (!known && !functions.has(offset)) {
        const entry = guard(() => section.findFunction(offset));
        known = entry && { entry, rows: [], guard };
        functions.set(offset, known);
      }
      return known && known.entry.start <= address && address < known.entry.end ? known : undefined;
    };
  }

  #createGuard(name: string): Guard {
    return (step) => {
      const result = orError(step);
      if (!(result instanceof PerfloomError)) return result;
      if (!this.#problems.has(name)) this.#problems.set(name, `its ${name} section is corrupt: ${result.message}`);
      return undefined;
    };
  }
}
