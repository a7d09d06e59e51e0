// A profile's JSON can exceed V8's max string length, so it is serialized in fragments.

const VALUES_PER_FRAGMENT = 2 ** 12;
const MIN_CHUNK_LENGTH = 2 ** 16;

type NumberArray = Int32Array | Float64Array;

/** A JSON array whose elements are formatted on demand, a range at a time. */
export class LazyArray {
  readonly length: number;
  /** Returns the elements for the indices from `start` up to `end`, separated by commas. An index may give several. */
  readonly formatRange: (start: number, end: number) => string;

  constructor(length: number, formatRange: (start: number, end: number) => string) {
    this.length = length;
    this.formatRange = formatRange;
  }
}

/** With `exponent`, each value is an integer mantissa, which is much cheaper to format than a fraction. */
export function formatNumbers(values: NumberArray, exponent = 0): string {
  const suffix = exponent === 0 ? "" : `e${exponent}`;
  const [first] = values;
  // Most samples have the same weight.
  if (values.every((value) => value === first)) return `${first}${suffix},`.repeat(values.length - 1) + first + suffix;
  return values.join(`${suffix},`) + suffix;
}

export function createNumberColumn(values: NumberArray): LazyArray {
  return new LazyArray(values.length, (start, end) => formatNumbers(values.subarray(start, end)));
}

/** Writes `NONE`, which must be the only negative value, as null. */
export function createNullableColumn(values: Int32Array): LazyArray {
  return new LazyArray(values.length, (start, end) => values.subarray(start, end).join().replaceAll("-1", "null"));
}

export function createConstantColumn(length: number, value: number | boolean | null): LazyArray {
  return new LazyArray(length, (start, end) => `${value},`.repeat(end - start - 1) + value);
}

export function createComputedColumn(length: number, getValue: (index: number) => unknown): LazyArray {
  return new LazyArray(length, (start, end) =>
    JSON.stringify(Array.from({ length: end - start }, (_, index) => getValue(start + index))).slice(1, -1),
  );
}

/** Like `JSON.stringify`, in chunks. A `LazyArray` is an array, and so is any iterable. */
export function* serializeJson(value: unknown): Generator<string> {
  let chunk = "";
  for (const fragment of generateFragments(value)) {
    chunk += fragment;
    if (chunk.length < MIN_CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

function* generateFragments(value: unknown): Generator<string> {
  if (typeof value !== "object" || value === null) {
    yield JSON.stringify(value);
  } else if (value instanceof LazyArray) {
    yield "[";
    for (let start = 0; start < value.length; start += VALUES_PER_FRAGMENT) {
      yield (start > 0 ? "," : "") + value.formatRange(start, Math.min(start + VALUES_PER_FRAGMENT, value.length));
    }
    yield "]";
  } else if (Symbol.iterator in value) {
    let count = 0;
    yield "[";
    for (const element of value as Iterable<unknown>) {
      if (count++ > 0) yield ",";
      yield* generateFragments(element);
    }
    yield "]";
  } else {
    let count = 0;
    yield "{";
    for (const [key, member] of Object.entries(value)) {
      if (member === undefined) continue;
      yield `${count++ > 0 ? "," : ""}"${key}":`;
      yield* generateFragments(member);
    }
    yield "}";
  }
}
