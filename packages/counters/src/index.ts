export { type CommandCounts, type CommandOptions, countCommand, type Run } from "./command.ts";
export { Counters, type CountersOptions, type Measured, type Measurement } from "./counters.ts";
export { isClock } from "./events/generic.ts";
export { DEFAULT_EVENTS, parseEvents } from "./events/parse.ts";
export type { CounterEvent, EventList, EventSettings } from "./events/types.ts";
export { measure } from "./measure.ts";
export type { Ratio } from "./ratios.ts";
export type { Count, NoCount, Reading, Status } from "./readings.ts";
export { type EventSummary, type Spread, summarize } from "./summary.ts";
