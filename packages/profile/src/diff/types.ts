import type { Profile, ProfileEvent } from "@perfloom/records";
import type { ShapeOptions } from "../shaping/shape.ts";
import type { Subject } from "../sums/types.ts";

/** Pass the transforms here rather than applying them first: the scale is then still estimated from the whole runs. */
export interface DiffOptions extends ShapeOptions {
  /** The event to compare. Unless given, the first of the old profile that both have samples of. */
  readonly event?: string;
  /**
   * How many times an old run's work a new one did: 1 compares the costs as they are. Estimated unless given.
   * `"auto"` estimates it too, and states that the runs differ in length, so that `evaluateGate` accepts the estimate.
   */
  readonly scale?: number | "auto";
  /** How much a function's cost varies from run to run, as a standard deviation: 0.05 for 5%. Estimated unless given. */
  readonly noise?: number;
  /** The sides are parts of one run, as from `splitByTime`. Work that moved between callers is then a change too. */
  readonly isSameRun?: boolean;
}

export type Verdict = "slower" | "faster" | "noise";

/** One cost of one function in the two runs, in the event's unit. */
export interface CostChange {
  /** The old cost times the scale: what the new run would have spent if nothing had changed. */
  readonly old: number;
  readonly new: number;
  /** `new - old`. */
  readonly change: number;
  /** `change / old`: 0.2 for 20% slower, and null for a cost that is new. */
  readonly relative: number | null;
  readonly verdict: Verdict;
}

export interface DiffRow extends Subject {
  /** That of `self`, or if that is noise, of `total`. */
  readonly verdict: Verdict;
  readonly isKernel: boolean;
  readonly self: CostChange;
  readonly total: CostChange;
  /** The samples in its own code, unscaled. */
  readonly oldSamples: number;
  readonly newSamples: number;
}

export interface ComparedSide {
  /** Merged, if there were several, and transformed. */
  readonly profile: Profile;
  /** The runs as they were given. */
  readonly inputs: readonly Profile[];
  /** The compared event's row in that profile. */
  readonly event: number;
  readonly runs: number;
  readonly samples: number;
  /** `samples`, or an estimate if the profile lacks sample counts. */
  readonly effectiveSamples: number;
  /** The cost of all its samples, unscaled. */
  readonly period: number;
  /** For each function of that profile, its index in `ProfileDiff.rows`, or `NONE` if it has no cost in either run. */
  readonly rowOfFunction: Int32Array;
}

/**
 * `given` by the caller; estimated for runs that are known to differ in `length`; or estimated and `unverified`,
 * in which case a longer run cannot be told from a slowdown of all its code.
 */
export type ScaleBasis = "given" | "length" | "unverified";

export interface ProfileDiff {
  readonly event: ProfileEvent;
  readonly old: ComparedSide;
  readonly new: ComparedSide;
  /** What the old side's costs were multiplied by. */
  readonly scale: number;
  readonly scaleBasis: ScaleBasis;
  /** As in `DiffOptions`: the value that applied to the heaviest function. */
  readonly noise: number;
  /** The standard deviation of the log ratio of the two sides' whole costs, if nothing changed. */
  readonly totalNoise: number;
  /** Of the cost outside the kernel: that which was compared binary by binary only, as a side has no names for it. */
  readonly unnamedShare: number;
  /** The same fraction, without the binaries that have one build id on both sides. */
  readonly changedUnnamedFraction: number;
  /** The first events of runs that could not be compared by them, as other runs lack them. Empty if `event` was given. */
  readonly skippedEvents: readonly string[];
  /** Real changes of self cost and the callers that cause them, then other totals, then noise; the largest first in each. */
  readonly rows: DiffRow[];
}

/** A function that accounts for a regression, with the other functions whose cost grew because of it. */
export interface RegressionCause {
  readonly row: DiffRow;
  /** Which of the row's costs shows the regression. */
  readonly cost: "self" | "total";
  /** Innermost first. */
  readonly callers: readonly DiffRow[];
  /** Those that grew because it gives them more work; the largest growth first. */
  readonly callees: readonly DiffRow[];
}

/** Why the runs cannot show that nothing got slower. `run` is an index into the side's `inputs`. */
export type InconclusiveReason =
  | { code: "too-few-samples"; side: "old" | "new"; samples: number; minSamples: number }
  | { code: "lost-samples"; side: "old" | "new"; run: number; fraction: number }
  | { code: "incomplete-input"; side: "old" | "new"; run: number }
  | { code: "no-names"; fraction: number }
  | { code: "different-events"; events: readonly string[] }
  /** The whole cost grew by this fraction, and no function accounts for it. */
  | { code: "unexplained-growth"; growth: number }
  /** A heavy function grew severely, but within its noise. */
  | { code: "unresolved-function"; name: string; relative: number | null };

export interface GateResult {
  /** `failed` if there are causes, and otherwise `inconclusive` if there are reasons. */
  readonly status: "passed" | "failed" | "inconclusive";
  readonly causes: readonly RegressionCause[];
  readonly reasons: readonly InconclusiveReason[];
}
