import { ByteWriter, PerfloomError } from "@perfloom/bytes";
import {
  type CounterReading,
  CpuMode,
  Misc,
  type PerfEvent,
  ReadFormat,
  type RecordBase,
  RecordType,
  SampleField,
} from "@perfloom/records";
import { FIRST_USER_TYPE, MAX_RECORD_SIZE, MISC_OFFSET, RECORD_HEADER_SIZE, SIZE_OFFSET } from "../format/framing.ts";
import { BODIES, type Body, type BodyKind } from "../format/record-bodies.ts";
import { SampleLayout, TRAILER_FIELDS } from "../format/sample-layout.ts";
import type { EventTable } from "./complete-header.ts";
import { getSampleFields, writeSample, writeWords } from "./encode-sample.ts";
import type { EventReference, RecordInit, SampleInit } from "./types.ts";

/** What encoding needs to know of an event. */
interface Target {
  event: PerfEvent;
  layout: SampleLayout;
  ids: Set<bigint>;
}

type OtherInit = Partial<Omit<RecordBase<BodyKind>, "event">> & {
  kind: BodyKind;
  event?: EventReference;
  cpuMode?: number;
  ownTime?: bigint;
};

/** Turns records into bytes. */
export class RecordEncoder {
  readonly #table: EventTable;
  readonly #targets: Target[];
  /** Each record is built here, so that alignment counts from its start. */
  readonly #record: ByteWriter;
  /** By counter: what the samples written so far add up to. */
  readonly #totals = new Map<string, bigint>();

  constructor(table: EventTable, littleEndian: boolean) {
    this.#table = table;
    this.#targets = table.events.map((event) => ({
      event,
      layout: new SampleLayout(event.attr),
      ids: new Set(event.ids),
    }));
    this.#record = new ByteWriter(littleEndian);
  }

  encode(record: RecordInit, output: ByteWriter): void {
    const writer = this.#record;
    writer.length = 0;
    writer.zeros(RECORD_HEADER_SIZE);
    if (record.kind === "sample") this.#encodeSample(record);
    else if (record.kind === "unknown") this.#encodeUnknown(record);
    else this.#encodeOther(record);
    output.bytes(writer.written());
  }

  #encodeSample(sample: SampleInit): void {
    const target = this.#getTarget(sample.event);
    const { layout, event } = target;
    const allowed = layout.fields | (layout.fields & SampleField.WEIGHT_STRUCT ? SampleField.WEIGHT : 0);
    if (this.#table.inferred.has(event) && getSampleFields(sample) & ~allowed) {
      throw new PerfloomError(
        "unforeseen-field",
        `a sample of ${event.name} has a field that the first ones lack; give the event's attr.sampleType`,
      );
    }
    writeSample(this.#record, sample, layout, this.#getEventId(sample.id, target), this.#createReading(sample, target));
    this.#finish(RecordType.SAMPLE, withCpuMode(sample));
  }

  #encodeUnknown({ type = 0, misc = 0, data = new Uint8Array() }: Extract<RecordInit, { kind: "unknown" }>): void {
    const writer = this.#record.bytes(data);
    const isSimpleperfs = type >= RecordType.SIMPLEPERF_KERNEL_SYMBOL && type <= RecordType.SIMPLEPERF_DEBUG;
    if (isSimpleperfs)
      writer
        .setU32(0, type)
        .setU16(MISC_OFFSET, writer.length >>> 16)
        .setU16(SIZE_OFFSET, writer.length);
    else this.#finish(type, misc);
  }

  #encodeOther(record: OtherInit): void {
    const writer = this.#record;
    const body = BODIES[record.kind] as Body<object> | undefined;
    if (!body) throw new PerfloomError("unknown-kind", `there is no record of the kind "${record.kind}"`);
    const target = this.#targets[this.#table.indexOf(record.event) ?? 0]!;
    const context = {
      misc: body.located ? withCpuMode(record) : (record.misc ?? 0),
      readFormat: target.layout.readFormat,
    };
    for (const [name, bit] of Object.entries(body.flags ?? {})) {
      const set = (record as Record<string, unknown>)[name];
      if (set !== undefined) context.misc = set ? context.misc | bit : context.misc & ~bit;
    }

    const { pid = record.tid, tid = record.pid, ownTime = record.time } = record;
    body.write(writer, { ...record, pid, tid, ownTime }, context);
    if (record.extra) writer.bytes(record.extra);
    writer.align(8);
    if (body.type < FIRST_USER_TYPE && target.event.attr.sampleIdAll) {
      const running = { ...record, pid: record.runningPid ?? pid, tid: record.runningTid ?? tid };
      writeWords(writer, TRAILER_FIELDS, target.layout.fields, running, this.#getEventId(record.id, target));
    }
    this.#finish(body.type, context.misc);
    if (body.trailingData) writer.bytes((record as { data?: Uint8Array }).data ?? new Uint8Array()).align(8);
  }

  #finish(type: number, misc: number): void {
    const { length } = this.#record;
    if (length > MAX_RECORD_SIZE) {
      throw new PerfloomError(
        "record-too-large",
        `a record of ${length} bytes cannot be written; perf.data allows ${MAX_RECORD_SIZE}`,
      );
    }
    this.#record.setU32(0, type).setU16(MISC_OFFSET, misc).setU16(SIZE_OFFSET, length);
  }

  #getTarget(reference: EventReference | undefined): Target {
    const target = this.#targets[this.#table.indexOf(reference) ?? -1];
    if (target) return target;
    const name = typeof reference === "object" ? reference.name : reference;
    throw new PerfloomError(
      "unknown-event",
      `a sample's event, ${name}, is not in the header; list it in header.events`,
    );
  }

  /** The record's own id, unless a reader would take that for another event's. */
  #getEventId(id: bigint | undefined, { event, ids }: Target): bigint {
    const fits = id !== undefined && (this.#targets.length === 1 || ids.has(id) || (id === 0n && event.index === 0));
    return fits ? id : (event.ids[0] ?? 0n);
  }

  #createReading(sample: SampleInit, leader: Target): CounterReading | undefined {
    const { read, tid } = sample;
    const { readFormat, sample: offsets } = leader.layout;
    // As a reader does: where counters have no ids, the sample's id or CPU tells their copies apart.
    const copy = readFormat & ReadFormat.ID ? "" : offsets.id < 0 ? sample.cpu : this.#getEventId(sample.id, leader);
    const values = read?.values.map(({ value = 0n, id, lost, event, period }, member) => {
      const owner =
        this.#targets[event === undefined ? leader.event.index + member : (this.#table.indexOf(event) ?? -1)];
      const ownId = id ?? owner?.event.ids[0];
      if (period === undefined) return { value, id: ownId, lost };
      const counter = `${ownId} ${copy} ${leader.event.attr.inherit ? tid : 0}`;
      const total = (this.#totals.get(counter) ?? 0n) + period;
      this.#totals.set(counter, total);
      return { value: total, id: ownId, lost };
    });
    return values && { ...read, values };
  }
}

function withCpuMode({ misc, cpuMode }: { misc?: number; cpuMode?: number }): number {
  return cpuMode === undefined ? (misc ?? CpuMode.USER) : ((misc ?? 0) & ~Misc.CPUMODE_MASK) | cpuMode;
}
