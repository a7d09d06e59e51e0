import { ParseErrorLog, type ReportParseError } from "@perfloom/bytes";
import { PREFIX_SIZE } from "./layout.ts";

/** A part of a dump that could not be read. */
export interface DumpParseError {
  readonly code: "truncated-record" | "corrupt-record" | "invalid-record-size";
  readonly message: string;
}

/** The parse errors of one pass over a dump. */
export class DumpErrorLog {
  readonly #log = new ParseErrorLog();
  readonly #report: ReportParseError;
  readonly #byteLength: number;
  #firstCorruptOffset: number | undefined;

  constructor(name: string, byteLength: number) {
    this.#report = this.#log.createReporter(name);
    this.#byteLength = byteLength;
  }

  get entries(): readonly DumpParseError[] {
    return this.#log.entries as DumpParseError[];
  }

  /** Whether a record of `size` bytes at `position` can be read. If not, it logs the error that ends the pass. */
  checkRecordSize(position: number, size: number): boolean {
    const consequence = "only the records before it are read";
    if (size < PREFIX_SIZE) {
      this.#report("invalid-record-size", () => `the record at byte ${position} has size ${size}; ${consequence}`);
    } else if (position + size > this.#byteLength) {
      this.#report("truncated-record", () => `the record at byte ${position} is truncated; ${consequence}`);
    } else return true;
    return false;
  }

  addCorruptRecord(position: number): void {
    this.#firstCorruptOffset ??= position;
    this.#report("corrupt-record", (count) => {
      const records = count === 1 ? "a corrupt record" : `${count} corrupt records, the first`;
      return `skipped ${records} at byte ${this.#firstCorruptOffset}`;
    });
  }
}
