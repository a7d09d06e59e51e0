import { PerfloomError } from "@perfloom/bytes";
import { compactDataset, exportProfiles } from "@perfloom/fleet";
import { isDataset } from "@perfloom/pipeline";
import type { Profile } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import { formatPlural } from "../../format.ts";
import { createBinaries, getInputs, loadProfile } from "../../load-profile.ts";
import { logLine } from "../../output.ts";
import type { ExportFlags } from "./flags.ts";

/** Inputs share the indexes of their binaries in groups of this size, which bounds memory. */
const INPUTS_PER_BINARIES = 64;

export async function runExport(given: string[], flags: ExportFlags): Promise<void> {
  const { dataset, compact } = flags;
  const source = given.find(isDataset);
  if (source !== undefined)
    throw new UsageError(`${source} is a dataset; to join two, copy its v1 directory into the other`);
  if (given.length > 0 || !compact) await exportInputs(getInputs(given), flags);
  if (!compact) return;
  const { replacedCount, writtenCount, deletedCount } = await compactDataset(dataset);
  logLine(
    `Rewrote ${formatPlural(replacedCount, "segment")} as ${writtenCount}, ` +
      `and deleted ${deletedCount} that had been replaced for over an hour.`,
  );
}

/** A bad input does not keep the others out, but makes the exit status 1. */
async function exportInputs(inputs: readonly string[], flags: ExportFlags): Promise<void> {
  const labels = Object.fromEntries(flags.label ?? []);
  let failedCount = 0;
  async function* loadEach(): AsyncGenerator<Profile> {
    let binaries = await createBinaries(flags);
    for (const [index, input] of inputs.entries()) {
      if (index > 0 && index % INPUTS_PER_BINARIES === 0) binaries = await createBinaries(flags);
      try {
        const profile = await loadProfile([input], flags, { binaries, labels });
        if (profile.samples.length === 0) logLine(`perfloom: ${input} has no samples to export`);
        yield profile;
      } catch (error) {
        if (!(error instanceof PerfloomError) || inputs.length === 1) throw error;
        logLine(`perfloom: ${error.message}`);
        failedCount++;
      }
    }
  }

  const { addedCount, skippedCount } = await exportProfiles(flags.dataset, loadEach());
  const skipped = skippedCount > 0 ? `; it already held ${skippedCount}` : "";
  const failed = failedCount > 0 ? `; ${formatPlural(failedCount, "input")} could not be read` : "";
  logLine(`Added ${formatPlural(addedCount, "recording")} to ${flags.dataset}${skipped}${failed}.`);
  if (failedCount > 0) process.exitCode = 1;
}
