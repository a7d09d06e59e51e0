// Typed arrays as one payload: the length of a JSON table of contents, the table, and each array aligned to 8 bytes.
import { alignUp, decodeText, encodeText } from "@perfloom/bytes";

export type Columns = { readonly [name: string]: Float64Array | Int32Array | Uint8Array };

export interface ColumnCache {
  readColumns(name: string): Columns | undefined;
  writeColumns(name: string, columns: Columns): void;
}

type TableRow = [name: string, elementSize: keyof typeof TYPES, length: number];

const TYPES = { 8: Float64Array, 4: Int32Array, 1: Uint8Array };
const ALIGNMENT = 8;

export function packColumns(columns: Columns): Uint8Array {
  const rows = Object.entries(columns).map(([name, column]) => [name, column.BYTES_PER_ELEMENT, column.length]);
  const table = encodeText(JSON.stringify(rows));
  const parts = [Float64Array.of(table.length), table, ...Object.values(columns)];
  const payload = new Uint8Array(parts.reduce((size, part) => size + alignUp(part.byteLength, ALIGNMENT), 0));
  let offset = 0;
  for (const { buffer, byteOffset, byteLength } of parts) {
    payload.set(new Uint8Array(buffer, byteOffset, byteLength), offset);
    offset += alignUp(byteLength, ALIGNMENT);
  }
  return payload;
}

/** The columns are views of `payload`, which must be aligned. */
export function unpackColumns(payload: Uint8Array): Columns {
  let offset = payload.byteOffset;
  const take = (elementSize: TableRow[1], length: number) => {
    const column = new TYPES[elementSize](payload.buffer as ArrayBuffer, offset, length);
    offset += alignUp(column.byteLength, ALIGNMENT);
    return column;
  };
  const rows: TableRow[] = JSON.parse(decodeText(take(1, take(8, 1)[0]!) as Uint8Array));
  return Object.fromEntries(rows.map(([name, elementSize, length]) => [name, take(elementSize, length)]));
}
