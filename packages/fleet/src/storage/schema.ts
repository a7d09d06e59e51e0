// The tables of a dataset. docs/dataset-schema.md describes them; a change is a new SCHEMA_VERSION.
import type { BinaryKind } from "@perfloom/records";
import {
  BOOLEAN,
  type ColumnType,
  DOUBLE,
  INT32,
  INT64,
  INT64_LIST,
  TEXT,
  TEXT_MAP,
  TIMESTAMP,
} from "./column-types.ts";

export const SCHEMA_VERSION = 1;

/** The key, in the metadata of `recordings`, of the names of the segments that a compaction has made redundant. */
export const REPLACES_KEY = "perfloom.replaces";

export type Labels = Readonly<Record<string, string>>;

export interface RecordingRow {
  readonly id: string;
  readonly start: Date;
  /** In nanoseconds. */
  readonly duration: number;
  readonly labels: Labels;
  /** By event, in the order of the profile's events. */
  readonly units: Labels;
}

export interface FunctionRow {
  readonly id: bigint;
  readonly name: string;
  readonly binary: string;
  readonly kind: BinaryKind;
  readonly file: string;
  readonly line: number;
  readonly is_named: boolean;
}

export interface FunctionCostRow {
  readonly recording: string;
  readonly event: string;
  readonly function_id: bigint;
  readonly samples: number;
  readonly self: number;
  readonly total: number;
}

export interface StackRow {
  readonly recording: string;
  readonly event: string;
  readonly thread: string;
  /** Leaf first. */
  readonly function_ids: readonly bigint[] | BigInt64Array;
  readonly samples: number;
  readonly value: number;
}

export interface Rows {
  recordings: RecordingRow;
  functions: FunctionRow;
  function_costs: FunctionCostRow;
  stacks: StackRow;
}

export type TableName = keyof Rows;

const COLUMNS: { [Table in TableName]: { [Name in keyof Rows[Table]]: ColumnType<Rows[Table][Name]> } } = {
  recordings: { id: TEXT, start: TIMESTAMP, duration: DOUBLE, labels: TEXT_MAP, units: TEXT_MAP },
  functions: { id: INT64, name: TEXT, binary: TEXT, kind: TEXT, file: TEXT, line: INT32, is_named: BOOLEAN },
  function_costs: { recording: TEXT, event: TEXT, function_id: INT64, samples: DOUBLE, self: DOUBLE, total: DOUBLE },
  stacks: { recording: TEXT, event: TEXT, thread: TEXT, function_ids: INT64_LIST, samples: DOUBLE, value: DOUBLE },
};

export const TABLE_NAMES = Object.keys(COLUMNS) as TableName[];

export function listColumnNames<Table extends TableName>(table: Table): (keyof Rows[Table] & string)[] {
  return Object.keys(COLUMNS[table]) as (keyof Rows[Table] & string)[];
}

export function createColumns<Table extends TableName>(table: Table) {
  return listColumnNames(table).map((name) => ({ name, column: (COLUMNS[table][name] as ColumnType<never>)(name) }));
}
