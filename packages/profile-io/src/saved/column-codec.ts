import { ByteReader, ByteWriter, decodeText, encodeText } from "@perfloom/bytes";
import type { ColumnValues } from "@perfloom/profile";
import type { Column } from "@perfloom/records";

export type ColumnType = Column["type"];

/** `buffer` has 8 bytes for each value. The result may be a view of it. */
export function encodeColumn(type: ColumnType, values: ColumnValues, buffer: ArrayBuffer): Uint8Array {
  if (type === "text") return encodeText(JSON.stringify(values));
  if (type === "float64") return toBytePlanes(values as Float64Array, 8, buffer);
  if (type === "int32") return toBytePlanes(toDeltas(values as Int32Array, buffer), 4, buffer);
  const writer = new ByteWriter();
  for (const bytes of values as readonly Uint8Array[]) writer.u32(bytes.length).bytes(bytes);
  return writer.written();
}

/** Throws unless `bytes` holds exactly `length` values. */
export function decodeColumn(type: ColumnType, bytes: Uint8Array, length: number): ColumnValues {
  const values = decodeValues(type, bytes);
  if (values.length !== length) throw new Error(`it has ${values.length} values for ${length} rows`);
  return values;
}

function decodeValues(type: ColumnType, bytes: Uint8Array): ColumnValues {
  if (type === "float64") return new Float64Array(fromBytePlanes(bytes, 8));
  if (type === "int32") return sumDeltas(new Int32Array(fromBytePlanes(bytes, 4)));
  if (type === "text") {
    const texts: unknown = JSON.parse(decodeText(bytes));
    if (Array.isArray(texts) && texts.every((text) => typeof text === "string")) return texts;
    throw new Error("it is not a list of strings");
  }
  const reader = new ByteReader(bytes);
  const values = [];
  while (reader.remaining > 0) values.push(new Uint8Array(reader.subarray(reader.u32())));
  return values;
}

/** Most references are to a row near the previous one, so their differences repeat. */
function toDeltas(values: Int32Array, buffer: ArrayBuffer): Int32Array {
  // The byte planes take the first half.
  const deltas = new Int32Array(buffer, values.byteLength, values.length);
  for (let row = 0, previous = 0; row < values.length; previous = values[row++]!) deltas[row] = values[row]! - previous;
  return deltas;
}

function sumDeltas(deltas: Int32Array): Int32Array {
  for (let row = 1; row < deltas.length; row++) deltas[row]! += deltas[row - 1]!;
  return deltas;
}

/** All the lowest bytes, then all the next ones and so on: zstd finds little in numbers that lie whole. */
function toBytePlanes(
  { buffer, byteOffset, byteLength }: Int32Array | Float64Array,
  width: number,
  target: ArrayBuffer,
): Uint8Array {
  return transpose(new Uint8Array(buffer, byteOffset, byteLength), byteLength / width, width, target);
}

function fromBytePlanes(planes: Uint8Array, width: number): ArrayBuffer {
  if (planes.length % width !== 0) throw new Error(`its ${planes.length} bytes are no multiple of ${width}`);
  return transpose(planes, width, planes.length / width).buffer;
}

function transpose(
  matrix: Uint8Array,
  rowCount: number,
  columnCount: number,
  target = new ArrayBuffer(matrix.length),
): Uint8Array<ArrayBuffer> {
  const transposed = new Uint8Array(target, 0, matrix.length);
  for (let row = 0, source = 0; row < rowCount; row++) {
    for (let column = 0; column < columnCount; column++) transposed[column * rowCount + row] = matrix[source++]!;
  }
  return transposed;
}
