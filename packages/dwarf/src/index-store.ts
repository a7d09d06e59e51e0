import { RangeIndex } from "./range-index.ts";
import type { Session } from "./session.ts";

/** Keeps the indexes of one file's DWARF between runs. It must return exactly what was written, or nothing. */
export interface DebugCache {
  readColumns(name: string): { readonly [name: string]: unknown } | undefined;
  writeColumns(name: string, columns: { readonly [name: string]: Float64Array }): void;
}

export type RangeIndexes = { readonly [name: string]: RangeIndex };

/** Scanning fewer bytes takes less time than opening a cache entry. */
const MIN_SCANNED_SIZE = 64 * 1024;

/** Builds range indexes, or takes them from a cache. */
export class IndexStore {
  readonly #cache: DebugCache | undefined;
  readonly #session: Session;

  constructor(cache: DebugCache | undefined, session: Session) {
    this.#cache = cache;
    this.#session = session;
  }

  /** `scannedSize` is how many bytes `build` goes through. */
  load<Indexes extends RangeIndexes>(name: string, scannedSize: number, build: () => Indexes): Indexes {
    if (!this.#cache || scannedSize < MIN_SCANNED_SIZE) return build();
    const key = `${name} ${this.#session.codeAtZero}`;
    const columns = this.#cache.readColumns(key);
    if (columns) return mapValues(columns, (column) => new RangeIndex(column as Float64Array)) as Indexes;
    const indexes = build();
    // A later run must meet a parse error too, to report it.
    if (this.#session.problems.length === 0)
      this.#cache.writeColumns(
        key,
        mapValues(indexes, (index) => index.toColumn()),
      );
    return indexes;
  }
}

function mapValues<From, To>(
  record: { readonly [name: string]: From },
  convert: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}
