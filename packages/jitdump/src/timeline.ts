import { type Address, lastAtOrBelow } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import { CoverIndex } from "./cover-index.ts";
import type { LoadTable, PlacementTable } from "./tables.ts";

/** The code at an address during a time interval. Times are the dump's own. */
export interface CodeInterval {
  /** Its number in the `JitDump`; `NONE` if the address held no known code. */
  readonly load: number;
  /** Where that code started. */
  readonly start: Address;
  /** From when it was so, or `-Infinity`. */
  readonly since: number;
  /** When it stopped being so, or `Infinity`. */
  readonly until: number;
}

/** The assignment of code to an address, by a load or a move. */
export interface Placement {
  readonly load: number;
  readonly address: Address;
  readonly time: number;
}

/** The code of one process over time. */
export class CodeTimeline {
  readonly #placements: PlacementTable;
  /** Rows of `#placements` in time order. The other columns, and the index's ranges, follow that order. */
  readonly #rows: Int32Array;
  readonly #times: Float64Array;
  readonly #index: CoverIndex;

  constructor(loads: LoadTable, placements: PlacementTable, rows: Int32Array) {
    const { time, address, load } = placements;
    // Threads may write their records slightly out of order.
    if (!isInTimeOrder(rows, time)) rows.sort((a, b) => time[a]! - time[b]! || a - b);
    const times = new Float64Array(rows.length);
    const bounds = new Float64Array(2 * rows.length);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]!;
      times[index] = time[row]!;
      bounds[2 * index] = address[row]!;
      bounds[2 * index + 1] = address[row]! + loads.size[load[row]!]!;
    }
    this.#placements = placements;
    this.#rows = rows;
    this.#times = times;
    this.#index = new CoverIndex(bounds);
  }

  /** The times of the first and last load or move; undefined if there is none. */
  get span(): { first: number; last: number } | undefined {
    return this.#times.length > 0 ? { first: this.#times[0]!, last: this.#times.at(-1)! } : undefined;
  }

  /** In time order. */
  placements(): Placement[] {
    const { load, address, time } = this.#placements;
    return Array.from(this.#rows, (row) => ({ load: load[row]!, address: address[row]!, time: time[row]! }));
  }

  /** A quick test, which is true for at least every address that ever held code. */
  reaches(address: Address): boolean {
    return this.#index.reaches(address);
  }

  at(address: Address, time: number): CodeInterval {
    const { last, next } = this.#index.around(address, lastAtOrBelow(this.#times, time));
    const until = next < 0 ? Infinity : this.#times[next]!;
    if (last < 0) return { load: NONE, start: 0, since: -Infinity, until };
    const row = this.#rows[last]!;
    const vacated = this.#placements.vacatedAt.get(row) ?? Infinity;
    if (vacated <= time) return { load: NONE, start: 0, since: vacated, until };
    return this.#interval(last, Math.min(until, vacated));
  }

  /** The only code that ever lay at an address, for when times cannot be compared. */
  findUniqueLoad(address: Address): CodeInterval | "none" | "several" {
    const first = this.#index.around(address, -1).next;
    if (first < 0) return "none";
    return this.#index.around(address, first).next < 0 ? this.#interval(first, Infinity) : "several";
  }

  #interval(index: number, until: number): CodeInterval {
    const row = this.#rows[index]!;
    return {
      load: this.#placements.load[row]!,
      start: this.#placements.address[row]!,
      since: this.#times[index]!,
      until,
    };
  }
}

function isInTimeOrder(rows: Int32Array, time: Float64Array): boolean {
  for (let index = 1; index < rows.length; index++) if (time[rows[index]!]! < time[rows[index - 1]!]!) return false;
  return true;
}
