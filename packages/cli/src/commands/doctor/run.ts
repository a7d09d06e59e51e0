import { printable } from "@perfloom/bytes";
import { coverage, type Finding, findings } from "@perfloom/profile";
import { formatFindings } from "../../findings-text.ts";
import { formatPercent, formatPlural } from "../../format.ts";
import {
  checkStandardInput,
  getInputs,
  loadUntransformed,
  type ProfileFlags,
  rejectDatasets,
} from "../../load-profile.ts";
import { print, printJson } from "../../output.ts";

export interface DoctorFlags extends ProfileFlags {
  json?: boolean;
  system?: boolean;
  fail?: boolean;
  /** A percentage. */
  failAbove?: number;
}

/** A recording from another machine can lack hundreds of binaries. */
const MAX_FINDINGS_SHOWN = 25;

export async function runDoctor(inputs: readonly string[], flags: DoctorFlags): Promise<void> {
  checkStandardInput(inputs);
  rejectDatasets(inputs, "findings");
  const limit = flags.failAbove ?? (flags.fail ? -1 : 100);
  const results = [];
  for (const input of getInputs(inputs)) {
    const profile = await loadUntransformed([input], flags);
    const [found, covered] = [findings(profile), coverage(profile)];
    // A program that waits is no fault of its CPU profile.
    if (found.some(({ code, share }) => code !== "mostly-off-cpu" && share > limit / 100)) process.exitCode = 1;
    if (!flags.json && results.length > 0) await print("\n");
    if (!flags.json) await printDiagnosis(input, covered, found);
    results.push({ input, result: { ...covered, findings: found } });
  }
  if (!flags.json) return;
  await printJson(
    results.length === 1 ? results[0]!.result : { inputs: results.map(({ input, result }) => ({ input, ...result })) },
  );
}

async function printDiagnosis(input: string, covered: ReturnType<typeof coverage>, found: Finding[]): Promise<void> {
  const detail = `${formatPercent(covered.named)} named, ${formatPercent(covered.withLines)} with source lines`;
  await print(`${printable(input)}: ${formatPlural(covered.samples, "sample")}, ${detail}.\n`);
  if (found.length === 0) return print("No findings: the recording is healthy.\n");
  await print(`${formatPlural(found.length, "finding")}, with the fraction of the samples affected:\n\n`);
  await print(formatFindings(found.slice(0, MAX_FINDINGS_SHOWN)));
  if (found.length > MAX_FINDINGS_SHOWN)
    await print(`\n--json lists the other ${found.length - MAX_FINDINGS_SHOWN}.\n`);
}
