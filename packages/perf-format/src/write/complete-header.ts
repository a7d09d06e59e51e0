import {
  BranchSample,
  CpuMode,
  EventType,
  type PerfEvent,
  type PerfEventAttr,
  ReadFormat,
  SampleField,
} from "@perfloom/records";
import { decodeAttr, encodeAttr } from "../format/attr.ts";
import { findAttrByName, getEventName } from "../format/event-names.ts";
import { SampleLayout } from "../format/sample-layout.ts";
import { getSampleFields } from "./encode-sample.ts";
import type { EventInit, EventReference, HeaderInit, SampleInit, WritableRecord } from "./types.ts";

const USUAL_FIELDS = SampleField.IP | SampleField.TID | SampleField.TIME | SampleField.PERIOD;
const DEFAULT_STACK_DUMP_SIZE = 8192;
const DEFAULT_EVENT = "cpu-clock";
const HOST_PID = -1;

/** Whether the events say all that is needed, so that no samples have to be seen first. */
export function isComplete(header: HeaderInit | undefined): boolean {
  return !!header?.events?.length && header.events.every((event) => event.attr?.sampleType !== undefined);
}

export function completeBuildIds(header: HeaderInit) {
  return (header.buildIds ?? []).map((entry) => ({
    pid: HOST_PID,
    cpuMode: entry.path.startsWith("[kernel") ? CpuMode.KERNEL : CpuMode.USER,
    ...entry,
  }));
}

/** The events to write, in full, and the way from a record's `event` to one of them. */
export class EventTable {
  readonly events: PerfEvent[];
  /** The events whose fields were inferred from samples. */
  readonly inferred = new Set<PerfEvent>();
  readonly #indices = new Map<EventReference | EventInit, number>();
  readonly #names: (string | undefined)[];

  /** `records` are the first records, from which what `given` leaves open is inferred. */
  constructor(given: readonly EventInit[] | undefined, records: readonly WritableRecord[]) {
    const samples = records.filter((record): record is SampleInit => "kind" in record && record.kind === "sample");
    const inits = given?.length ? given : inferEvents(samples);
    this.#names = inits.map(({ name }) => name);
    for (const [index, init] of inits.entries()) {
      this.#indices.set(init, index).set(index, index);
      if (init.name !== undefined && !this.#indices.has(init.name)) this.#indices.set(init.name, index);
    }

    const attrs = inits.map((init, index) => {
      const own =
        init.attr?.sampleType === undefined
          ? samples.filter((sample) => this.indexOf(sample.event) === index)
          : undefined;
      const name = init.name ?? (init.attr?.type === undefined ? DEFAULT_EVENT : "");
      const kind = findAttrByName(name) ?? { type: EventType.RAW, config: BigInt(index) };
      const usual = { ...kind, samplePeriod: 1n, sampleIdAll: true, mmap: index === 0, comm: index === 0 };
      return decodeAttr(encodeAttr({ ...usual, ...(own && inferAttr(own)), ...init.attr }));
    });
    if (!haveSameIdOffset(attrs)) for (const attr of attrs) attr.sampleType |= SampleField.IDENTIFIER;

    let lastId = 0n;
    for (const id of inits.flatMap((init) => init.ids ?? [])) if (id > lastId) lastId = id;
    this.events = inits.map((init, index) => {
      const attr = attrs[index]!;
      const event = { ...init, index, attr, name: init.name ?? getEventName(attr), ids: init.ids ?? [++lastId] };
      if (init.attr?.sampleType === undefined) this.inferred.add(event);
      return event;
    });
  }

  indexOf(reference: EventReference | undefined): number | undefined {
    const index = this.#indices.get(reference ?? 0);
    if (index !== undefined || typeof reference !== "object") return index;
    // A copy of an event. Two events may have the same name, so its index is tried first.
    return this.#names[reference.index] === reference.name ? reference.index : this.#indices.get(reference.name);
  }
}

/** The events that samples name, for records that come without a header. */
function inferEvents(samples: readonly SampleInit[]): EventInit[] {
  const byName = new Map<string, EventInit>();
  for (const sample of samples) {
    for (const { event = 0 } of [sample, ...(sample.read?.values ?? [])]) {
      if (typeof event === "object") byName.set(event.name, event);
      else if (typeof event === "string" && !byName.has(event)) byName.set(event, { name: event });
    }
  }
  return byName.size > 0 ? [...byName.values()] : [{ name: DEFAULT_EVENT }];
}

function inferAttr(samples: readonly SampleInit[]): Partial<PerfEventAttr> {
  const attr = {
    sampleType: USUAL_FIELDS,
    readFormat: 0,
    branchSampleType: 0,
    sampleRegsUser: 0n,
    sampleRegsIntr: 0n,
    sampleStackUser: 0,
  };
  for (const sample of samples) {
    const { read, branches, userStack } = sample;
    attr.sampleType |= getSampleFields(sample);
    attr.sampleRegsUser ||= sample.userRegisters?.mask ?? 0n;
    attr.sampleRegsIntr ||= sample.interruptRegisters?.mask ?? 0n;
    if (userStack)
      attr.sampleStackUser = Math.max(attr.sampleStackUser, DEFAULT_STACK_DUMP_SIZE, (userStack.length + 7) & ~7);
    if (branches) attr.branchSampleType |= BranchSample.ANY;
    if (sample.branchIndex !== undefined) attr.branchSampleType |= BranchSample.HW_INDEX;
    if (branches?.[0]?.counters !== undefined) attr.branchSampleType |= BranchSample.COUNTERS;
    if (read) attr.readFormat |= ReadFormat.ID | (read.values.length === 1 ? 0 : ReadFormat.GROUP);
    if (read?.timeEnabled !== undefined) attr.readFormat |= ReadFormat.TOTAL_TIME_ENABLED;
    if (read?.timeRunning !== undefined) attr.readFormat |= ReadFormat.TOTAL_TIME_RUNNING;
    if (read?.values[0]?.lost !== undefined) attr.readFormat |= ReadFormat.LOST;
  }
  if (attr.sampleType & SampleField.WEIGHT_STRUCT) attr.sampleType &= ~SampleField.WEIGHT;
  return attr;
}

/** A reader tells events apart by an id, which all of them must keep at the same offset. */
function haveSameIdOffset(attrs: readonly PerfEventAttr[]): boolean {
  const layouts = attrs.map((attr) => new SampleLayout(attr));
  const offsets = new Set(layouts.map(({ sample, trailer }) => `${sample.id} ${trailer.end - trailer.id}`));
  return attrs.length === 1 || (offsets.size === 1 && layouts[0]!.sample.id >= 0);
}
