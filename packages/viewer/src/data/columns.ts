// Numeric columns as one string: zigzag varints, deflated, in base64. Each column starts with a byte for its encoding.
import { withRoom } from "@perfloom/bytes";

export type NumericColumn = Int32Array | Float64Array;

const Encoding = { FLOAT: 0, PLAIN: 1, DELTA: 2, CONSTANT: 3 } as const;
/** The zigzag form of a difference between two such values is still a safe integer. */
const MAX_INTEGER = 2 ** 50;
const MAX_VALUE_SIZE = 8;
const SAMPLING_STRIDE = 17;

export async function encodeColumns(columns: readonly NumericColumn[]): Promise<string> {
  let bytes = new Uint8Array(1024);
  let offset = 0;
  for (const column of columns) {
    bytes = withRoom(bytes, offset + 1 + MAX_VALUE_SIZE * column.length);
    offset = encodeColumn(column, bytes, offset);
  }
  return (await transformBytes(bytes.subarray(0, offset), new CompressionStream("deflate"))).toBase64();
}

/** Fills `columns`, which must have the types and lengths of those that were encoded. */
export async function decodeColumns(text: string, columns: readonly NumericColumn[]): Promise<void> {
  const bytes = await transformBytes(Uint8Array.fromBase64(text), new DecompressionStream("deflate"));
  let offset = 0;
  for (const column of columns) offset = decodeColumn(column, bytes, offset);
}

async function transformBytes(bytes: Uint8Array<ArrayBuffer>, stream: CompressionStream): Promise<Uint8Array> {
  return new Uint8Array(await new Response(new Response(bytes).body!.pipeThrough(stream)).arrayBuffer());
}

function selectEncoding(column: NumericColumn): number {
  if (column.length > 1 && column.every((value) => value === column[0])) return Encoding.CONSTANT;
  const isInteger = (value: number) => Number.isInteger(value) && Math.abs(value) <= MAX_INTEGER;
  if (column instanceof Float64Array && !column.every(isInteger)) return Encoding.FLOAT;
  let savedBits = 0;
  for (let row = 1; row < column.length; row += SAMPLING_STRIDE) {
    savedBits += Math.log2((Math.abs(column[row]!) + 1) / (Math.abs(column[row]! - column[row - 1]!) + 1));
  }
  return savedBits > 0 ? Encoding.DELTA : Encoding.PLAIN;
}

/** Returns the offset after the column, as `decodeColumn` does. */
function encodeColumn(column: NumericColumn, bytes: Uint8Array, start: number): number {
  const encoding = selectEncoding(column);
  bytes[start] = encoding;
  let offset = start + 1;
  if (encoding === Encoding.CONSTANT) return encodeColumn(column.subarray(0, 1), bytes, offset);
  if (encoding === Encoding.FLOAT) {
    bytes.set(new Uint8Array(column.buffer, column.byteOffset, column.byteLength), offset);
    return offset + column.byteLength;
  }
  for (let row = 0, base = 0; row < column.length; row++) {
    const value = column[row]! - base;
    if (encoding === Encoding.DELTA) base = column[row]!;
    let rest = value < 0 ? -2 * value - 1 : 2 * value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) bytes[offset++] = 0x80 | (rest & 0x7f);
    bytes[offset++] = rest;
  }
  return offset;
}

function decodeColumn(column: NumericColumn, bytes: Uint8Array, start: number): number {
  const encoding = bytes[start];
  let offset = start + 1;
  if (encoding === Encoding.CONSTANT) {
    offset = decodeColumn(column.subarray(0, 1), bytes, offset);
    column.fill(column[0]!);
    return offset;
  }
  if (encoding === Encoding.FLOAT) {
    new Uint8Array(column.buffer).set(bytes.subarray(offset, offset + column.byteLength));
    return offset + column.byteLength;
  }
  const { length } = column;
  const isDelta = encoding === Encoding.DELTA;
  for (let row = 0, base = 0; row < length; row++) {
    let byte = bytes[offset++]!;
    const isNegative = byte & 1;
    let magnitude = (byte & 0x7f) >> 1;
    for (let scale = 0x40; byte >= 0x80; scale *= 0x80) {
      byte = bytes[offset++]!;
      magnitude += (byte & 0x7f) * scale;
    }
    const value = isNegative ? base - magnitude - 1 : base + magnitude;
    column[row] = value;
    if (isDelta) base = value;
  }
  return offset;
}
