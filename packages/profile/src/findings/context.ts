import { isIntervalEvent, type Profile } from "@perfloom/records";
import type { Runtime } from "@perfloom/runtimes";
import { detectRuntimes } from "./detect-runtimes.ts";
import { PerfOptions } from "./perf-options.ts";
import { classifyLocations, findOutermostUserLocations } from "./user-code.ts";

/** Below this fraction of the samples, a loss or a truncation changes no conclusion. Every recording has some of each. */
export const MIN_NOTABLE_FRACTION = 0.01;

/** The events that are derived from context switches repeat the recorded samples, so they count only if those are absent. */
export function withRecordedCounts(profile: Profile): Profile {
  const { events, samples } = profile;
  const isDerived = events.map(isIntervalEvent);
  if (!isDerived.includes(true) || !isDerived.includes(false)) return profile;
  const count = samples.count.map((value, row) => (isDerived[samples.event[row]!] ? 0 : value));
  return { ...profile, samples: { ...samples, count } };
}

/** What the checks share. */
export class FindingContext {
  readonly profile: Profile;
  /** Of all events. */
  readonly sampleCount: number;
  readonly perfOptions: PerfOptions;
  /** Whether the kernel put build ids in the MMAP records, which newer versions of perf ask for by default. */
  readonly hasBuildIdMmap: boolean;
  /** A `LocationKind` for each location. */
  readonly locationKinds: Int32Array;
  #outermostUserLocations: Int32Array | undefined;
  #runtimes: Runtime[] | undefined;

  constructor(profile: Profile) {
    this.profile = profile;
    this.sampleCount = profile.samples.count.reduce((sum, count) => sum + count, 0);
    this.perfOptions = new PerfOptions(profile);
    // An MMAP2 record holds either a build id or an inode.
    this.hasBuildIdMmap =
      this.perfOptions.has("buildid-mmap") ||
      profile.binaries.some(({ kind, buildId, inode, mappedAt }) => kind === "elf" && buildId && !inode && mappedAt);
    this.locationKinds = classifyLocations(profile);
  }

  /** For each stack, its outermost location in mapped user code, or `NONE`. */
  get outermostUserLocations(): Int32Array {
    this.#outermostUserLocations ??= findOutermostUserLocations(this.profile, this.locationKinds);
    return this.#outermostUserLocations;
  }

  /** `binary` is a row of `Profile.binaries`. A healthy recording never pays for the detection. */
  getRuntime(binary: number): Runtime {
    this.#runtimes ??= detectRuntimes(this.profile);
    return this.#runtimes[binary]!;
  }
}
