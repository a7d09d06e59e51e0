import type { Binaries, LocalBinariesOptions } from "@perfloom/binaries";
import { enableSignalCleanup } from "@perfloom/bytes/node";
import { isDataset, loadProfile as loadWithOptions } from "@perfloom/pipeline";
import { shapeProfile, shapingNeedsNames } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { UsageError } from "./failure.ts";
import { type BinaryFlags, DEFAULT_INPUT, type FilterFlags } from "./flags.ts";
import { getRecordingSelection, type SelectionFlags } from "./label-flags.ts";
import { logLine } from "./output.ts";
import { Progress } from "./progress.ts";
import { getSampleFilter } from "./sample-filter.ts";
import type { TransformFlags } from "./transform-flags.ts";

export type ProfileFlags = BinaryFlags & FilterFlags & TransformFlags & SelectionFlags;

export interface LoadOptions {
  /** False skips symbolizing, unless a transform needs names. */
  readonly names?: boolean;
  /** For a command that loads several profiles, so that each binary is read once. */
  readonly binaries?: Binaries;
  readonly timeline?: boolean;
  readonly keyField?: string;
  readonly callers?: boolean;
  readonly labels?: Readonly<Record<string, string>>;
  readonly labelKeys?: readonly string[];
  readonly embedSource?: boolean;
}

export function getBinariesOptions({
  symfs,
  debugDir,
  kallsyms,
  vmlinux,
  binary,
  cache,
}: BinaryFlags): LocalBinariesOptions {
  return { symfs, debugDirs: debugDir, kallsyms, vmlinux, cache, files: binary };
}

/** Imports `@perfloom/binaries` on use, as a saved profile does not need it. */
export async function createBinaries(flags: BinaryFlags): Promise<Binaries> {
  return (await import("@perfloom/binaries")).localBinaries(getBinariesOptions(flags));
}

export function getInputs(inputs: readonly string[]): readonly string[] {
  return inputs.length > 0 ? inputs : [DEFAULT_INPUT];
}

export function checkStandardInput(inputs: readonly string[]): void {
  if (inputs.filter((input) => input === "-").length > 1) throw new UsageError("standard input can be read only once");
}

/** For a command that needs `missing`, which a dataset does not hold. */
export function rejectDatasets(inputs: readonly string[], missing: string): void {
  const dataset = inputs.find(isDataset);
  if (dataset === undefined) return;
  throw new UsageError(`${dataset} is a dataset, which holds no ${missing}; name a recording or a .perfloom file`);
}

/** Loads and transforms. Parse errors are printed on standard error. */
export async function loadProfile(inputs: readonly string[], flags: ProfileFlags, options?: LoadOptions) {
  return shapeProfile(await loadUntransformed(inputs, flags, options), flags);
}

/** For a command that transforms the profile itself, as findings are about the profile before that. */
export async function loadUntransformed(
  inputs: readonly string[],
  flags: ProfileFlags,
  { names = true, ...options }: LoadOptions = {},
): Promise<Profile> {
  checkStandardInput(inputs);
  enableSignalCleanup();
  const progress = new Progress();
  const profile = await loadWithOptions(getInputs(inputs), {
    ...getSampleFilter(flags),
    ...getRecordingSelection(flags),
    ...getBinariesOptions(flags),
    weight: flags.weight,
    ...options,
    symbolize: names || shapingNeedsNames(flags),
    onProgress: (state) => progress.showLoading(state),
  }).finally(() => progress.clear());
  for (const { message } of profile.diagnostics.parseErrors) logLine(`perfloom: ${message}`);
  return profile;
}
