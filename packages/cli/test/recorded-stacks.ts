import { perfloom } from "@perfloom/testing";
import { expect } from "vitest";

/** The share of a recording's cost whose folded stack matches. */
export function shareOf(pattern: RegExp, cwd: string, recording = "perf.data"): number {
  const { status, stdout, stderr } = perfloom(["convert", recording, "-f", "folded", "-o", "-"], {
    cwd,
    env: { HOME: cwd },
  });
  expect(status, stderr).toBe(0);
  let matching = 0;
  let total = 0;
  for (const [, stack, weight] of stdout.matchAll(/^(.*) (\d+)$/gm)) {
    total += Number(weight);
    if (pattern.test(stack!)) matching += Number(weight);
  }
  return matching / total;
}
