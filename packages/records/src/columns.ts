/** In a column of indices: no such row. */
export const NONE = -1;

/** What holds a column of each type. */
export interface ColumnArrays {
  readonly int32: Int32Array;
  readonly float64: Float64Array;
  readonly text: readonly string[];
  readonly bytes: readonly Uint8Array[];
}

/** One column of a profile's table. Compaction, merging and the `.perfloom` codec know a column by this alone. */
export interface Column {
  readonly type: keyof ColumnArrays;
  /**
   * Rows that agree in every `key` column are one row, which has the `sum`, `max` or `first` of their other values.
   * The rows of a table with no key all stay apart.
   */
  readonly merge: "key" | "sum" | "max" | "first";
  /** The table or list that its values are rows of. A table's references to itself are to earlier rows. */
  readonly target?: string;
  /** Whether a reference may be `NONE`. */
  readonly isOptional?: boolean;
  /** Whether the row only adds detail to the one that it refers to, and so is kept exactly when that is. */
  readonly isOwner?: boolean;
}

export type Columns = Readonly<Record<string, Column>>;

/** Parallel arrays of `length` values, one for each declared column. */
export type Table<Declared extends Columns> = { readonly length: number } & {
  readonly [Name in keyof Declared]: ColumnArrays[Declared[Name]["type"]];
};
