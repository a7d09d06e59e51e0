import type { BranchEntry } from "@perfloom/records";

export type Entry = Partial<BranchEntry> & Pick<BranchEntry, "from" | "to">;

export interface Vendor {
  /** The branches in one sample. */
  readonly depth: number;
  /** What its hardware makes of the branch numbered `index`, oldest entry first. */
  record(
    branch: Required<Pick<Entry, "from" | "to" | "mispredicted" | "predicted" | "cycles">>,
    index: number,
  ): Entry[];
}

const WRONG_PATH = 1;
const CORRECT_PATH = 3;
/** How often something rare happens. A prime, so that it meets every branch of a loop. */
const NOW_AND_THEN = 13;

export const VENDORS = {
  intel: { depth: 32, record: (branch) => [branch] },
  /** Zen 3 tells addresses and nothing else. */
  "amd-brs": { depth: 16, record: ({ from, to }) => [{ from, to }] },
  /** LbrExtV2 has no cycles, and also records branches on a wrongly guessed path. */
  "amd-lbr": {
    depth: 16,
    record: ({ cycles, ...branch }) => [
      ...(branch.mispredicted ? [{ from: branch.from + 64n, to: branch.to - 64n, speculation: WRONG_PATH }] : []),
      { ...branch, speculation: CORRECT_PATH },
    ],
  },
  /** An interrupt, here just after a branch has landed, is a pair of entries whose kernel ends are hidden. */
  brbe: {
    depth: 32,
    record: (branch, index) => [
      branch,
      ...(index % NOW_AND_THEN === 0
        ? [
            { from: 0n, to: 0n },
            { from: 0n, to: branch.to },
          ]
        : []),
    ],
  },
  /** POWER has no cycles, and sometimes knows only the target. */
  bhrb: {
    depth: 32,
    record: ({ cycles, ...branch }, index) => [index % NOW_AND_THEN === 0 ? { ...branch, from: 0n } : branch],
  },
} satisfies Record<string, Vendor>;

export type VendorName = keyof typeof VENDORS;
