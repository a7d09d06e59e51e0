import type { Profile } from "@perfloom/records";
import { findLanguage, native } from "@perfloom/runtimes";
import { isGenerated } from "./binary-name.ts";
import { detectRuntimes } from "./findings/detect-runtimes.ts";

/** Sets `Binary.runtime` for all generated code. */
export function assignRuntimes(profile: Profile): Profile {
  const { binaries, functions, files } = profile;
  const isUnassigned = binaries.map((binary) => isGenerated(binary) && !binary.runtime);
  if (!isUnassigned.includes(true)) return profile;
  const runtimes = detectRuntimes(profile).map((runtime) => (runtime === native ? undefined : runtime.name));
  // A renamed process that was sampled only in generated code is identified by its functions.
  for (let row = 0; row < functions.length; row++) {
    const binary = functions.binary[row]!;
    if (!isUnassigned[binary]) continue;
    const [name, linkageName, file] = [functions.name[row]!, functions.linkageName[row]!, files[functions.file[row]!]];
    runtimes[binary] ??= findLanguage({ name, linkageName, file })?.runtimes?.[0];
  }
  return {
    ...profile,
    binaries: binaries.map((binary, row) =>
      isUnassigned[row] ? { ...binary, runtime: runtimes[row] ?? "jit" } : binary,
    ),
  };
}
