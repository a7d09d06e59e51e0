import { PerfloomError } from "@perfloom/bytes";
import { Budget } from "./budget.ts";
import { BufferPool } from "./buffer-pool.ts";
import type { DebugProblem } from "./types.ts";

/** More reports of one kind would say nothing new. */
const MAX_PROBLEMS_OF_A_KIND = 8;
const BUDGET_SIZE = 16 * 2 ** 20;
/** For DWARF that would not fit anyway. Lookups pass through it once, and what is dropped early is cheap to collect. */
const STREAMING_BUDGET_SIZE = 4 * 2 ** 20;

/** What all the files and units behind one `DebugInfo` share: its problems and its memory. */
export class Session {
  readonly problems: DebugProblem[] = [];
  readonly codeAtZero: boolean;
  /** The address in the image minus that in the DWARF. */
  readonly addressBias: number;
  /** The total size of `.debug_info` in the files opened so far. */
  entryIdCount = 0;
  readonly unitBuffers = new BufferPool();
  // Apart, so that many cheap things never push out a costly one.
  readonly pages: Budget;
  readonly unitBytes: Budget;
  readonly decodedUnits: Budget;

  constructor(codeAtZero: boolean, addressBias: number, infoSize: number) {
    const maxSize = infoSize > 2 * BUDGET_SIZE ? STREAMING_BUDGET_SIZE : BUDGET_SIZE;
    [this.pages, this.unitBytes, this.decodedUnits] = [new Budget(maxSize), new Budget(maxSize), new Budget(maxSize)];
    this.addressBias = addressBias;
    this.codeAtZero = codeAtZero;
  }

  report(kind: DebugProblem["kind"], detail: string): void {
    const earlier = this.problems.filter((problem) => problem.kind === kind);
    if (earlier.length >= MAX_PROBLEMS_OF_A_KIND || earlier.some((problem) => problem.detail === detail)) return;
    this.problems.push({ kind, detail });
  }

  /** Reports that `part` is corrupt if `error` comes from bad input. Bugs are thrown on. */
  reportParseError(part: string, error: unknown): void {
    if (!(error instanceof PerfloomError)) throw error;
    this.report("spoiled", `${part} cannot be decoded: ${error.message}`);
  }
}
