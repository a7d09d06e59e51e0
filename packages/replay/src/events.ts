import { selectEvents } from "@perfloom/perf-format";
import { removeEmptyEvents } from "@perfloom/profile";
import {
  isClockEvent,
  isOffCpuEvent,
  type PerfEvent,
  type PerfHeader,
  type Profile,
  type SampleFilter,
} from "@perfloom/records";
import { getWeightUnit, selectEventsWithField } from "./sample-fields.ts";
import { DERIVED_EVENTS, listDerivedEvents } from "./wall/event-roles.ts";

export interface EventOptions extends Pick<SampleFilter, "event"> {
  /** The numeric field that is each sample's cost, in place of its period. Events without it are left out. */
  readonly weight?: string;
  /** The field whose value ends each stack, as a frame `[NAME=value]`. Events without it are left out. */
  readonly keyField?: string;
  /** False leaves out the events that are derived from context switches: `wall`, `off-cpu` and `off-wake`. */
  readonly wallTime?: boolean;
}

/** Which of the derived and recorded events go into the profile. */
export class EventSelection {
  /** The names of the selected recorded events; undefined for all. */
  readonly recordedNames: string[] | undefined;
  /** For each of `DERIVED_EVENTS`; empty if none is selected. The recorded events follow in `samples.event`. */
  readonly isDerivedKept: readonly boolean[];
  readonly weight: string | undefined;
  readonly keyField: string | undefined;

  constructor(header: PerfHeader, { event, weight, keyField, wallTime = true }: EventOptions) {
    const hasFields = weight !== undefined || keyField !== undefined;
    const derived = (wallTime && !hasFields ? listDerivedEvents(header) : []).map((name) => ({ name }));
    const names = [event ?? []].flat();
    const all = [...derived, ...header.events];
    const selected = new Set(names.length > 0 ? selectEvents({ events: all }, names) : all);
    let recorded = header.events.filter((candidate) => selected.has(candidate));
    if (weight !== undefined) recorded = selectEventsWithField(recorded, weight, true);
    if (keyField !== undefined) recorded = selectEventsWithField(recorded, keyField, false);
    this.recordedNames = names.length > 0 || hasFields ? recorded.map(({ name }) => name) : undefined;
    const isKept = DERIVED_EVENTS.map((_, index) => selected.has(derived[index]!));
    this.isDerivedKept = isKept.includes(true) ? isKept : [];
    this.weight = weight;
    this.keyField = keyField;
  }

  /** Only events with samples stay, as perf adds a dummy event of its own, and outputs that hold one take the first. */
  nameEvents(profile: Profile, recorded: readonly PerfEvent[]): Profile {
    const derived = this.isDerivedKept.map((_, index) => ({
      name: DERIVED_EVENTS[index]!,
      unit: "nanoseconds",
      lacksSampleCounts: true,
    }));
    const events = recorded.map((event) => ({ name: event.name, unit: this.#getUnit(event) }));
    return removeEmptyEvents({ ...profile, events: [...derived, ...events] });
  }

  #getUnit(event: PerfEvent): string {
    if (this.weight !== undefined) return getWeightUnit(this.weight);
    return isClockEvent(event.attr) || isOffCpuEvent(event) ? "nanoseconds" : "count";
  }
}
