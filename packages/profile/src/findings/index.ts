import type { Profile } from "@perfloom/records";
import { isSymbolized } from "../inline-chains.ts";
import { checkBinaries } from "./binaries.ts";
import { FindingContext, withRecordedCounts } from "./context.ts";
import { checkMappings } from "./mappings.ts";
import { checkParseErrors } from "./parse-errors.ts";
import { checkLosses, checkSampleCount } from "./sampling.ts";
import { checkTruncatedStacks } from "./truncated-stacks.ts";
import type { Finding } from "./types.ts";
import { checkUnknownInlining } from "./unknown-inlining.ts";
import { checkCpuUse, checkSwitchDurations, checkWaits } from "./waiting.ts";

export * from "./coverage.ts";
export type * from "./types.ts";

const WAIT_CHECKS = [checkCpuUse, checkSwitchDurations, checkWaits];

/**
 * Why a profile should be trusted less, worst first. A healthy recording has no findings.
 * Those about binaries and frame pointers need a symbolized profile. Call it before any transform.
 */
export function findings(profile: Profile): Finding[] {
  const context = new FindingContext(withRecordedCounts(profile));
  const checks = [checkParseErrors, checkSampleCount, checkLosses, checkMappings, checkTruncatedStacks, ...WAIT_CHECKS];
  return (isSymbolized(profile) ? [...checks, checkBinaries, checkUnknownInlining] : checks)
    .flatMap((check) => check(context))
    .map((finding) => ({ ...finding, share: Math.min(finding.share, 1) }))
    .sort((a, b) => b.share - a.share);
}
