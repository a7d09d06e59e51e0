// Whether a comparison passes. Finding no regression is enough only if the runs could have shown one.
import { eventTotals } from "../sums/summarize.ts";
import { findCauses } from "./causes.ts";
import { GATE_POLICY } from "./policy.ts";
import type { CostChange, DiffRow, GateResult, InconclusiveReason, ProfileDiff } from "./types.ts";

/**
 * The functions whose self or total cost grew beyond the noise, and by more than `threshold` of
 * itself: 0.1 for 10%. Growth of less than a thousandth of the run does not count.
 */
export function regressions(diff: ProfileDiff, threshold: number): DiffRow[] {
  const isRegression = createRegressionTest(diff, threshold);
  return diff.rows.filter((row) => isRegression(row.self) || isRegression(row.total));
}

/** Passes only if no function grew by more than `threshold`, and nothing prevents the runs from showing that. */
export function evaluateGate(diff: ProfileDiff, threshold: number): GateResult {
  const causes = findCauses(diff, createRegressionTest(diff, threshold));
  const reasons = checkInputs(diff);
  if (causes.length === 0 && reasons.length === 0) reasons.push(...checkGrowth(diff, threshold));
  return { status: causes.length > 0 ? "failed" : reasons.length > 0 ? "inconclusive" : "passed", causes, reasons };
}

function createRegressionTest(diff: ProfileDiff, threshold: number) {
  const minChange = GATE_POLICY.minRegressionFraction * diff.new.period;
  return ({ verdict, change, old }: CostChange) =>
    verdict === "slower" && change > threshold * old && change >= minChange;
}

function checkInputs(diff: ProfileDiff): InconclusiveReason[] {
  const reasons: InconclusiveReason[] = [];
  for (const side of ["old", "new"] as const) {
    const { effectiveSamples, inputs } = diff[side];
    if (effectiveSamples < GATE_POLICY.minSampleCount) {
      const minSamples = GATE_POLICY.minSampleCount;
      reasons.push({ code: "too-few-samples", side, samples: Math.floor(effectiveSamples), minSamples });
    }
    inputs.forEach((profile, run) => {
      const { parseErrors, lostSamples, throttledSamples } = profile.diagnostics;
      const lost = lostSamples + throttledSamples;
      const fraction = lost / eventTotals(profile).reduce((sum, { samples }) => sum + samples, lost);
      if (fraction > GATE_POLICY.maxLostFraction) reasons.push({ code: "lost-samples", side, run, fraction });
      if (parseErrors.length > 0) reasons.push({ code: "incomplete-input", side, run });
    });
  }
  if (diff.unnamedShare > GATE_POLICY.maxUnnamedFraction) {
    reasons.push({ code: "no-names", fraction: diff.unnamedShare });
  } else if (diff.changedUnnamedFraction > GATE_POLICY.maxChangedUnnamedFraction) {
    reasons.push({ code: "no-names", fraction: diff.changedUnnamedFraction });
  }
  if (diff.skippedEvents.length > 0) reasons.push({ code: "different-events", events: diff.skippedEvents });
  return reasons;
}

/** Looks for growth that is too large to pass, though no function's is significant. */
function checkGrowth(diff: ProfileDiff, threshold: number): InconclusiveReason[] {
  // An estimated scale hides a slowdown of every function, so it applies only to runs that are known to differ in length.
  const scale = diff.scaleBasis === "unverified" ? diff.new.runs / diff.old.runs : diff.scale;
  const growth = diff.new.period / (scale * diff.old.period) - 1;
  if (growth > threshold && Math.log1p(growth) > GATE_POLICY.maxTotalDeviations * diff.totalNoise) {
    return [{ code: "unexplained-growth", growth }];
  }

  // Cost that only moved between functions, as it does when a JIT inlines differently, adds nothing to the run.
  const netGrowth = diff.new.period - diff.scale * diff.old.period;
  const isUnresolved = ({ change, old, verdict }: CostChange) =>
    verdict === "noise" &&
    change > Math.max(threshold, GATE_POLICY.unresolvedGrowth) * old &&
    Math.min(change, netGrowth) > GATE_POLICY.unresolvedFraction * diff.new.period;
  // A kernel function's bursts are as large, and `VERDICT_POLICY` bounds them.
  const row = diff.rows.find(({ self, isKernel }) => !isKernel && isUnresolved(self));
  return row ? [{ code: "unresolved-function", name: row.name, relative: row.self.relative }] : [];
}
