import type { ByteReader } from "@perfloom/bytes";
import { Attribute, Form, STANDARD_ATTRIBUTES } from "./constants.ts";
import { createParseError } from "./errors.ts";
import { type Format, getEncoding } from "./forms.ts";

/** Compilers write about twenty at most. Attributes can take no bytes, so a file's size does not bound the work. */
const MAX_ATTRIBUTES = 256;
const FIRST_VENDOR_ATTRIBUTE = 0x2000;

/** In `Abbreviation.steps`: the link to the next sibling. */
export const SIBLING_STEP = -100;

/** An entry's attributes, with an element for each in every array. */
export interface Layout {
  readonly attributes: readonly number[];
  readonly forms: readonly number[];
  readonly encodings: readonly number[];
  /** The values of those that take no bytes. */
  readonly constants: readonly number[];
}

/** The shape that some entries share. Most are only ever passed over, so their layout is made on demand. */
export class Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  /** Whether it has addresses. */
  readonly hasCode: boolean = false;
  /** How to pass over an entry: its encodings, with neighbouring sizes added up. */
  readonly steps: readonly number[];
  readonly #reader: ByteReader;
  readonly #format: Format;
  readonly #position: number;
  readonly #count: number = 0;
  #layout: Layout | undefined;

  constructor(reader: ByteReader, format: Format) {
    this.tag = reader.uleb();
    this.hasChildren = reader.u8() !== 0;
    this.#reader = reader;
    this.#format = format;
    this.#position = reader.position;
    const steps = [0];
    for (let attribute = reader.uleb(); attribute !== 0; attribute = reader.uleb()) {
      if (++this.#count > MAX_ATTRIBUTES) throw createParseError(`an entry has more than ${MAX_ATTRIBUTES} attributes`);
      if (attribute === Attribute.lowPc || attribute === Attribute.ranges) this.hasCode = true;
      const form = reader.uleb();
      if (form === Form.implicitConst) reader.skipLeb();
      const step = form === Form.addr ? format.addressSize : getEncoding(form, format);
      const last = steps.length - 1;
      if (attribute === Attribute.sibling && form === Form.ref4) steps.push(SIBLING_STEP);
      else if (step >= 0 && steps[last]! >= 0) steps[last]! += step;
      else steps.push(step);
    }
    this.steps = steps;
  }

  get layout(): Layout {
    this.#layout ??= readLayout(this.#reader.seek(this.#position), this.#count, this.#format);
    return this.#layout;
  }
}

/** A table of abbreviations. It is scanned only as far as needed, and each is decoded on first use. */
export class Abbreviations {
  /** By code, those that have been asked for. */
  readonly decoded: (Abbreviation | undefined)[] = [];
  readonly #positions: (number | undefined)[] = [];
  readonly #reader: ByteReader;
  readonly #format: Format;
  #scannedTo: number;

  constructor(reader: ByteReader, format: Format) {
    this.#reader = reader;
    this.#format = format;
    this.#scannedTo = reader.position;
  }

  get(code: number): Abbreviation {
    this.decoded[code] ??= new Abbreviation(
      this.#reader.seek(this.#positions[code] ?? this.#scanTo(code)),
      this.#format,
    );
    return this.decoded[code];
  }

  #scanTo(requestedCode: number): number {
    const reader = this.#reader.seek(this.#scannedTo);
    for (let code = reader.uleb(); code !== 0; code = reader.uleb()) {
      const position = reader.position;
      skip(reader);
      this.#positions[code] = position;
      this.#scannedTo = reader.position;
      if (code === requestedCode) return position;
    }
    throw createParseError(`the abbreviation ${requestedCode} is not defined`);
  }
}

function skip(reader: ByteReader): void {
  reader.skipLeb();
  const { bytes, end } = reader;
  let at = reader.position + 1;
  while (at < end && bytes[at] !== 0) {
    while (bytes[at++]! >= 0x80);
    if (bytes[at] === Form.implicitConst) at++;
    while (bytes[at++]! >= 0x80);
  }
  reader.seek(at + 2);
}

function readLayout(reader: ByteReader, count: number, format: Format): Layout {
  const attributes = new Array<number>(count);
  const forms = new Array<number>(count);
  const encodings = new Array<number>(count);
  const constants = new Array<number>(count);
  for (let index = 0; index < count; index++) {
    const attribute = reader.uleb();
    const form = reader.uleb();
    attributes[index] =
      attribute < FIRST_VENDOR_ATTRIBUTE ? attribute : (STANDARD_ATTRIBUTES.get(attribute) ?? attribute);
    forms[index] = form;
    encodings[index] = getEncoding(form, format);
    constants[index] = form === Form.implicitConst ? reader.sleb() : 1;
  }
  return { attributes, forms, encodings, constants };
}
