import { ProfileBuilder } from "@perfloom/profile";
import { type Binary, NONE, TRUNCATION_LABELS, WAIT_LABELS } from "@perfloom/records";
import { checkLimit } from "./limits.ts";

export const UNKNOWN_NAME = "[unknown]";
export const UNKNOWN_BINARY: Binary = { kind: "unknown", path: UNKNOWN_NAME };
export const MARKER_NAMES: ReadonlySet<string> = new Set([TRUNCATION_LABELS, WAIT_LABELS].flatMap(Object.values));
/** How perfloom and perf show code that has no symbol. */
const UNNAMED = /^\[unknown]$|\+0x[0-9a-f]+$/;

export interface ImportedFunction {
  readonly name: string;
  /** The default is `name`. */
  readonly linkageName?: string;
  readonly file?: string;
  readonly line?: number;
}

/** A `ProfileBuilder` for frames that come with their names, which enforces the limits on stacks and samples. */
export class ImportBuilder extends ProfileBuilder {
  readonly #binaryRows = new Map<string, number>();

  internBinary(binary: Binary): number {
    const key = `${binary.kind} ${binary.buildId} ${binary.path}`;
    return this.#binaryRows.getOrInsertComputed(key, () => this.binaries.push(binary) - 1);
  }

  internFunction(binary: number, { name, linkageName, file, line = 0 }: ImportedFunction): number {
    const { symbols } = this;
    linkageName ||= UNNAMED.test(name) ? "" : name;
    return symbols.function({ name, linkageName, binary, file: symbols.file(file), line });
  }

  /** The location of a frame that has no address. */
  internFrame(binary: Binary, func: ImportedFunction, line = 0): number {
    const binaryRow = this.internBinary(MARKER_NAMES.has(func.name) ? { kind: "marker", path: func.name } : binary);
    const frame = this.symbols.frame(this.internFunction(binaryRow, func), this.symbols.file(func.file), line);
    checkLimit("entries in one table", frame + 1);
    return this.locationWithFrame(binaryRow, 0, 0, frame);
  }

  /** The stack of a sample that has no frames. */
  internEmptyStack(): number {
    return this.stack(NONE, this.internFrame(UNKNOWN_BINARY, { name: UNKNOWN_NAME }));
  }

  override stack(parent: number, location: number): number {
    const row = super.stack(parent, location);
    checkLimit("distinct stack prefixes", row + 1);
    return row;
  }

  override addSamples(event: number, thread: number, stack: number, count: number, period: number): number {
    const row = super.addSamples(event, thread, stack, count, period);
    checkLimit("distinct samples", row + 1);
    return row;
  }
}
