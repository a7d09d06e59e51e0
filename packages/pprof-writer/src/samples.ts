import { PerfloomError } from "@perfloom/bytes";
import { NONE, type Profile, type StackTable, type Thread } from "@perfloom/records";
import { PbfWriter } from "pbf";
import { LABEL, PROFILE, SAMPLE } from "./fields.ts";
import type { EventColumns } from "./sample-types.ts";
import type { StringTable } from "./strings.ts";

/** The max size of a protocol buffer. */
const MAX_MESSAGE_SIZE = 2 ** 31 - 1;

/** Writes a sample for each row of the profile's. */
export function writeSamples(
  out: PbfWriter,
  profile: Profile,
  columns: readonly EventColumns[],
  strings: StringTable,
): void {
  const { samples } = profile;
  const locationIds = new LocationIds(profile);
  const labels = new Map(
    [...new Set(samples.thread)].map((row) => [row, encodeLabels(profile.threads[row]!, strings)]),
  );
  const valueCount = (columns.at(-1)?.weightIndex ?? -1) + 1;
  // Every sample repeats its callers, and has a value for every event.
  const minSize = samples.stack.reduce((size, stack) => size + locationIds.getSize(stack) + valueCount, 0);
  if (minSize > MAX_MESSAGE_SIZE) {
    throw new PerfloomError("too-large", "the profile exceeds pprof's limit of 2 GiB; select fewer events or samples");
  }
  const values: number[] = new Array(valueCount).fill(0);

  const writeSample = (row: number) => {
    const { countType, weightIndex } = columns[samples.event[row]!]!;
    values.fill(0);
    if (countType) values[weightIndex - 1] = Math.round(samples.count[row]!);
    values[weightIndex] = Math.round(samples.period[row]!);
    out.writeBytesField(SAMPLE.locationId, locationIds.encode(samples.stack[row]!));
    out.writePackedVarint(SAMPLE.value, values);
    for (const label of labels.get(samples.thread[row]!)!) out.writeBytesField(SAMPLE.label, label);
  };
  for (let row = 0; row < samples.length; row++) out.writeMessage(PROFILE.sample, writeSample, row);
}

function encodeLabels({ pid, tid, name, processName }: Thread, strings: StringTable): Uint8Array[] {
  return Object.entries({ process: processName, thread: name, pid, tid }).map(([key, value]) => {
    const label = new PbfWriter();
    label.writeVarintField(LABEL.key, strings.intern(key));
    if (typeof value === "string") label.writeVarintField(LABEL.text, strings.intern(value));
    else label.writeVarintField(LABEL.number, value);
    return label.finish();
  });
}

/**
 * The packed location ids of one stack after another, innermost first. Stacks that follow each
 * other share most of their callers, so those stay at the end of a buffer, and only the rest is written.
 */
class LocationIds {
  readonly #stacks: StackTable;
  /** For each stack, the bytes that its ids take. */
  readonly #sizes: Int32Array;
  readonly #ids: PbfWriter;
  readonly #end: number;
  #previous = NONE;

  constructor({ stacks }: Profile) {
    this.#stacks = stacks;
    this.#sizes = new Int32Array(stacks.length);
    let maxSize = 0;
    for (let stack = 0; stack < stacks.length; stack++) {
      const parent = stacks.parent[stack]!;
      this.#sizes[stack] = (parent === NONE ? 0 : this.#sizes[parent]!) + getVarintSize(stacks.location[stack]! + 1);
      maxSize = Math.max(maxSize, this.#sizes[stack]!);
    }
    this.#ids = new PbfWriter(new Uint8Array(maxSize));
    this.#end = maxSize;
  }

  getSize(stack: number): number {
    return this.#sizes[stack]!;
  }

  /** A view that the next call changes. */
  encode(innermost: number): Uint8Array {
    const { parent, location } = this.#stacks;
    const start = this.#end - this.#sizes[innermost]!;
    this.#ids.pos = start;
    // A caller is an earlier row, so stepping out from the later of the two stacks finds the one they share.
    for (let stack = innermost, previous = this.#previous; stack !== previous;) {
      if (previous > stack) {
        previous = parent[previous]!;
      } else {
        this.#ids.writeVarint(location[stack]! + 1);
        stack = parent[stack]!;
      }
    }
    this.#previous = innermost;
    return this.#ids.buf.subarray(start, this.#end);
  }
}

function getVarintSize(value: number): number {
  return Math.ceil((32 - Math.clz32(value)) / 7);
}
