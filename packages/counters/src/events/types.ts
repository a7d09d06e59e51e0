import type { PerfEventAttr } from "@perfloom/records";

/** Something to count. `parseEvents` makes these from perf's names; one written by hand works too. */
export interface CounterEvent {
  readonly name: string;
  /** The fields of `perf_event_attr` that say what to count. The rest are the library's to set. */
  readonly attr: EventSettings;
  /** Events with the same number are counted at the same times, so that their ratios are exact. */
  readonly group?: number;
}

export type EventSettings = Pick<PerfEventAttr, "type" | "config"> &
  Partial<Pick<PerfEventAttr, "config1" | "config2" | "config3" | Modifier>>;

/** A group takes `pinned` and `exclusive` from any of its members. */
export type Modifier =
  | "pinned"
  | "exclusive"
  | "excludeUser"
  | "excludeKernel"
  | "excludeHv"
  | "excludeIdle"
  | "excludeHost"
  | "excludeGuest";

/** Events as for perf's `-e`, such as `"task-clock,{cycles,instructions}:u"`, or a list of such texts and of events. */
export type EventList = string | readonly (string | CounterEvent)[];
