export { type CallTreeOptions, summarizeCallTree } from "./call-tree.ts";
export { createKeys, type KeySums, sumByKey, sumSelfByKey, sumTotalByKey } from "./costs.ts";
export * from "./function-details.ts";
export { type CodeGroups, groupByFunction, groupByLine } from "./groups.ts";
export { type GroupingOptions, groupingNeedsNames, isSampleKey, type RowFilter } from "./partitions.ts";
export { selectCpus } from "./select-cpus.ts";
export { createRowComparator, eventTotals, type SummaryOptions, summarize, summarizeSelfCosts } from "./summarize.ts";
export type * from "./types.ts";
export * from "./walk.ts";
