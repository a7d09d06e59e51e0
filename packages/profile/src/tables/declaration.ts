// Access to a profile's tables by their declaration, for code that treats every column alike.
import {
  type Column,
  type ColumnArrays,
  type Columns,
  NONE,
  PROFILE_TABLES,
  type Profile,
  type ProfileTable,
  type TableName,
} from "@perfloom/records";

export type ColumnValues = ColumnArrays[keyof ColumnArrays];

/** Each table comes after those that it refers to. */
export const TABLE_NAMES = Object.keys(PROFILE_TABLES) as TableName[];

export function listColumns(table: TableName): [name: string, column: Column][] {
  return Object.entries<Column>(PROFILE_TABLES[table] as Columns);
}

export function getColumn<Values extends ColumnValues = ColumnValues>(table: object, name: string): Values {
  return (table as Record<string, Values>)[name]!;
}

/** The number of rows in the table or list that a column's `target` names. */
export function countRows(profile: Profile, target: string): number {
  return profile[target as TableName]?.length ?? 0;
}

/** `length` rows with the `given` columns. The others hold `NONE` if they are references, or else 0 or nothing. */
export function createTable<Name extends TableName>(
  name: Name,
  length: number,
  given: Partial<ProfileTable<Name>> = {},
): ProfileTable<Name> {
  const columns = listColumns(name).map(([key, column]) => [
    key,
    getColumn(given, key) ?? createColumn(column, length),
  ]);
  return { length, ...Object.fromEntries(columns) };
}

export function createColumn({ type, target }: Column, length: number): ColumnValues {
  if (type === "int32") return new Int32Array(length).fill(target ? NONE : 0);
  if (type === "float64") return new Float64Array(length);
  return new Array(length).fill(type === "text" ? "" : new Uint8Array());
}

/** `table` with `count` more rows, whose columns are as for `createTable`. */
export function appendRows<Name extends TableName>(
  name: Name,
  table: ProfileTable<Name>,
  count: number,
  given: Partial<ProfileTable<Name>>,
): ProfileTable<Name> {
  const added = createTable(name, count, given);
  const length = table.length + count;
  const columns = listColumns(name).map(([key, column]) => {
    const [first, second] = [getColumn(table, key), getColumn(added, key)];
    if (Array.isArray(first)) return [key, first.concat(second)];
    const joined = createColumn(column, length) as Float64Array;
    joined.set(first as Float64Array);
    joined.set(second as Float64Array, table.length);
    return [key, joined];
  });
  return { length, ...Object.fromEntries(columns) };
}

/** A table of these `rows` alone. References to it are not renumbered: `compactProfile` does that. */
export function pickRows<Name extends TableName>(
  name: Name,
  table: ProfileTable<Name>,
  rows: Int32Array,
): ProfileTable<Name> {
  const columns = listColumns(name).map(([key]) => [key, pick(getColumn(table, key), rows)]);
  return { length: rows.length, ...Object.fromEntries(columns) };
}

/** The values of `column` in `rows`. */
export function pick<Values extends ColumnValues>(column: Values, rows: Int32Array): Values {
  const picked = new (column.constructor as new (length: number) => unknown[])(rows.length);
  for (let index = 0; index < rows.length; index++) picked[index] = column[rows[index]!];
  return picked as unknown as Values;
}
