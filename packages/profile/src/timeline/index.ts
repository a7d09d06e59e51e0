export { isGenerated } from "../binary-name.ts";
export type { ThreadActivity } from "./activity.ts";
export * from "./analyze.ts";
export * from "./sampling.ts";
export * from "./split.ts";
export {
  type ClockRange,
  isClockRange,
  requireTimeline,
  type TimeBound,
  type TimeSelection,
  toClockRange,
} from "./time-ranges.ts";
export * from "./waits.ts";
