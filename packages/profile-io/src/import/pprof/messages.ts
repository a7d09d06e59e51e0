// The messages of https://github.com/google/pprof/blob/main/proto/profile.proto. Text fields are string table indices.
import { ByteReader, decodeText, orError, PerfloomError } from "@perfloom/bytes";
import { checkLimit } from "../limits.ts";
import {
  createDecoder,
  createPprofError,
  readAddress,
  readInt64,
  readMessage,
  skipField,
  WireType,
} from "./protobuf.ts";

export const ProfileField = {
  SAMPLE_TYPE: 1,
  SAMPLE: 2,
  MAPPING: 3,
  LOCATION: 4,
  FUNCTION: 5,
  STRING_TABLE: 6,
  TIME_NANOS: 9,
  DURATION_NANOS: 10,
  PERIOD_TYPE: 11,
  COMMENT: 13,
  DEFAULT_SAMPLE_TYPE: 14,
  DOC_URL: 15,
} as const;
export const SampleField = { LOCATION_ID: 1, VALUE: 2, LABEL: 3 } as const;
const LOCATION_LINE_FIELD = 4;

export const decodeValueType = createDecoder({ type: [1, readInt64], unit: [2, readInt64] });
export const decodeLabel = createDecoder({ key: [1, readInt64], text: [2, readInt64], number: [3, readInt64] });
export const decodeMapping = createDecoder({
  id: [1, readAddress],
  memoryStart: [2, readAddress],
  fileOffset: [4, readAddress],
  filename: [5, readInt64],
  buildId: [6, readInt64],
});
export const decodeLocation = createDecoder(
  { id: [1, readAddress], mappingId: [2, readAddress], address: [3, readAddress] },
  LOCATION_LINE_FIELD,
);
export const decodeLine = createDecoder({ functionId: [1, readAddress], line: [2, readInt64] });
export const decodeFunction = createDecoder({
  id: [1, readAddress],
  name: [2, readInt64],
  systemName: [3, readInt64],
  filename: [4, readInt64],
  startLine: [5, readInt64],
});

/** Whether the start of a file is a run of `Profile`'s fields, the last of which may be incomplete. */
export function isPprof(head: Uint8Array): boolean {
  const reader = new ByteReader(head);
  let hasMessage = false;
  const outcome = orError(() => {
    while (reader.remaining > 0) {
      const tag = reader.uleb();
      const field = Math.floor(tag / 8);
      const isMessage = field <= ProfileField.STRING_TABLE || field === ProfileField.PERIOD_TYPE;
      const isExpected = tag % 8 === (isMessage ? WireType.LENGTH_DELIMITED : WireType.VARINT);
      if (field < 1 || field > ProfileField.DOC_URL || !(isExpected || field === ProfileField.COMMENT)) return false;
      skipField(reader, tag);
      hasMessage ||= isMessage;
    }
    return true;
  });
  // Text can pass for a few fields, but lacks the tag of a message's first field.
  return (
    hasMessage &&
    head.includes(0x08) &&
    (outcome === true || (outcome instanceof PerfloomError && outcome.code === "out-of-bounds"))
  );
}

/** The top-level message. Its fields come in any order, so embedded messages are only indexed here. */
export class PprofMessage {
  readonly #reader: ByteReader;
  /** By field number: the offsets of embedded messages, or the values of integers. Samples are not indexed. */
  readonly #entries = new Map<number, number[]>();
  readonly #strings: string[];

  constructor(bytes: Uint8Array) {
    const reader = new ByteReader(bytes);
    this.#reader = reader;
    while (reader.remaining > 0) {
      const tag = reader.uleb();
      const field = Math.floor(tag / 8);
      if (field === ProfileField.SAMPLE || field > ProfileField.DOC_URL) skipField(reader, tag);
      else if (field === ProfileField.COMMENT && tag % 8 === WireType.LENGTH_DELIMITED) {
        for (const packed = readMessage(reader); packed.remaining > 0;) this.#addEntry(field, readInt64(packed));
      } else if (field > ProfileField.STRING_TABLE && tag % 8 === WireType.VARINT)
        this.#addEntry(field, readInt64(reader));
      else {
        if (field <= ProfileField.STRING_TABLE && tag % 8 === WireType.LENGTH_DELIMITED)
          this.#addEntry(field, reader.position);
        skipField(reader, tag);
      }
    }
    this.#strings = this.mapMessages(ProfileField.STRING_TABLE, (text) => {
      checkLimit("bytes in one name", text.remaining);
      return decodeText(text.subarray(text.remaining));
    });
    if (this.#strings[0] !== "")
      throw createPprofError("its string table is missing, or does not begin with an empty string");
  }

  getString(index: number): string {
    const text = this.#strings[index];
    if (text === undefined) throw createPprofError(`it refers to string ${index}, but has ${this.#strings.length}`);
    return text;
  }

  getIntegers(field: number): readonly number[] {
    return this.#entries.get(field) ?? [];
  }

  mapMessages<Value>(field: number, decode: (message: ByteReader) => Value): Value[] {
    return this.getIntegers(field).map((offset) => decode(readMessage(this.#reader.seek(offset))));
  }

  forEachSample(visit: (message: ByteReader) => void): void {
    const reader = new ByteReader(this.#reader.bytes);
    while (reader.remaining > 0) {
      const tag = reader.uleb();
      if (tag === ProfileField.SAMPLE * 8 + WireType.LENGTH_DELIMITED) visit(readMessage(reader));
      else skipField(reader, tag);
    }
  }

  #addEntry(field: number, value: number): void {
    checkLimit("entries in one table", this.#entries.getOrInsertComputed(field, () => []).push(value));
  }
}
