import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { isRecordingSelected, type RecordingSelection, selectSamples } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import type { LoadOptions } from "./options.ts";

/** Whether `path` is a directory that `perfloom export` wrote. One from `perf record --threads` has a file `data`. */
export function isDataset(path: string): boolean {
  try {
    return (
      statSync(path).isDirectory() &&
      !existsSync(join(path, "data")) &&
      readdirSync(path).some((name) => /^v\d+$/.test(name))
    );
  } catch {
    // Opening it as a recording gives the cause.
    return false;
  }
}

/** Rejects the filters that need what a dataset does not hold. */
export function checkDatasetOptions(path: string, options: LoadOptions): void {
  const unsupported = (["pid", "tid", "time"] as const).find((name) => [options[name] ?? []].flat().length > 0);
  if (unsupported) {
    const fix = unsupported === "time" ? "--since and --until" : "--comm or --where";
    throw new PerfloomError(
      "bad-option",
      `${path} is a dataset, whose samples have no ${unsupported}; select with ${fix}`,
    );
  }
}

export async function readDataset(path: string, options: LoadOptions): Promise<Profile> {
  checkDatasetOptions(path, options);
  return (await import("@perfloom/fleet")).loadDataset(path, options);
}

/** The samples of the selected recordings of a profile. */
export function selectRecordings(profile: Profile, selection: RecordingSelection): Profile {
  const isSelected = profile.recordings.map((recording) => isRecordingSelected(recording, selection));
  if (!isSelected.includes(false)) return profile;
  return selectSamples(profile, { thread: ({ recording = 0 }) => isSelected[recording]! });
}
