import { type ByteReader, type ByteWriter, decodePaddedText } from "@perfloom/bytes";

/** One description of a piece of the format, for reading and for writing. A value left out is written as zero. */
export interface Codec<Value> {
  read(reader: ByteReader): Value;
  write(writer: ByteWriter, value: Value | undefined): void;
}

export const u16: Codec<number> = { read: (reader) => reader.u16(), write: (writer, value = 0) => writer.u16(value) };
export const u32: Codec<number> = { read: (reader) => reader.u32(), write: (writer, value = 0) => writer.u32(value) };
export const i32: Codec<number> = { read: (reader) => reader.i32(), write: u32.write };
export const u64: Codec<bigint> = { read: (reader) => reader.u64(), write: (writer, value = 0n) => writer.u64(value) };
export const i64: Codec<bigint> = { read: (reader) => reader.i64(), write: u64.write };

/** A 64-bit field whose values are far below 2^53. */
export const u64Number: Codec<number> = {
  read: (reader) => reader.u64Number(),
  write: (writer, value = 0) => writer.u64(value),
};

export const f64: Codec<number> = {
  read: (reader) => reader.view.getFloat64(reader.skip(8), reader.littleEndian),
  write: (writer, value = 0) => writer.u64(new BigUint64Array(Float64Array.of(value).buffer)[0]!),
};

export const remainingBytes: Codec<Uint8Array> = {
  read: (reader) => reader.subarray(reader.remaining).slice(),
  write: (writer, bytes) => bytes && writer.bytes(bytes),
};

/** The last field of a record: text, a NUL and padding. */
export const finalText: Codec<string> = {
  read: (reader) => decodePaddedText(reader.subarray(reader.remaining)),
  write: (writer, text = "") => writer.cString(text).align(8),
};

/** Text in a feature section: a length, then that many bytes, filled up with NULs. */
export const sizedText: Codec<string> = {
  read: (reader) => reader.paddedString(reader.u32()),
  write(writer, text = "") {
    const start = writer.u32(0).length;
    writer.cString(text).zeros(-(writer.length - start) & 63);
    writer.setU32(start - 4, writer.length - start);
  },
};

export function fixedText(size: number): Codec<string> {
  return {
    read: (reader) => reader.paddedString(size),
    write(writer, text = "") {
      const end = writer.length + size;
      writer.text(text);
      writer.length = Math.min(writer.length, end - 1);
      writer.zeros(end - writer.length);
    },
  };
}

export function hex(size: number): Codec<string> {
  return {
    read: (reader) => reader.subarray(size).toHex(),
    write: (writer, text = "") => writer.bytes(Uint8Array.fromHex(text.padEnd(2 * size, "0").slice(0, 2 * size))),
  };
}

/** `field`, then bytes that mean nothing. */
export function padded<Value>(field: Codec<Value>, padding: number): Codec<Value> {
  return {
    read(reader) {
      const value = field.read(reader);
      reader.skip(padding);
      return value;
    },
    write(writer, value) {
      field.write(writer, value);
      writer.zeros(padding);
    },
  };
}

/** A count, then that many items. A false count runs into the reader's end before it can use up memory. */
export function list<Item>(count: Codec<number>, item: Codec<Item>): Codec<Item[]> {
  return {
    read(reader) {
      const items: Item[] = [];
      for (let left = count.read(reader); left > 0; left--) items.push(item.read(reader));
      return items;
    },
    write(writer, items = []) {
      count.write(writer, items.length);
      for (const value of items) item.write(writer, value);
    },
  };
}

export const remainingWords: Codec<bigint[]> = {
  read: (reader) => Array.from({ length: reader.remaining >> 3 }, () => reader.u64()),
  write(writer, words = []) {
    for (const word of words) writer.u64(word);
  },
};

/** Fields one after another, in the order given. */
export function struct<Value extends object>(fields: { [Name in keyof Value]: Codec<Value[Name]> }): Codec<Value> {
  const names = Object.keys(fields) as (keyof Value)[];
  return {
    read(reader) {
      const value = {} as Value;
      for (const name of names) value[name] = fields[name].read(reader);
      return value;
    },
    write(writer, value) {
      for (const name of names) fields[name].write(writer, value?.[name]);
    },
  };
}

/** Where the C bit field of `width` bits at `position` lies in its 64-bit word. Big-endian compilers fill from the top. */
export function bitFieldShift(position: number, width: number, littleEndian: boolean): number {
  return littleEndian ? position : 64 - position - width;
}

/** A 64-bit word of C bit fields, given by their widths in order. Those of one bit are booleans. */
export function bitFields<Value extends object>(widths: { [Name in keyof Value]: number }): Codec<Value> {
  let next = 0;
  const fields = (Object.entries(widths) as [string, number][]).map(([name, width]) => {
    next += width;
    return { name, width, position: next - width };
  });
  return {
    read(reader) {
      const word = reader.u64();
      const value: Record<string, number | boolean> = {};
      for (const { name, width, position } of fields) {
        const shift = BigInt(bitFieldShift(position, width, reader.littleEndian));
        const bits = Number(BigInt.asUintN(width, word >> shift));
        value[name] = width === 1 ? bits === 1 : bits;
      }
      return value as Value;
    },
    write(writer, value) {
      let word = 0n;
      for (const { name, width, position } of fields) {
        const bits = (value as Record<string, number | boolean> | undefined)?.[name];
        if (!bits) continue;
        word |= BigInt.asUintN(width, BigInt(bits)) << BigInt(bitFieldShift(position, width, writer.littleEndian));
      }
      writer.u64(word);
    },
  };
}

export function countBits(mask: bigint): number {
  return mask.toString(2).replaceAll("0", "").length;
}
