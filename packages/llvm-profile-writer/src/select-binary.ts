import { type ErrorCode, PerfloomError } from "@perfloom/bytes";
import { binaryName, recordedBuildId, summarize } from "@perfloom/profile";
import type { Binary, Profile } from "@perfloom/records";

/** The program or library that a profile is for. */
export interface RequestedBinary {
  /** Its base name must be the recorded one, unless the build id matches. */
  readonly path: string;
  readonly buildId?: string;
}

const MAX_LISTED_BINARIES = 5;

/** For each row of the binaries, whether it is the requested one. Throws if none is. */
export function selectBinary(profile: Profile, requested: RequestedBinary, errorCode: ErrorCode): boolean[] {
  const name = binaryName({ kind: "elf", path: requested.path });
  const matches = (binary: Binary) =>
    requested.buildId && binary.buildId
      ? recordedBuildId(requested.buildId) === recordedBuildId(binary.buildId)
      : binaryName(binary) === name;
  const isSelected = profile.binaries.map(matches);
  if (isSelected.includes(true)) return isSelected;

  const namesake = profile.binaries.find((binary) => binaryName(binary) === name);
  if (namesake) {
    const cause = `it has the build id ${requested.buildId}, but ${namesake.buildId} was recorded`;
    throw createNoProfileError(errorCode, requested, `${cause}; name the build that ran, or record again`);
  }
  const sampled = summarize(profile, { by: "dso" }).events[0]?.rows.slice(0, MAX_LISTED_BINARIES) ?? [];
  throw createNoProfileError(
    errorCode,
    requested,
    `no sample fell in it; the busiest binaries are ${sampled.map((row) => row.name).join(", ")}`,
  );
}

export function createNoProfileError(code: ErrorCode, { path }: RequestedBinary, cause: string): PerfloomError {
  return new PerfloomError(code, `there is no profile for ${path}: ${cause}`);
}
