import { TripleIndex, withRoom } from "@perfloom/bytes";
import { type Column, NONE, OPTIONAL_TABLES, type Profile, type TableName } from "@perfloom/records";
import { StackTree } from "../stack-tree.ts";
import { numbered } from "../symbol-tables.ts";
import { type ColumnValues, createColumn, getColumn, listColumns, pick, TABLE_NAMES } from "./declaration.ts";

/** For each list or table, by name: the new row of each of its rows. */
export type RowMaps = Record<string, ArrayLike<number>>;

/** For each table, by name: the rows to take, ascending. All are taken of a table that has no entry. */
export type RowSelection = Partial<Record<TableName, Int32Array>>;

/** Collects the tables of profiles, renumbering references and joining the rows that have equal keys. */
export class ProfileAccumulator {
  readonly #tables = new Map<TableName, TableAccumulator>();

  constructor() {
    const optional: readonly TableName[] = OPTIONAL_TABLES;
    for (const name of TABLE_NAMES) if (!optional.includes(name)) this.#tables.set(name, new TableAccumulator(name));
  }

  /** `listRows` has the new rows of the profile's events, threads, binaries and files. */
  add(profile: Profile, listRows: RowMaps, selection: RowSelection = {}): void {
    const rowMaps = { ...listRows };
    for (const name of TABLE_NAMES) {
      const table = profile[name];
      if (!table) continue;
      const accumulator = this.#tables.getOrInsertComputed(name, () => new TableAccumulator(name));
      rowMaps[name] = accumulator.add(table, rowMaps, selection[name]);
    }
  }

  finish(): Pick<Profile, TableName> {
    return Object.fromEntries(this.#tables.entries().map(([name, table]) => [name, table.finish()])) as never;
  }
}

class TableAccumulator {
  readonly #name: TableName;
  readonly #declared: [name: string, column: Column][];
  readonly #columns: ColumnValues[];
  #length = 0;
  readonly #textIds = new Map<string, number>();
  /** Each turns three words of a key into one. */
  readonly #keyIndexes: TripleIndex[] = [];
  /** For a table that refers to itself: its rows, by that reference and the rest of the key. */
  readonly #tree: StackTree | undefined;
  readonly #parentColumn: number;

  constructor(name: TableName) {
    this.#name = name;
    this.#declared = listColumns(name);
    this.#columns = this.#declared.map(([, column]) => createColumn(column, 0));
    this.#parentColumn = this.#declared.findIndex(([, { target }]) => target === name);
    this.#tree = this.#parentColumn < 0 ? undefined : new StackTree();
  }

  /** Returns the new row of each of the table's rows, and `NONE` for those that are not `selected`. */
  add(table: { readonly length: number }, rowMaps: RowMaps, selected?: Int32Array): Int32Array {
    const added = this.#declared.map(([name, { target }]) => {
      const values = selected ? pick(getColumn(table, name), selected) : getColumn(table, name);
      return target && target !== this.#name ? renumber(values as Int32Array, rowMaps[target]!) : values;
    });
    const count = selected?.length ?? table.length;
    const keys = this.#internKeys(added);
    const rowMap = new Int32Array(table.length).fill(NONE);
    let rows = keys ?? new Int32Array(count).map((_, index) => this.#length + index);

    if (!this.#tree) {
      for (let index = 0; index < count; index++) rowMap[selected ? selected[index]! : index] = rows[index]!;
    } else {
      const parents = (added[this.#parentColumn] as Int32Array).slice();
      rows = new Int32Array(count);
      for (let index = 0; index < count; index++) {
        if (parents[index] !== NONE) parents[index] = rowMap[parents[index]!]!;
        rows[index] = rowMap[selected ? selected[index]! : index] = this.#tree.intern(parents[index]!, keys![index]!);
      }
      added[this.#parentColumn] = parents;
    }
    this.#store(added, rows);
    return rowMap;
  }

  finish(): object {
    const columns = this.#declared.map(([name], index) => [name, this.#columns[index]!.slice(0, this.#length)]);
    return { length: this.#length, ...Object.fromEntries(columns) };
  }

  /** One number for each distinct key, less a reference to the table itself. Undefined if it has no key. */
  #internKeys(added: readonly ColumnValues[]): Int32Array | undefined {
    let words = this.#declared.flatMap(([name, { type, merge, target }], index) => {
      if (merge !== "key" || target === this.#name) return [];
      if (type === "int32") return [added[index] as Int32Array];
      if (type === "float64") return splitIntoWords(added[index] as Float64Array);
      return [Int32Array.from(this.#getKeyTexts(added, name), (text) => numbered(this.#textIds, text))];
    });
    // A tree numbers its rows itself, so a lone word can go to it as it is.
    if (words.length === 0 || (words.length === 1 && this.#tree)) return words[0];
    for (let step = 0; step === 0 || words.length > 1; step++) {
      this.#keyIndexes[step] ??= new TripleIndex();
      words = [internWords(this.#keyIndexes[step]!, words), ...words.slice(3)];
    }
    return words[0];
  }

  /** As in `SymbolTables.function`, a name is part of the key only where there is no linkage name. */
  #getKeyTexts(added: readonly ColumnValues[], column: string): readonly string[] {
    const getTexts = (name: string) => added[this.#declared.findIndex(([key]) => key === name)] as readonly string[];
    if (this.#name !== "functions" || column !== "name") return getTexts(column);
    const linkageNames = getTexts("linkageName");
    return getTexts("name").map((name, row) => (linkageNames[row] ? "" : name));
  }

  /** New rows come in ascending order, so a row is new exactly when it is the next one. */
  #store(added: readonly ColumnValues[], rows: Int32Array): void {
    const oldLength = this.#length;
    for (let index = 0; index < rows.length; index++) if (rows[index] === this.#length) this.#length++;
    for (const [index, [, { merge }]] of this.#declared.entries()) {
      const column = this.#columns[index]!;
      const target = Array.isArray(column) ? column : withRoom(column as Float64Array, this.#length);
      this.#columns[index] = target;
      mergeValues(target as Float64Array, oldLength, added[index] as Float64Array, rows, merge);
    }
  }
}

function mergeValues(target: Float64Array, length: number, values: Float64Array, rows: Int32Array, merge: string) {
  for (let index = 0, next = length; index < rows.length; index++) {
    const row = rows[index]!;
    if (row === next) target[next++] = values[index]!;
    else if (merge === "sum") target[row]! += values[index]!;
    else if (merge === "max") target[row] = Math.max(target[row]!, values[index]!);
  }
}

function renumber(references: Int32Array, rowMap: ArrayLike<number>): Int32Array {
  const renumbered = new Int32Array(references.length);
  for (let index = 0; index < references.length; index++) {
    renumbered[index] = references[index] === NONE ? NONE : rowMap[references[index]!]!;
  }
  return renumbered;
}

function splitIntoWords({ buffer, byteOffset, length }: Float64Array): Int32Array[] {
  const bits = new Int32Array(buffer, byteOffset, 2 * length);
  return [0, 1].map((half) => new Int32Array(length).map((_, row) => bits[2 * row + half]!));
}

/** Interns the first three of `words`, row by row. */
function internWords(index: TripleIndex, [first, second = first, third = first]: Int32Array[]): Int32Array {
  const ids = new Int32Array(first!.length);
  for (let row = 0; row < ids.length; row++) ids[row] = index.intern(first![row]!, second![row]!, third![row]!);
  return ids;
}
