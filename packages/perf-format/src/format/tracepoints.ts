// Loaded only for recordings that have tracepoints.
import { ByteReader, decodePaddedText, decodeText, orError, PerfloomError } from "@perfloom/bytes";
import type { TracepointField, TracepointFormat, TracepointValue } from "@perfloom/records";

const MAGIC = "\x17\x08Dtracing";

/** The formats in a recording's tracing data, which holds copies of tracefs's `format` files. */
export function parseTracingData(bytes: Uint8Array): TracepointFormat[] {
  const opening = new ByteReader(bytes);
  if (decodeText(opening.subarray(MAGIC.length)) !== MAGIC)
    throw new PerfloomError("bad-feature", "it has no magic number");
  opening.skipCString(); // version
  const reader = new ByteReader(bytes, opening.u8() === 0).seek(opening.position);
  reader.skip(1 + 4); // the size of a long, and of a page
  for (let headers = 2; headers > 0; headers--) {
    reader.skipCString();
    reader.skip(reader.u64Number());
  }

  const formats: TracepointFormat[] = [];
  const readSystem = (system: string) => {
    for (let left = reader.u32(); left > 0; left--) {
      const format = parseFormat(system, decodeText(reader.subarray(reader.u64Number())), reader.littleEndian);
      if (format) formats.push(format);
    }
  };
  readSystem("ftrace");
  for (let left = reader.u32(); left > 0; left--) readSystem(reader.cString());
  return formats;
}

function parseFormat(system: string, text: string, littleEndian: boolean): TracepointFormat | undefined {
  const name = /^name: (.+)/m.exec(text)?.[1];
  const id = /^ID: (\d+)/m.exec(text)?.[1];
  if (!name || !id) return undefined;
  return {
    system,
    name,
    id: Number(id),
    littleEndian,
    fields: text.split("\n").flatMap((line) => parseField(line) ?? []),
  };
}

/** Longer lines are print formats. */
const MAX_FIELD_LINE = 512;
const FIELD = /^\s*field[^:]*:([^;]*?)(\w+)(\[[^;]*\])?;\s*offset:(\d+);\s*size:(\d+);(?:\s*signed:(\d))?/;

function parseField(line: string): TracepointField | undefined {
  const match = line.length <= MAX_FIELD_LINE && line.includes("offset:") ? FIELD.exec(line) : null;
  if (!match) return undefined;
  const [, type = "", name = "", dimension = "", offset, size, signed] = match;
  return { name, type: type.trim() + dimension, offset: Number(offset), size: Number(size), signed: signed === "1" };
}

type Decoder = (reader: ByteReader) => TracepointValue;

/** Makes the decoder of a tracepoint's raw data. A field that lies outside the data is left out. */
export function createFieldDecoder(format: TracepointFormat): (raw: Uint8Array) => Record<string, TracepointValue> {
  const longSize = format.fields.find(({ type }) => /^(unsigned )?long$|\*$/.test(type))?.size ?? 8;
  const fields = format.fields.map((field) => ({ ...field, decode: createDecoder(field, longSize) }));
  return (raw) => {
    const reader = new ByteReader(raw, format.littleEndian);
    const values: [string, TracepointValue][] = [];
    for (const { name, offset, decode } of fields) {
      const value = orError(() => decode(reader.seek(offset)));
      if (!(value instanceof PerfloomError)) values.push([name, value]);
    }
    return Object.fromEntries(values);
  };
}

function createDecoder({ type, size, signed }: TracepointField, longSize: number): Decoder {
  const dynamic = /^__(data|rel)_loc /.exec(type);
  const elementType = type.replace(/^__\w+_loc |\bconst |\[.*/g, "").trim();
  const isArray = dynamic || type.endsWith("]") || size === 0;
  if (!isArray) return integer(size, signed) ?? ((reader) => reader.subarray(size).slice());

  const count = Number(/\[(\d+)\]$/.exec(type)?.[1]);
  const decode = createArrayDecoder(elementType, count > 0 ? size / count : getSize(elementType, longSize), signed);
  if (!dynamic) return (reader) => decode(reader.take(size || reader.remaining));
  return (reader) => {
    // The field holds a length and an offset, from the start of the data or from the field's own end.
    const location = reader.u32();
    const origin = dynamic[1] === "rel" ? reader.position : 0;
    return decode(reader.seek(origin + (location & 0xffff)).take(location >>> 16));
  };
}

function createArrayDecoder(elementType: string, elementSize: number, signed: boolean): Decoder {
  if (elementType === "char") return (reader) => decodePaddedText(reader.subarray(reader.remaining));
  const element = elementSize > 1 ? integer(elementSize, signed) : undefined;
  if (!element) return (reader) => reader.subarray(reader.remaining).slice();
  return (reader) => Array.from({ length: Math.floor(reader.remaining / elementSize) }, () => element(reader));
}

function getSize(type: string, longSize: number): number {
  const bits = /^_*(?:[us]|u?int|[bl]e)(8|16|32|64)(?:_t)?$/.exec(type)?.[1];
  if (bits) return Number(bits) / 8;
  if (type.endsWith("long long")) return 8;
  if (/\blong$|\*$/.test(type)) return longSize;
  if (/\bshort$/.test(type)) return 2;
  return /\bint$/.test(type) ? 4 : 1;
}

function integer(size: number, signed: boolean): ((reader: ByteReader) => number | bigint) | undefined {
  if (size !== 1 && size !== 2 && size !== 4 && size !== 8) return undefined;
  const method = `${signed ? "i" : "u"}${8 * size}` as `${"i" | "u"}${8 | 16 | 32 | 64}`;
  return (reader) => reader[method]();
}
