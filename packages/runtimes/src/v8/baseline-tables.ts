import { type CodeList, memoizeByList } from "../code-list.ts";
import { getBaselineId, parseV8Name } from "./names.ts";
import { PositionSet } from "./positions.ts";

const GARBAGE = /^$|[\p{Cc}\ufffd]/u;
/** A V8 that corrupts names does so in many tables. */
const MAX_CHECKED_TABLES = 16_384;

/** Node 20 to 24 may write freed memory for a script's name. */
export function isCorruptName(name: string): boolean {
  return GARBAGE.test(name);
}

export const getBaselineTables = memoizeByList((list) => new BaselineTables(list));

/** V8's baseline code has nothing inlined, so its tables list exactly each function's own lines and columns. */
export class BaselineTables {
  /** The loads of baseline code, ascending, by the id in their name. */
  readonly loadsById = new Map<string, number[]>();
  readonly #list: CodeList;
  readonly #positionsByLoad = new Map<number, PositionSet | undefined>();
  #hasCorruptNames: boolean | undefined;

  constructor(list: CodeList) {
    this.#list = list;
    for (let load = 0; load < list.length; load++) {
      const id = getBaselineId(list.getName(load));
      if (id !== undefined) this.loadsById.getOrInsert(id, []).push(load);
    }
  }

  /** Undefined if `load` has no table. Each is read once. */
  getPositions(load: number): PositionSet | undefined {
    if (!this.#positionsByLoad.has(load)) {
      const entries = this.#list.getLineEntries?.(load);
      this.#positionsByLoad.set(load, entries && new PositionSet(entries));
    }
    return this.#positionsByLoad.get(load);
  }

  /** Whether this V8 corrupts names, so that those which look right may be wrong too. */
  get hasCorruptNames(): boolean {
    const list = this.#list;
    this.#hasCorruptNames ??= this.loadsById
      .values()
      .take(MAX_CHECKED_TABLES)
      .some(([load]) => {
        const entries = list.getLineEntries?.(load!);
        // A corrupted name may read as empty, but so does that of a script which has none.
        return entries?.length && isCorruptName(entries.file(0)) && parseV8Name(list.getName(load!))!.file !== "";
      });
    return this.#hasCorruptNames;
  }
}
