import { type Finding, findings } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";

/** A fault that touches fewer of the samples cannot mislead much; `doctor` lists them all. */
const MIN_FRACTION = 0.05;
const MAX_FINDINGS = 2;

/** What a reader of an untransformed profile's numbers should know. Loading has already logged the parse errors. */
export function getMainFindings(profile: Profile): Finding[] {
  return findings(profile)
    .filter(({ code, share }) => code !== "unfinished-file" && share >= MIN_FRACTION)
    .slice(0, MAX_FINDINGS);
}
