export { checkDatasetOptions, isDataset } from "./datasets.ts";
export { loadProfile } from "./load-profile.ts";
export type * from "./options.ts";
export { resolveTimeRanges } from "./time-ranges.ts";
