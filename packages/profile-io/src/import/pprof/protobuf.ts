import { type Address, addressFromHalves, type ByteReader, PerfloomError } from "@perfloom/bytes";

export const WireType = { VARINT: 0, FIXED64: 1, LENGTH_DELIMITED: 2, FIXED32: 5 } as const;

/** The key that precedes a field. */
export function createTag(field: number, wireType: number): number {
  return field * 8 + wireType;
}

export function createPprofError(message: string): PerfloomError {
  return new PerfloomError("bad-pprof", message);
}

export function readMessage(reader: ByteReader): ByteReader {
  return reader.take(reader.uleb());
}

export function skipField(reader: ByteReader, tag: number): void {
  const wireType = tag % 8;
  if (wireType === WireType.VARINT) reader.skipLeb();
  else if (wireType === WireType.LENGTH_DELIMITED) reader.skip(reader.uleb());
  else if (wireType === WireType.FIXED64) reader.skip(8);
  else if (wireType === WireType.FIXED32) reader.skip(4);
  else throw createPprofError(`the field before byte ${reader.position} has the unknown wire type ${wireType}`);
}

/** An `int64`, rounded beyond ±2^53. */
export function readInt64(reader: ByteReader): number {
  const start = reader.position;
  const value = reader.uleb();
  return value < 2 ** 63 ? value : Number(BigInt.asIntN(64, rereadExactly(reader, start)));
}

/** The low 53 bits of a `uint64`, which also keep apart ids that are hashes or kernel addresses. */
export function readAddress(reader: ByteReader): Address {
  const start = reader.position;
  const value = reader.uleb();
  if (value < 2 ** 53) return value;
  const exact = rereadExactly(reader, start);
  return addressFromHalves(Number(BigInt.asUintN(32, exact >> 32n)), Number(BigInt.asUintN(32, exact)));
}

function rereadExactly({ bytes, position }: ByteReader, start: number): bigint {
  return bytes.subarray(start, position).reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n);
}

type FieldReader<Value> = (reader: ByteReader) => Value;

/**
 * Returns a decoder for a message's integer fields, given as `name: [field number, reader]`. An absent one is 0.
 * It passes each embedded message in the field `embeddedField` to its callback, and skips all else.
 */
export function createDecoder<Name extends string>(
  fields: Record<Name, readonly [number, FieldReader<number>]>,
  embeddedField?: number,
): (message: ByteReader, onEmbedded?: FieldReader<void>) => Record<Name, number> {
  const names = Object.keys(fields) as Name[];
  const defaults = Object.fromEntries(names.map((name) => [name, 0])) as Record<Name, number>;
  const namesByTag = new Map(names.map((name) => [createTag(fields[name][0], WireType.VARINT), name]));
  const embeddedTag = embeddedField && createTag(embeddedField, WireType.LENGTH_DELIMITED);
  return (message, onEmbedded) => {
    const values = { ...defaults };
    while (message.remaining > 0) {
      const tag = message.uleb();
      const name = namesByTag.get(tag);
      if (name) values[name] = fields[name][1](message);
      else if (tag === embeddedTag && onEmbedded) onEmbedded(readMessage(message));
      else skipField(message, tag);
    }
    return values;
  };
}
