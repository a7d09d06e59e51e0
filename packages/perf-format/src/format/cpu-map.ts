import { type ByteReader, PerfloomError } from "@perfloom/bytes";
import type { Codec } from "./codec.ts";

const Form = { LIST: 0, MASK: 1, RANGE: 2 };
const ANY_CPU = -1;
/** Above what Linux can be built for. */
const MAX_CPUS = 16384;

/** A set of CPUs, read in any of perf's three forms and written as a list. */
export const cpuMap: Codec<number[]> = {
  read(reader) {
    const form = reader.u16();
    const cpus = form === Form.MASK ? readMask(reader) : form === Form.RANGE ? readRange(reader) : readList(reader);
    reader.skip(reader.remaining);
    return cpus;
  },
  write(writer, cpus = []) {
    writer.u16(Form.LIST).u16(cpus.length);
    for (const cpu of cpus) writer.u16(cpu);
  },
};

function readList(reader: ByteReader): number[] {
  return Array.from({ length: reader.u16() }, () => reader.i16());
}

function readMask(reader: ByteReader): number[] {
  const words = reader.u16();
  const bitsPerWord = reader.u16() === 4 ? 32 : 64;
  if (bitsPerWord === 64) reader.skip(4);
  const cpus: number[] = [];
  for (let word = 0; word < words; word++) {
    let bits = bitsPerWord === 32 ? BigInt(reader.u32()) : reader.u64();
    for (let cpu = word * bitsPerWord; bits !== 0n; cpu++, bits >>= 1n) if (bits & 1n) cpus.push(cpu);
  }
  return cpus;
}

function readRange(reader: ByteReader): number[] {
  const any = reader.u8() ? [ANY_CPU] : [];
  reader.skip(1);
  const first = reader.i16();
  const last = reader.i16();
  if (last >= MAX_CPUS || first < ANY_CPU)
    throw new PerfloomError("bad-record", `no machine has CPUs ${first} to ${last}`);
  return [...any, ...Array.from({ length: last - first + 1 }, (_, index) => first + index)];
}
