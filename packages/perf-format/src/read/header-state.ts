import type { ReportParseError } from "@perfloom/bytes";
import { ByteReader, orError, PerfloomError } from "@perfloom/bytes";
import {
  type BuildIdEntry,
  EventType,
  Feature,
  type PerfEvent,
  type PerfEventAttr,
  type PerfHeader,
  type PerfRecord,
  type TracepointFormat,
  type TracepointValue,
} from "@perfloom/records";
import { getBuildIdKey, readBuildId } from "../format/build-ids.ts";
import { getEventName } from "../format/event-names.ts";
import { eventDescriptions, FEATURE_COUNT, FEATURE_NAMES, FEATURES, MAX_EVENTS } from "../format/features.ts";
import { RECORD_HEADER_SIZE } from "../format/framing.ts";
import { SampleLayout } from "../format/sample-layout.ts";
import { PLACEHOLDER_TIME_HIGH } from "./off-cpu.ts";

/** Builds a header from a file's sections or a pipe's records, and keeps what reading needs to know of each event. */
export class HeaderState {
  readonly header: PerfHeader;
  /** By event index. */
  readonly layouts: SampleLayout[] = [];
  readonly fieldDecoders: ((raw: Uint8Array) => Record<string, TracepointValue>)[] = [];
  readonly eventIndexById = new Map<number, number>();
  /** Told of each event that is added. */
  onEvent: ((event: PerfEvent) => void) | undefined;

  readonly #report: ReportParseError;
  /** A pipe may name its events before it sends them. */
  #names: string[] = [];
  readonly #named = new Set<PerfEvent>();
  readonly #buildIds = new Set<string>();
  #unreadTracingData: Uint8Array | undefined;
  #tracepoints: TracepointFormat[] = [];
  /** How many events have been looked up in `#tracepoints`. */
  #traced = 0;

  constructor(header: PerfHeader, report: ReportParseError) {
    this.header = header;
    this.#report = report;
    for (const event of header.events) this.#index(event);
    for (const entry of header.buildIds) this.#buildIds.add(getBuildIdKey(entry));
  }

  addEvent(attr: PerfEventAttr, ids: bigint[]): void {
    const { events } = this.header;
    if (events.length === MAX_EVENTS) return;
    const event = { index: events.length, name: getEventName(attr), attr, ids };
    events.push(event);
    this.#index(event);
    this.#name(event, this.#names[event.index]);
    this.onEvent?.(event);
  }

  addId(event: number, id: bigint): void {
    const owner = this.header.events[event];
    if (!owner || this.eventIndexById.has(Number(id))) return;
    owner.ids.push(id);
    this.eventIndexById.set(Number(id), event);
  }

  /** Old perf names tracepoints by their config. */
  nameTracepoint(config: bigint, name: string): void {
    for (const event of this.header.events) {
      if (event.attr.type === EventType.TRACEPOINT && event.attr.config === config) this.#nameIfUnnamed(event, name);
    }
  }

