import { printable } from "@perfloom/bytes";
import type { Finding } from "@perfloom/profile";
import { formatPercent } from "./format.ts";

const SHARE_WIDTH = "100.0%".length;

/** A line with each finding's share and cause, and one with its advice unless the next finding repeats that. */
export function formatFindings(findings: readonly Finding[]): string {
  const indent = " ".repeat(SHARE_WIDTH);
  return findings
    .map(({ share, summary, advice }, index) => {
      const cause = `${formatPercent(share).padStart(SHARE_WIDTH)}  ${printable(summary)}.\n`;
      return advice === findings[index + 1]?.advice ? cause : `${cause}${indent}  ${printable(advice)}.\n`;
    })
    .join("");
}
