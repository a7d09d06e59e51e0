import type { ByteReader } from "@perfloom/bytes";
import { checkLimit } from "../limits.ts";
import { decodeLabel, SampleField } from "./messages.ts";
import { createPprofError, createTag, readAddress, readInt64, readMessage, skipField, WireType } from "./protobuf.ts";

const { VARINT, LENGTH_DELIMITED } = WireType;
const LOCATION_ID = createTag(SampleField.LOCATION_ID, VARINT);
const PACKED_LOCATION_IDS = createTag(SampleField.LOCATION_ID, LENGTH_DELIMITED);
const VALUE = createTag(SampleField.VALUE, VARINT);
const PACKED_VALUES = createTag(SampleField.VALUE, LENGTH_DELIMITED);
const LABEL = createTag(SampleField.LABEL, LENGTH_DELIMITED);

export type Label = ReturnType<typeof decodeLabel>;

/** Decodes one sample after another into the same arrays. */
export class SampleDecoder {
  /** Innermost first, up to `depth`. */
  readonly locationIds: number[] = [];
  depth = 0;
  readonly values: Float64Array;
  #valueCount = 0;

  constructor(valueCount: number) {
    this.values = new Float64Array(valueCount);
  }

  decode(sample: ByteReader, onLabel?: (label: Label) => void): void {
    this.depth = 0;
    this.#valueCount = 0;
    while (sample.remaining > 0) {
      const tag = sample.uleb();
      if (tag === LOCATION_ID) this.#readLocationId(sample);
      else if (tag === VALUE) this.#readValue(sample);
      else if (tag === PACKED_LOCATION_IDS)
        for (const ids = readMessage(sample); ids.remaining > 0;) this.#readLocationId(ids);
      else if (tag === PACKED_VALUES)
        for (const values = readMessage(sample); values.remaining > 0;) this.#readValue(values);
      else if (tag === LABEL && onLabel) onLabel(decodeLabel(readMessage(sample)));
      else skipField(sample, tag);
    }
    if (this.#valueCount === this.values.length) return;
    throw createPprofError(`a sample has ${this.#valueCount} values, but there are ${this.values.length} sample types`);
  }

  #readLocationId(reader: ByteReader): void {
    this.locationIds[this.depth++] = readAddress(reader);
    checkLimit("frames in one stack", this.depth);
  }

  #readValue(reader: ByteReader): void {
    this.values[this.#valueCount++] = readInt64(reader);
  }
}