  /** A section that cannot be decoded is reported and left out. */
  addFeature(feature: number, bytes: Uint8Array): void {
    const decoded = orError(() => this.#decodeFeature(feature, new ByteReader(bytes, this.header.littleEndian)));
    if (decoded instanceof PerfloomError) this.#reportFeature(feature);
    else if (!decoded) this.header.features.raw = { ...this.header.features.raw, [feature]: bytes };
  }

  /** Takes in what one of perf's own records says about the recording. ATTR records are the caller's. */
  addRecord(record: PerfRecord): void {
    switch (record.kind) {
      case "feature":
        // One without data ends the features, under a number that may since have been given to a real one.
        if (record.data.length > 0 && record.feature < FEATURE_COUNT) this.addFeature(record.feature, record.data);
        break;
      case "tracing-data":
        this.addFeature(Feature.TRACING_DATA, record.data);
        break;
      case "build-id":
        this.#addBuildId(record.entry);
        break;
      case "event-type":
        this.nameTracepoint(record.config, record.name);
        break;
      case "time-conv": {
        const { kind: _kind, misc: _misc, event: _event, extra: _extra, ...conversion } = record;
        this.header.timeConversion = conversion;
        break;
      }
      case "event-update": {
        const event = this.header.events[this.eventIndexById.get(Number(record.eventId)) ?? -1];
        if (!event) break;
        this.#name(event, record.name);
        if (record.unit !== undefined) event.unit = record.unit;
        if (record.scale !== undefined) event.scale = record.scale;
      }
    }
  }

  /** Gives tracepoint events their formats. Call it after adding anything, before records are decoded. */
  async loadTracepoints(): Promise<void> {
    const { events } = this.header;
    const unread = this.#unreadTracingData;
    if (!unread && (this.#tracepoints.length === 0 || this.#traced === events.length)) return;
    const { createFieldDecoder, parseTracingData } = await import("../format/tracepoints.ts");
    if (unread) {
      const formats = orError(() => parseTracingData(unread));
      if (formats instanceof PerfloomError) this.#reportFeature(Feature.TRACING_DATA);
      else this.#tracepoints = formats;
      this.#unreadTracingData = undefined;
    }
    const byId = new Map(this.#tracepoints.map((format) => [BigInt(format.id), format]));
    for (const event of events) {
      const format = event.attr.type === EventType.TRACEPOINT && byId.get(event.attr.config);
      if (!format) continue;
      event.tracepoint = format;
      this.fieldDecoders[event.index] = createFieldDecoder(format);
      this.#nameIfUnnamed(event, `${format.system}:${format.name}`);
    }
    this.#traced = events.length;
  }

  #index(event: PerfEvent): void {
    this.layouts.push(new SampleLayout(event.attr));
    for (const id of event.ids) this.eventIndexById.set(Number(id), event.index);
  }

  /** Returns whether the section is now wholly in the header's fields. */
  #decodeFeature(feature: number, reader: ByteReader): boolean {
    if (feature === Feature.TRACING_DATA) this.#unreadTracingData = reader.bytes;
    if (reader.remaining === 0) return false;
    if (feature === Feature.BUILD_ID) {
      while (reader.remaining >= RECORD_HEADER_SIZE) {
        reader.skip(4);
        const misc = reader.u16();
        this.#addBuildId(readBuildId(reader.take(reader.u16() - RECORD_HEADER_SIZE), misc));
      }
      return true;
    }
    if (feature === Feature.EVENT_DESC) {
      this.#setNames(eventDescriptions.read(reader).map(({ name }) => name));
      return true;
    }
    const name = FEATURE_NAMES.find((known) => FEATURES[known][0] === feature);
    if (!name) return false;
    const value = FEATURES[name][1].read(reader);
    // perf takes the placeholder times of `--off-cpu` samples for the recording's end.
    if (name === "sampleTime" && (value as { last: bigint }).last >> 32n === BigInt(PLACEHOLDER_TIME_HIGH)) return true;
    if (value !== "") Object.assign(this.header.features, { [name]: value });
    if (name === "simpleperf") this.#nameAsSimpleperf(this.header.features.simpleperf?.event_type_info ?? "");
    return true;
  }

  #setNames(names: string[]): void {
    this.#names = names;
    for (const event of this.header.events) this.#name(event, names[event.index]);
  }

  /** simpleperf lists a line of name, type and config for each event. */
  #nameAsSimpleperf(list: string): void {
    const names = new Map(list.split("\n").map((line) => [line.split(",").slice(-2).join(), line.split(",")[0]]));
    for (const event of this.header.events)
      this.#nameIfUnnamed(event, names.get(`${event.attr.type},${event.attr.config}`));
  }

  #name(event: PerfEvent, name: string | undefined): void {
    if (!name) return;
    event.name = name;
    this.#named.add(event);
  }

  #nameIfUnnamed(event: PerfEvent, name: string | undefined): void {
    if (!this.#named.has(event)) this.#name(event, name);
  }

  #addBuildId(entry: BuildIdEntry): void {
    const key = getBuildIdKey(entry);
    if (entry.id === "" || this.#buildIds.has(key)) return;
    this.#buildIds.add(key);
    this.header.buildIds.push(entry);
  }

  #reportFeature(feature: number): void {
    const name = Object.entries(Feature).find(([, number]) => number === feature)?.[0] ?? feature;
    this.#report(
      "bad-feature",
      (count) =>
        `the header's ${name} section${count > 1 ? ` and ${count - 1} more` : ""} cannot be decoded; the records are not affected`,
    );
  }
}
