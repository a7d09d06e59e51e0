import { PerfloomError, printable } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import { type PerfEvent, SampleField, type SampleRecord, type TracepointValue } from "@perfloom/records";
import type { Locator } from "./stacks/locator.ts";

/** Each value becomes a frame. */
const MAX_FIELD_VALUES = 100_000;
const MAX_LISTED_FIELDS = 40;

/** The fields of a sample itself, by the `SampleField` bits that record them. A tracepoint's own take precedence. */
const SAMPLE_FIELDS = new Map<string, [bits: number, key: keyof SampleRecord]>([
  ["weight", [SampleField.WEIGHT | SampleField.WEIGHT_STRUCT, "weight"]],
  ["weight2", [SampleField.WEIGHT_STRUCT, "weight2"]],
  ["weight3", [SampleField.WEIGHT_STRUCT, "weight3"]],
  ["addr", [SampleField.ADDR, "address"]],
  ["cpu", [SampleField.CPU, "cpu"]],
]);

function listFields({ attr, tracepoint }: PerfEvent, isNumeric: boolean): string[] {
  const own = (attr.sampleType & SampleField.RAW ? (tracepoint?.fields ?? []) : []).filter(
    ({ type, size }) => !isNumeric || (!type.endsWith("]") && !type.includes("_loc ") && [1, 2, 4, 8].includes(size)),
  );
  const shared = [...SAMPLE_FIELDS].filter(([, [bits]]) => attr.sampleType & bits);
  return [...own.map(({ name }) => name), ...shared.map(([name]) => name)];
}

/** Those of `events` that have the field `name`. None is an error that lists the fields. */
export function selectEventsWithField(events: readonly PerfEvent[], name: string, isNumeric: boolean): PerfEvent[] {
  const found = events.filter((event) => listFields(event, isNumeric).includes(name));
  if (found.length > 0) return found;
  const fields = new Set(events.flatMap((event) => listFields(event, isNumeric)));
  const listed = [...fields].filter((field) => !field.startsWith("common_")).slice(0, MAX_LISTED_FIELDS);
  const advice = listed.length > 0 ? `choose from ${listed.join(", ")}` : "record a tracepoint, or use perf record -W";
  const kind = isNumeric ? "numeric field" : "field";
  throw new PerfloomError("unknown-field", printable(`no selected event has the ${kind} "${name}"; ${advice}`));
}

/** Profiles weighted by different fields get different units, so that they are never added or compared. */
export function getWeightUnit(field: string): string {
  if (field === "count") return "units";
  return /(^|_)(size|sz|bytes?|len|length)($|_|\d)/i.test(field) ? "bytes" : field;
}

/** Reads the fields that replace a sample's cost and that label its stack. */
export class SampleFields {
  readonly #weightField: string | undefined;
  readonly #keyField: string | undefined;
  readonly #locator: Locator;
  readonly #keyLocations = new Map<string, number>();
  /** Of the last sample read. */
  weight: number | undefined;
  keyLocation: number | undefined;

  constructor(locator: Locator, weightField: string | undefined, keyField: string | undefined) {
    this.#locator = locator;
    this.#weightField = weightField;
    this.#keyField = keyField;
  }

  read(cursor: RecordCursor): void {
    const sample = cursor.record() as SampleRecord;
    // A negative result, as of a system call, is an error code and no quantity.
    if (this.#weightField !== undefined) this.weight = Math.max(Number(getValue(sample, this.#weightField) ?? 0), 0);
    if (this.#keyField === undefined) return;
    const label = `[${this.#keyField}=${formatValue(sample, this.#keyField)}]`;
    this.keyLocation = this.#keyLocations.getOrInsertComputed(label, () => this.#locator.label("marker", label));
    if (this.#keyLocations.size > MAX_FIELD_VALUES) {
      const message = `the field "${this.#keyField}" has more than ${MAX_FIELD_VALUES} values; select fewer samples`;
      throw new PerfloomError("too-many-values", printable(message));
    }
  }
}

function getValue(sample: SampleRecord, name: string): TracepointValue | undefined {
  if (sample.fields && Object.hasOwn(sample.fields, name)) return sample.fields[name];
  const key = SAMPLE_FIELDS.get(name)?.[1];
  return key && (sample[key] as number | bigint | undefined);
}

function formatValue(sample: SampleRecord, name: string): string {
  const value = getValue(sample, name);
  if (value instanceof Uint8Array) return value.toHex();
  const type = sample.event.tracepoint?.fields.find((field) => field.name === name)?.type;
  const isAddress = type === undefined ? name === "addr" : type.endsWith("*");
  return isAddress && typeof value === "bigint" ? `0x${value.toString(16)}` : String(value ?? "");
}
