// The types of a dataset's columns: each one's Parquet schema, and how it buffers the values of a row group.
import type { DecodedArray } from "hyparquet";
import type { SchemaElement } from "hyparquet-writer";
import type { LeafColumn } from "./column-chunk.ts";

export interface Column<Value> {
  readonly schema: SchemaElement[];
  /** Returns the number of values that it added. */
  add(value: Value): number;
  /** Empties the buffer. The result is valid until the next `add`. */
  take(): LeafColumn[];
}

export type ColumnType<Value> = (name: string) => Column<Value>;

const UTF8 = { type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "REQUIRED" } as const;

function createScalarType<Value>(
  fields: Required<Pick<SchemaElement, "type">> & Partial<SchemaElement>,
  convert = (values: Value[]): DecodedArray => values,
): ColumnType<Value> {
  return (name) => {
    const values: Value[] = [];
    return {
      schema: [{ name, repetition_type: "REQUIRED", ...fields }],
      add(value) {
        values.push(value);
        return 1;
      },
      take: () => [{ path: [name], type: fields.type, values: convert(values.splice(0)) }],
    };
  };
}

export const TEXT = createScalarType<string>(UTF8);
export const BOOLEAN = createScalarType<boolean>({ type: "BOOLEAN" });
export const INT32 = createScalarType<number>({ type: "INT32" }, (values) => new Int32Array(values));
export const INT64 = createScalarType<bigint>({ type: "INT64" }, (values) => new BigInt64Array(values));
export const DOUBLE = createScalarType<number>({ type: "DOUBLE" }, (values) => new Float64Array(values));
/** In milliseconds, as Spark rejects timestamps in nanoseconds. */
export const TIMESTAMP = createScalarType<Date>({ type: "INT64", converted_type: "TIMESTAMP_MILLIS" }, (values) =>
  BigInt64Array.from(values, (date) => BigInt(+date)),
);

export const INT64_LIST: ColumnType<ArrayLike<bigint>> = (name) => {
  const lengths: number[] = [];
  let [elements, elementCount] = [new BigInt64Array(2 ** 12), 0];
  return {
    schema: [
      { name, repetition_type: "REQUIRED", converted_type: "LIST", num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      { name: "element", repetition_type: "REQUIRED", type: "INT64" },
    ],
    add(list) {
      const end = elementCount + list.length;
      if (end > elements.length) elements = new BigInt64Array(elements.buffer.transferToFixedLength(2 * 8 * end));
      elements.set(list, elementCount);
      elementCount = end;
      lengths.push(list.length);
      return list.length;
    },
    take() {
      const values = elements.subarray(0, elementCount);
      elementCount = 0;
      return [{ path: [name, "list", "element"], type: "INT64", values, lengths: lengths.splice(0) }];
    },
  };
};

export const TEXT_MAP: ColumnType<Readonly<Record<string, string>>> = (name) => {
  const rows: [string, string][][] = [];
  return {
    schema: [
      { name, repetition_type: "REQUIRED", converted_type: "MAP", num_children: 1 },
      { name: "key_value", repetition_type: "REPEATED", num_children: 2 },
      { name: "key", ...UTF8 },
      { name: "value", ...UTF8 },
    ],
    add: (map) => 2 * rows[rows.push(Object.entries(map)) - 1]!.length,
    take() {
      const lengths = rows.map((entries) => entries.length);
      const entries = rows.splice(0).flat();
      return ["key", "value"].map((leaf, index) => ({
        path: [name, "key_value", leaf],
        type: UTF8.type,
        values: entries.map((entry) => entry[index]),
        lengths,
      }));
    },
  };
};
